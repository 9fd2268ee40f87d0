"""A film of a game that shows what the window showed: its camera, its numbers and its marks."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from goishi.clips.playback import Playback
from goishi.game.line import Line
from goishi.game.table import Table
from goishi.graphics.snapshot import Snapshot
from goishi.library.turns import wound_to
from goishi.records.nodes import Markup
from goishi.video.filming import Moment
from goishi.video.scripts import game_moments
from goishi.video.spec import Framing, Output
from goishi.viewer.games.board_marks import board_marks, record_markup
from goishi.viewer.shown_view import ShownView


class FilmMarks(NamedTuple):
    """How the window marked a game's board, in a form that can go to another process."""

    line: Line
    numbered: bool
    mark_last: bool
    shown_turn: int
    # Those of the turn that was shown, where a count may be under way that the record does not have yet.
    shown_markup: list[Markup]
    shown_dead: set[str]
    connections: bool = False  # in Voronoi Go

    def draw(self, table: Table, playback: Playback, snapshot: Snapshot) -> Snapshot:
        """Return a snapshot of the table's current turn, with the marks on the stones that have landed."""
        stones = {spot: stone for spot, stone in table.layout.board.items() if playback.has_landed(stone)}
        is_shown_turn = table.turn == self.shown_turn
        markup = self.shown_markup if is_shown_turn else record_markup(table, self.line)
        numbers = self.line.numbers(table.turn) if self.numbered else {}
        last = next((spot for spot, stone in stones.items() if stone.id == snapshot.marked), None)
        dead = self.shown_dead if is_shown_turn else set()
        return board_marks(table.equipment.goban, stones, markup, numbers, last, dead).drawn_on(snapshot)


class GameFilm(NamedTuple):
    """What the window showed of a game, in a form that can go to another process."""

    view: ShownView
    marks: FilmMarks
    coordinates: bool
    lift_dead: bool

    def moments(self, table: Table, turns: tuple[int, int], output: Output) -> Iterator[Moment]:
        """Yield the frames in which a table plays the turns from the first to the last, counted from 1."""
        first, last = turns
        # Only the close camera moves. The window's seat is nearer to a small board than a film's own.
        view = self.view if self.view.name == "close" else self.view._replace(name=None)
        framing = Framing(
            coordinates=self.coordinates,
            mark_last=self.marks.mark_last,
            connections=self.marks.connections,
            **view.framing_for(output.resolution),
        )
        with wound_to(table, first - 1):
            draw_marks = partial(self.marks.draw, table)
            yield from game_moments(table, last, framing, output, self.lift_dead, draw_marks)
