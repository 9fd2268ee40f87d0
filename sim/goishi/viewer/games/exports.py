"""A picture, a film or a model of the table, which a worker makes while the game goes on."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

import goishi
from goishi.game.sgf_poses import GESTURE
from goishi.game.table import Table
from goishi.records.reading import parse_record
from goishi.records.record import Record
from goishi.records.voronoi import parse_voronoi
from goishi.video.filming import write_output
from goishi.video.spec import Output
from goishi.viewer import widgets
from goishi.viewer.file_choice import MODEL_SUFFIXES
from goishi.viewer.film_dialog import FilmDialog, Keywords
from goishi.viewer.games.autosave import suffix_for
from goishi.viewer.games.film import FilmMarks, GameFilm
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


def _film(copy: TableCopy, film: GameFilm, path: Path, turns: tuple[int, int], **options: Any) -> None:
    table = copy.table()
    output = Output(path, **options)
    write_output(output, table.equipment, film.moments(table, turns, output))


def _export(copy: TableCopy, lift_dead: bool, path: Path) -> None:
    goishi.export(copy.table(), path, turn=copy.turn, lift_dead=lift_dead)


def save_model(shell: Shell, table: Table, lift_dead: bool) -> None:
    """Ask for a file, and have a worker write the table there as it now stands."""
    write = partial(_export, TableCopy.of(table), lift_dead)
    save_in_job(shell, "Save a model", MODEL_SUFFIXES, file_stem(table), write)


def ask_for_film(shell: Shell, table: Table, lift_dead: bool, marks: FilmMarks) -> None:
    """Open the dialog for a film of the table, as the window sees and marks it."""
    turn = table.turn
    spans = {
        "The last move": (turn, turn),
        "The last ten moves": (turn - 9, turn),
        "The game up to here": (1, turn),
        "The whole game": (1, table.turns),
    }
    spans = {name: span for name, span in spans.items() if 1 <= span[0] <= span[1]}
    chosen = next(iter(spans))

    def draw_moves() -> Keywords:
        nonlocal chosen
        widgets.field("Moves")
        chosen = widgets.choice("##Moves", chosen, [*spans])
        return {"turns": spans[chosen]}

    film = GameFilm(shell.view, marks, shell.settings.coordinates and table.on_grid, lift_dead)
    shell.dialog = FilmDialog(shell, file_stem(table), partial(_film, TableCopy.of(table), film), draw_moves)
