"""What Voronoi Go adds to the window: territory on the wood, a preview that snaps, and the live score."""

from dataclasses import replace
from typing import NamedTuple

from goishi.appearance.marks import TerritoryOverlay
from goishi.clips.clip import Impact
from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.game.table import Table
from goishi.graphics.snapshot import Snapshot
from goishi.rules.go.scoring import Score
from goishi.viewer.controls import Control
from goishi.viewer.games.film import FilmMarks
from goishi.viewer.games.game_mode import GameContext, GameMode, OpenOptions
from goishi.viewer.games.record_mode import GAME


class _Territory(NamedTuple):
    """The tint and the score of one position, kept because they are too slow to find for every frame."""

    key: tuple[int, int, bool]  # the table's revision and turn, and whether connections are marked
    overlay: TerritoryOverlay | None
    score: Score


class VoronoiMode(GameMode):
    """A game of Voronoi Go, with each group's territory tinted."""

    pointer_help = (("Click", "drop a stone, or take over a replay"),)

    def __init__(self, context: GameContext, table: Table, options: OpenOptions) -> None:
        super().__init__(context, table, options)
        self._connections = False
        self._shown = self._latest = self._find_territory()

    def advance(self, duration_s: float) -> list[Impact]:
        impacts = super().advance(duration_s)
        # The wood and the score change once the stone is on its spot, or the next is on its way.
        if self._latest.key != self._key:
            self._shown, self._latest = self._latest, self._find_territory()
        if not (self._background.moving and self._shown.key[2] == self._connections):
            self._shown = self._latest
        return impacts

    @property
    def marks_to_film(self) -> FilmMarks:
        return super().marks_to_film._replace(connections=self._connections)

    def snapshot(self) -> Snapshot:
        return replace(super().snapshot(), overlay=self._shown.overlay)

    @property
    def count(self) -> Score | None:
        return self._shown.score if self._table.state.passes == 2 else None

    def controls(self) -> list[Control]:
        label = f"Links {'on' if self._connections else 'off'}"
        return [
            *super().controls(),
            Control(
                GAME,
                "Mark connections",
                self._switch_connections,
                ("K",),
                label,
                self._connections,
                widest_button="Links off",
            ),
        ]

    def click(self) -> None:
        if place_mm := self._pointed():
            self._play_for_person(place_mm)

    def preview_mm(self) -> Place | None:
        place_mm = self._pointed()
        spot = self._table.snap(place_mm) if place_mm and self._table.state.passes < 2 else None
        return spot[1:] if spot else None

    def describe_player(self, color: Color) -> str:
        return f"{self._shown.score.points[color]:.2f}, {super().describe_player(color)}"

    def notes(self) -> list[str]:
        return [f"White's points include a komi of {self._table.komi:g}.", *super().notes()]

    def ask_opponent(self) -> None:
        if not (self._background.moving or self._background.provisional):
            super().ask_opponent()

    @property
    def _key(self) -> tuple[int, int, bool]:
        return self._table.revision, self._table.turn, self._connections

    def _find_territory(self) -> _Territory:
        return _Territory(self._key, self._table.overlay(self._connections), self._table.score())

    def _switch_connections(self) -> None:
        self._connections = not self._connections

    def _pointed(self) -> Place | None:
        return self.pointer if self.pointer and self.equipment.goban.covers(*self.pointer) else None
