"""What tells one installation of Goishi from another, whose trials might differ."""

import hashlib
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import goishi
import goishi_meshes


def versions() -> dict[str, str]:
    """Return the versions of Goishi, the solvers' installed libraries and Python, and the kind of machine."""
    found = {}
    for name in ("goishi", "pybullet", "numba", "numpy"):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found | {"python": platform.python_version(), "machine": platform.machine()}


@cache  # a process goes on running the code that it loaded, even if the files are then upgraded
def code_identity() -> str:
    """Return Goishi's version with a checksum of its source, which may differ under the same version."""
    checksum = hashlib.sha256()
    for package in (goishi, goishi_meshes):
        folder = Path(package.__path__[0])
        for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.py")):
            source = (folder / name).read_bytes().replace(b"\r\n", b"\n")  # as Git checks it out on Windows
            checksum.update(name.encode() + b"\0" + source)
    return f"{versions().get('goishi', 'uninstalled')} (source {checksum.hexdigest()[:12]})"
