"""Makes sure that .venv has a supported Python and pip. It never deletes an environment.

Even one that the set-up made may hold packages and files that the user added.
"""

import os
import sys
from itertools import count

from .interpreter import SUPPORTED
from .places import VENV, VENV_PYTHON
from .processes import fail, output_of, say, succeeds
from .stamps import all_stamps, mark_done
from .system_packages import install_on_debian

_DESCRIBE = "import sys; print('%d.%d' % sys.version_info[:2], sys.prefix)"
_FIND_GOISHI = "from importlib.metadata import version; version('goishi')"


def provide_venv() -> None:
    """Create .venv, or take on the one that is there. Exits if someone else's cannot be used."""
    if _is_missing_or_empty():
        _create()
    elif _venv_version() not in SUPPORTED:
        _set_aside()
        _create()
    elif not all_stamps():
        say(f"using the environment that is already in {VENV}")
    elif _ask_python("-c", _FIND_GOISHI) is None:
        # Packages are kept by Python's version, so an upgraded Python starts with none.
        for stamp in all_stamps():
            stamp.unlink()


def provide_pip() -> None:
    """Add pip to .venv if it has none, as when uv made it or its Python was upgraded."""
    if _ask_python("-m", "pip", "--version"):
        return
    if _ask_python("-c", "import ensurepip") is None:
        install_on_debian([f"python{_venv_version()}-venv"])
    if _ask_python("-m", "ensurepip", "--default-pip") is None:
        fail(f"{VENV} has no pip; run `{VENV_PYTHON} -m ensurepip` to see why it cannot be added")


def _is_missing_or_empty() -> bool:
    return not os.path.lexists(VENV) or (VENV.is_dir() and not any(VENV.iterdir()))


def _venv_version() -> str | None:
    """Return a version such as "3.12", or None if .venv's Python is broken or would install elsewhere."""
    version, _, prefix = (_ask_python("-c", _DESCRIBE) or "").partition(" ")
    return version if prefix and VENV.samefile(prefix) else None


def _ask_python(*arguments: str) -> str | None:
    # Isolation by -I would also ignore the encoding that `output_of` asks for, so UTF-8 is named again.
    return output_of(VENV_PYTHON, "-I", "-X", "utf8", *arguments)


def _set_aside() -> None:
    fault = f"{VENV} has no working Python from {SUPPORTED[-1]} to {SUPPORTED[0]}"
    if not all_stamps():
        fail(f"{fault}. Goishi did not make it, and so leaves it alone; move it, and start again")
    names = (VENV.with_name(f".venv-old-{number}") for number in count(1))
    aside = next(name for name in names if not os.path.lexists(name))
    VENV.rename(aside)
    say(f"{fault} any more, so it is now {aside.name}, which you may delete")


def _create() -> None:
    say(f"creating {VENV}")
    VENV.mkdir(exist_ok=True)
    mark_done("python", "unfinished")  # so that the folder is known as ours, if this is stopped
    if not succeeds(sys.executable, "-m", "venv", "--without-pip", VENV):
        fail(f"{sys.executable} could not create {VENV}; its reason is above")
