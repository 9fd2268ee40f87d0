"""Keeps .venv up to date. A stamp records each finished step, so that a warm start only reads a few files.

The modules that do the work are imported only when there is some.
"""

import sys
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from .places import ROOT, VENV, VENV_PYTHON
from .processes import fail, output_of, say, succeeds
from .stamps import is_done, mark_done

_PYBULLET = ROOT / "requirements-pybullet.txt"
_DEBIAN_DATABASE = Path("/var/lib/dpkg/status")


def prepare(requirements: str, debian_packages: Sequence[str]) -> None:
    """Install the packages of a requirements file, and Goishi itself but for pybullet."""
    _step("python", _python_state, _provide_venv)
    _step(requirements, _project_state, lambda: _install(requirements))
    _step(
        f"system-{requirements}",
        lambda: _system_state(debian_packages),
        lambda: _provide_system_packages(debian_packages),
    )


def has_pybullet() -> bool:
    return is_done(_PYBULLET.name, _pybullet_pin())


def add_pybullet() -> None:
    _step(_PYBULLET.name, _pybullet_pin, _install_pybullet)


def _step(name: str, state: Callable[[], str], work: Callable[[], None]) -> None:
    """Do a step of the set-up, unless it was done in the present state. Exits if it fails or is stopped."""
    try:
        if is_done(name, state()):
            return
        from .lock import set_up_lock

        with set_up_lock():
            if not is_done(name, state()):  # the set-up that held the lock may have done it
                work()
                mark_done(name, state())
    except KeyboardInterrupt:
        say("the set-up was stopped; the next start takes it up again")
        sys.exit(130)
    except OSError as error:
        fail(f"the set-up failed: {error}")


def _python_state() -> str:
    """Describe the program behind .venv's Python, so that its upgrade or removal shows without running it."""
    programs = [VENV_PYTHON]
    try:
        if sys.platform == "win32":  # there .venv holds only a launcher, for the Python in the folder `home`
            settings = (VENV / "pyvenv.cfg").read_text("utf-8").splitlines()
            homes = [line.partition("=")[2].strip() for line in settings if line.startswith("home")]
            programs += [Path(home, "python.exe") for home in homes]
        return " ".join(f"{program.resolve()} {program.stat().st_mtime_ns}" for program in programs)
    except OSError:
        return "missing"


def _project_state() -> str:
    files = [*sorted(ROOT.glob("requirements*.txt")), ROOT / "pyproject.toml"]
    return f"{zlib.crc32(b''.join(map(Path.read_bytes, files)))} {ROOT}"


def _system_state(packages: Sequence[str]) -> str:
    return f"{_DEBIAN_DATABASE.exists() and _DEBIAN_DATABASE.stat().st_mtime_ns} {packages}"


def _pybullet_pin() -> str:
    return _PYBULLET.read_text("utf-8").split()[-1]


def _provide_venv() -> None:
    from .virtual_environment import provide_venv

    provide_venv()


def _provide_system_packages(packages: Sequence[str]) -> None:
    from .system_packages import provide

    provide(packages)


def _install_pybullet() -> None:
    from .pybullet_wheel import install_pybullet

    install_pybullet(VENV_PYTHON, _pybullet_pin())


def _install(requirements: str) -> None:
    import platform

    from .compiler import require_compiler
    from .virtual_environment import provide_pip

    provide_pip()
    pip = (VENV_PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if sys.platform == "linux" and platform.machine() != "x86_64":
        require_compiler(VENV_PYTHON, "moderngl")
    say(f"installing the Python packages in {requirements}")
    # Most of these modules are never loaded, so bytecode is left to the first import, if that may write it.
    bytecode = "--compile" if sys.dont_write_bytecode else "--no-compile"
    if not (
        succeeds(*pip, bytecode, "--requirement", ROOT / requirements)
        and succeeds(*pip, "--no-deps", "--editable", ROOT)
    ):
        fail("pip could not install the packages; its reason is above, and docs/installing.md may help")
    # From Python 3.12 this module warns of a docstring as it is compiled, so that is done here, unseen.
    output_of(VENV_PYTHON, "-c", "import sgfmill.sgf_grammar")
