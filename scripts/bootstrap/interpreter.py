"""Moves a script to a Python that Goishi supports. Python 3.6 must be able to run this file."""

import os
import sys

from .places import VENV_PYTHON
from .processes import become, fail, output_of

SUPPORTED = ("3.14", "3.13", "3.12", "3.11")
if sys.platform == "darwin" and os.uname().machine == "x86_64":
    SUPPORTED = SUPPORTED[1:]  # numba stopped making wheels for Intel Macs before 3.14
_DESCRIBE = "import sys; print('%d.%d' % sys.version_info[:2], sys.executable)"


def on_supported_python(script: str) -> None:
    """Do the work of one of the scripts, by its name."""
    version = f"{sys.version_info[0]}.{sys.version_info[1]}"
    if version not in SUPPORTED:
        python = _find_supported()
        if python:
            become([python, *sys.argv])
        # A newer Python has no wheels of the pinned packages, and would compile them for hours or fail.
        fail(
            f"Python {SUPPORTED[-1]} to {SUPPORTED[0]} is needed, and this is {version}. Install one from "
            "python.org or your package manager, or use conda as in docs/installing.md"
        )
    from . import commands

    getattr(commands, script)(sys.argv[1:])


def _find_supported() -> "str | None":
    if sys.platform == "win32":
        candidates = [("py", f"-{version}") for version in SUPPORTED]
    else:
        candidates = [(f"python{version}",) for version in SUPPORTED]
    for command in [(VENV_PYTHON,), *candidates, ("python3",), ("python",)]:
        version, _, python = (output_of(*command, "-c", _DESCRIBE) or "").partition(" ")
        if version in SUPPORTED:
            return python
    return None
