"""A picture, a film or a model of the table, which a worker makes while the game goes on."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

from imgui_bundle import imgui

import goishi
from goishi.game.sgf_poses import GESTURE
from goishi.game.table import Table
from goishi.graphics.camera import VIEWS
from goishi.graphics.plot import FAINT
from goishi.records.reading import parse_record
from goishi.records.record import Record
from goishi.records.voronoi import parse_voronoi
from goishi.viewer import widgets
from goishi.viewer.file_choice import MODEL_SUFFIXES, save_in_job
from goishi.viewer.games.autosave import suffix_for
from goishi.viewer.games.saving import file_stem
from goishi.viewer.shell import Dialog, Shell

_SIZES = ("640x360", "1280x720", "1920x1080", "3840x2160")


class TableCopy(NamedTuple):
    """A table as it stands, in a form that can go to another process."""

    saved: bytes
    branches: tuple[int, ...] | None  # the child to take at each node, as far as the current one; on a grid
    turn: int
    gesture: str

    @classmethod
    def of(cls, table: Table) -> Self:
        with TemporaryDirectory() as folder:
            table.save(path := Path(folder, f"game{suffix_for(table)}"))
            saved = path.read_bytes()
        branches = tuple(parent.children.index(child) for parent, child in pairwise(table.node.line()))
        return cls(saved, branches if table.on_grid else None, table.turn, table.gesture)

    def table(self) -> Table:
        """The table again, with its turns ahead of it."""
        if self.branches is None:
            return Table.from_record(parse_voronoi(self.saved.decode()))
        node = parse_record(self.saved.decode()).root
        for index in self.branches:
            node = node.children[index]
            node.set(GESTURE, node.text(GESTURE) or self.gesture)
        return Table.from_record(Record.of(node))


def _render(copy: TableCopy, path: Path, **options: Any) -> None:
    goishi.render(copy.table(), path, **options)


def _export(copy: TableCopy, lift_dead: bool, path: Path) -> None:
    goishi.export(copy.table(), path, turn=copy.turn, lift_dead=lift_dead)


def save_model(shell: Shell, table: Table, lift_dead: bool) -> None:
    """Ask for a file, and have a worker write the table there as it now stands."""
    write = partial(_export, TableCopy.of(table), lift_dead)
    save_in_job(shell, "Save a model", MODEL_SUFFIXES, file_stem(table), write)


class RenderDialog(Dialog):
    """Asks how to picture or film the table as it stood when the dialog opened."""

    def __init__(self, shell: Shell, table: Table, film: bool, lift_dead: bool) -> None:
        self.title = "Save a film" if film else "Save a picture"
        self._shell, self._table, self._copy, self._film = shell, table, TableCopy.of(table), film
        self._camera, self._size = "Seat", "1280x720" if film else "1920x1080"
        self._lift_dead, turn = lift_dead, table.turn
        spans = {
            "The last move": (turn, turn),
            "The last ten moves": (turn - 9, turn),
            "The game up to here": (1, turn),
            "The whole game": (1, table.turns),
        }
        self._spans = {name: span for name, span in spans.items() if 1 <= span[0] <= span[1]}
        self._span = next(iter(self._spans), "")

    def draw(self) -> bool:
        if self._film:
            widgets.field("Moves")
            self._span = widgets.choice("##Moves", self._span, [*self._spans])
        widgets.field("Camera")
        self._camera = widgets.choice("##Camera", self._camera, [name.title() for name in VIEWS])
        widgets.field("Size")
        self._size = widgets.choice("##Size", self._size, _SIZES)
        if self._film:
            widgets.text("An MP4 has sound; name it .gif for a GIF. You can play on while it is made.", FAINT)
        if imgui.button("Save...") or widgets.entered():
            write = partial(
                _render,
                self._copy,
                resolution=self._size,
                camera=self._camera,
                lift_dead=self._lift_dead,
                coordinates=self._shell.settings.coordinates and self._table.on_grid,
                **({"turns": self._spans[self._span]} if self._film else {"turn": self._copy.turn}),
            )
            suffixes = (".mp4", ".gif") if self._film else (".png",)
            save_in_job(self._shell, self.title, suffixes, file_stem(self._table), write)
            return True
        imgui.same_line()
        return imgui.button("Cancel")
