"""Trials of the parts that rest on the machine's own libraries and drivers, for `goishi doctor`.

Each runs in a process of its own, since a bad driver can crash or hang. It returns a description, or raises.
"""

import json
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from goishi.errors import GoishiError

if TYPE_CHECKING:
    import moderngl


def pybullet() -> str:
    import_module("goishi.physics.bullet.engine")
    return "loads"


def numba() -> str:
    import_module("numba")
    return f"loads, for {import_module('llvmlite.binding').get_host_cpu_name()}"


def pictures() -> str:
    from goishi.graphics.context import headless_context

    return _renderer(headless_context())


def window() -> str:
    from goishi.viewer.system_window import system_window

    with system_window((480, 320)) as (opened, context):
        from goishi.viewer.toolkit import Toolkit

        Toolkit(opened)
        return f"{_renderer(context)}; scale {opened.scale:g}"


def sound() -> str:
    import pyglet

    pyglet.options.shadow_window = False
    driver = type(import_module("pyglet.media").get_audio_driver()).__name__.removesuffix("Driver")
    if driver == "Silent":
        raise GoishiError("no audio device answers, so the window is silent; films have sound all the same")
    return driver


def films() -> str:
    import av

    if lacking := {"libx264", "aac", "gif"} - av.codecs_available:
        raise GoishiError(f"PyAV lacks {', '.join(sorted(lacking))}")
    return "H.264, AAC and GIF"


def _renderer(context: "moderngl.Context") -> str:
    return f"{context.info['GL_RENDERER']}, OpenGL {context.info['GL_VERSION']}"


PROBES = {probe.__name__: probe for probe in (pybullet, numba, pictures, window, sound, films)}

if __name__ == "__main__":
    try:
        answer = True, PROBES[sys.argv[1]]()
    except Exception as error:
        cause = error.__cause__ or error
        answer = False, str(cause) if isinstance(cause, GoishiError) else f"{type(cause).__name__}: {cause}"
    print(f"\n{json.dumps(answer)}", flush=True)  # on the last line, whatever a driver has printed
    os._exit(0)  # a driver can hang as it is unloaded, too
