"""What to do, on this system, about a part that `goishi doctor` finds missing."""

import shutil
import sys
from pathlib import Path

# For each of Linux's package managers: how it installs, and its packages for OpenGL and for sound.
_MANAGERS = {
    "apt-get": ("apt-get install", "libgl1 libegl1 libegl-mesa0 libglx-mesa0 libgl1-mesa-dri", "libopenal1"),
    "dnf": ("dnf install", "mesa-libGL mesa-libEGL mesa-dri-drivers", "openal-soft"),
    "pacman": ("pacman -S", "mesa libglvnd", "openal"),
    "zypper": ("zypper install", "Mesa-libGL1 Mesa-libEGL1 Mesa-dri", "libopenal1"),
}
_PYBULLET = "take it from conda-forge, or {} and start Goishi again from its clone"
_REINSTALLS = {
    "numba": "--force-reinstall numba llvmlite",
    "films": "--force-reinstall --only-binary av av",
}
_WINDOWS = {
    "pybullet": _PYBULLET.format("install Visual Studio's Build Tools for C++"),
    "opengl": "install the graphics card's own driver; in a virtual machine, Mesa's opengl32.dll will do",
    "sound": "choose an output device under Settings > System > Sound",
    "gnugo": "unpack GNU Go into a folder such as gnugo-3.8 in your user folder",
}
_MACOS = {
    "pybullet": _PYBULLET.format("run `xcode-select --install`"),
    "opengl": "run it in a desktop session, and not over ssh; macOS brings its own OpenGL",
    "sound": "choose an output device under System Settings > Sound",
    "gnugo": "brew install gnu-go",
}


def cure_for(part: str, cause: str) -> str:
    """One line of advice on a part of the doctor's report, which has failed with this message."""
    if part == "packages" or (part != "pybullet" and cause.startswith("ModuleNotFoundError")):
        return _pip_install("-r requirements.txt" if _is_set_up_by_the_scripts() else ".")
    if part in _REINSTALLS:
        pins = " -c requirements.txt" if _is_set_up_by_the_scripts() else ""
        return _pip_install(_REINSTALLS[part] + pins)
    if part == "window" and any(words in cause for words in ("no display", "NoSuchDisplay")):
        return (
            "run it on a desktop (under Wayland, with XWayland) or through `ssh -X`; nothing else needs one"
        )
    cures = {"win32": _WINDOWS, "darwin": _MACOS}.get(sys.platform) or _linux_cures()
    return cures["opengl" if part in ("pictures", "window") else part]


def _is_set_up_by_the_scripts() -> bool:
    return any(Path(sys.prefix).glob("requirements*.txt.stamp"))


def _pip_install(arguments: str) -> str:
    """Return advice to run pip on the Python that runs Goishi, with no folder of the user's in it."""
    if _is_set_up_by_the_scripts():  # they never activate .venv, so a bare `python` is another one
        python = r".venv\Scripts\python" if sys.platform == "win32" else ".venv/bin/python"
        return f"in the clone, run `{python} -m pip install {arguments}`"
    place = " in the clone" if arguments == "." else ""
    return f"activate Goishi's environment, and run `python -m pip install {arguments}`{place}"


def _linux_cures() -> dict[str, str]:
    manager = next(filter(shutil.which, _MANAGERS), None)
    command, opengl, sound = _MANAGERS[manager] if manager else ("", "Mesa, with EGL and GLX", "OpenAL")
    install = f"sudo {command}" if command else "install"
    return {
        "pybullet": _PYBULLET.format("install a C++ compiler and Python's headers"),
        "opengl": f"{install} {opengl}",
        "sound": f"start PulseAudio or PipeWire, or {install} {sound}",
        "gnugo": f"{install} gnugo",
    }
