"""A picture, a film or a model of the table, which a worker makes while the game goes on."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

import goishi
from goishi.game.sgf_poses import GESTURE
from goishi.game.table import Table
from goishi.graphics.camera import VIEWS
from goishi.records.reading import parse_record
from goishi.records.record import Record
from goishi.records.voronoi import parse_voronoi
from goishi.viewer import widgets
from goishi.viewer.file_choice import MODEL_SUFFIXES
from goishi.viewer.film_dialog import FilmDialog, Keywords, PictureDialog
from goishi.viewer.games.autosave import suffix_for
from goishi.viewer.games.saving import file_stem
from goishi.viewer.long_work import save_in_job
from goishi.viewer.shell import Shell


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


def ask_how_to_render(shell: Shell, table: Table, film: bool, lift_dead: bool) -> None:
    """Open the dialog for a picture or a film of the table as it now stands."""
    copy = TableCopy.of(table)
    coordinates = shell.settings.coordinates and table.on_grid
    write = partial(_render, copy, lift_dead=lift_dead, coordinates=coordinates)
    rows = _Rows(table)
    if film:
        shell.dialog = FilmDialog(shell, file_stem(table), write, rows.draw_for_film)
    else:
        shell.dialog = PictureDialog(
            shell, file_stem(table), partial(write, turn=copy.turn), rows.draw_camera
        )


class _Rows:
    """The rows that a game adds to the dialog for a picture or a film."""

    def __init__(self, table: Table) -> None:
        turn = table.turn
        spans = {
            "The last move": (turn, turn),
            "The last ten moves": (turn - 9, turn),
            "The game up to here": (1, turn),
            "The whole game": (1, table.turns),
        }
        self._spans = {name: span for name, span in spans.items() if 1 <= span[0] <= span[1]}
        self._span = next(iter(self._spans), "")
        self._camera = "Seat"

    def draw_camera(self) -> Keywords:
        widgets.field("Camera")
        self._camera = widgets.choice("##Camera", self._camera, [name.title() for name in VIEWS])
        return {"camera": self._camera}

    def draw_for_film(self) -> Keywords:
        widgets.field("Moves")
        self._span = widgets.choice("##Moves", self._span, [*self._spans])
        return {"turns": self._spans[self._span], **self.draw_camera()}
