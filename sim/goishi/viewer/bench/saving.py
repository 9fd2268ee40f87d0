"""What can be taken from the bench: a mesh, a film, and the command that repeats a trial."""

from functools import partial

from imgui_bundle import imgui

import goishi
from goishi.viewer.bench.bench import Bench
from goishi.viewer.long_work import save_in_job
from goishi.viewer.shell import Shell
from goishi_meshes.export.formats import FORMATS

_FILMS = (".mp4", ".gif")


def save_mesh(shell: Shell, bench: Bench) -> None:
    """Ask for a file, and have a worker write the chosen stone to it."""
    drop, suffixes = bench.throw.drop, [f".{name}" for name in FORMATS]
    shape = drop.kind.shape
    measure = f"size{drop.size:g}" if drop.size else f"{shape.width_mm:g}x{shape.height_mm:g}"
    write = partial(goishi.export, drop.kind)
    save_in_job(shell, "Save the stone as a mesh", suffixes, f"{drop.kind.color}-{measure}", write)


def save_film(shell: Shell, bench: Bench) -> None:
    """Ask for a file, and have a worker film all the stones."""
    save_in_job(shell, "Save a film", _FILMS, "wobble", partial(goishi.render, bench.row.drops))


def copy_command(shell: Shell, bench: Bench, name: str) -> None:
    """Put the chosen stone's `goishi drop` or `goishi wobble` on the clipboard."""
    imgui.set_clipboard_text(command := bench.throw.command(name))
    shell.say(f"copied: {command}")
