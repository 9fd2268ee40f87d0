"""Goishi: a physically accurate simulation of Go stones.

    trial = goishi.drop(size=33, tilt_deg=10)        let one stone go, and measure how it settles
    goishi.pour(count=200, into="box")               pour many stones, and measure their pile
    goishi.sweep(size=[30, 33, 36])                  many drops, or many pours
    goishi.fit("wobble.csv")                         a real stone's rolling resistance
    goishi.Table(19).play("Q16")                     a game with physical stones
    goishi.Sandbox()                                 stones with no rules
    goishi.render(trial, "wobble.gif")               a picture or a film of a stone, trial, table or sandbox
    goishi.export(goishi.sized_stone(33), "a.obj")   a 3D model of the same

Lengths are millimetres, angles degrees and spins rad/s. Bad values and files raise `InputError`.
"""

import lazy_loader

from goishi.core import notebook as _notebook

# __init__.pyi lists the names. Each is imported on first use, so `import goishi` loads no physics or OpenGL.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _display_in_notebook(thing: object) -> dict[str, object]:
    from goishi.library.notebook import mime_bundle  # only a notebook pays for loading the renderer

    return mime_bundle(thing)


_notebook.ShownInNotebooks.register_display(_display_in_notebook)
