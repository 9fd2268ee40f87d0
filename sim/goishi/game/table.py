"""`Table`, through which the library, the window, films, `match` and `serve` all play a game."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from goishi.appearance.marks import TerritoryOverlay
from goishi.clips.clip import Clip
from goishi.core.argument_types import checked
from goishi.core.color import Color
from goishi.core.notebook import ShownInNotebooks
from goishi.core.pose import Place
from goishi.core.quantities import idle_option
from goishi.equipment.equipment import Equipment
from goishi.equipment.goban import Point
from goishi.equipment.stones import Stone
from goishi.errors import IllegalMoveError
from goishi.game.background import BackgroundPlay
from goishi.game.bowls import Bowls
from goishi.game.grid_game import GridGame
from goishi.game.loading import Warn, load_config, load_game
from goishi.game.physical_game import AnyMove
from goishi.hand.change import Change, Spot
from goishi.hand.config import TableConfig
from goishi.hand.layout import Layout, Prisoners
from goishi.hand.style import AIMED_MOVES, Gesture, Style
from goishi.players.player import Situation
from goishi.players.voronoi_bots import VoronoiSituation
from goishi.records.kinds import AnyRecord, game_config_from, new_record
from goishi.records.nodes import LETTERS
from goishi.records.reading import read_any_record
from goishi.records.record import Record
from goishi.records.tree import Node
from goishi.rules.go.notation import parse_board
from goishi.rules.go.scoring import Score


class GameState(NamedTuple):
    """The state of a game according to its rules."""

    moves: int  # passes included
    to_play: Color
    passes: int  # in a row, just now
    captures: Mapping[Color, int]  # by the colour that took them


class Table(ShownInNotebooks):
    """A game of Go with physical stones and no window. Every call returns with the stones at rest.

    A turn is a move, a pass or a record's set-up. The table stands just after one of its turns, the current
    one, and keeps any later ones for `redo`.
    """

    @checked
    def __init__(
        self,
        board: int | str | None = None,
        *,
        seed: int = 0,
        style: str | Style = "natural",
        equipment: Equipment | None = None,
        rules: str = "japanese",
        komi: float | None = None,
        handicap: int = 0,
        solver: str = "auto",
    ) -> None:
        """Start a game, with any handicap stones in place. Raises InputError for a value it cannot use.

        board: the lines, as 19 or "9x13"; by default those of the equipment's board.
        seed: the same seed and moves give the same poses.
        style: how neatly the hand aims: "exact", "neat", "natural", "casual" or a Style.
        equipment: the board and the two kinds of stone.
        rules: "japanese", "chinese", "aga", "new-zealand", "tromp-taylor" or "voronoi".
        komi: by default the rules' own, or 0.5 with a handicap.
        solver: "pybullet", which is what "auto" means for a game, or "exact".
        """
        equipment = equipment or Equipment()
        lines = f"{equipment.goban.columns}x{equipment.goban.rows}" if board is None else str(board)
        goban = parse_board(lines)
        if isinstance(style, str):
            style = Style.named(style)
        record = new_record(game_config_from(goban, rules, komi, handicap))
        if style != Style() and not isinstance(record, Record):
            raise idle_option("style", AIMED_MOVES)
        config = TableConfig(equipment.with_grid(goban), style, seed, solver)
        self._game = load_game(record, config, gesture=None, warn=_warn)
        self.jump(self.turns)

    @classmethod
    @checked
    def from_record(
        cls,
        record: AnyRecord | str | Path,
        *,
        seed: int | None = None,
        style: str | Style | None = None,
        solver: str | None = None,
        gesture: str | None = None,
        configure: Callable[[TableConfig], TableConfig] | None = None,
        warn: Warn | None = None,
    ) -> Self:
        """Return an empty board with a record's turns ahead of it. A game that Goishi saved looks as it did.

        record: a record, or the path of one in any format. Raises InputError if it cannot be read.
        seed, style, solver: as for a new Table, in place of the saved or usual ones. If one differs from
            the saved one, the stones are simulated again.
        gesture: how every stone is played, in place of the record's own gestures.
        configure: takes the saved or usual equipment, style and seed, and returns those to use.
        warn: takes each message about a repair; by default they are Python warnings.
        """
        if isinstance(record, str | Path):
            record = read_any_record(record)
        warn = warn or _warn
        for warning in record.warnings:
            warn(warning)
        config = load_config(record, warn)
        if isinstance(style, str):
            style = Style.named(style)
        if style not in (None, config.style) and not isinstance(record, Record):
            raise idle_option("style", AIMED_MOVES)
        given: dict[str, Any] = {"seed": seed, "style": style, "solver": solver}
        config = replace(config, **{name: value for name, value in given.items() if value is not None})
        if configure:
            config = configure(config)
        table = cls.__new__(cls)  # `__init__` would start a new game
        table._game = load_game(record, config, Gesture.named(gesture) if gesture else None, warn)
        return table

    def __repr__(self) -> str:
        goban = self.equipment.goban
        kind = "" if self.on_grid else " Voronoi Go"
        standing = self.result or f"{self.state.to_play} to play"
        return f"<Table {goban.columns}x{goban.rows}{kind}, turn {self.turn} of {self.turns}, {standing}>"

    # What is fixed for the whole game.

    @property
    def equipment(self) -> Equipment:
        """The board, the two kinds of stone, and the bowls and lids."""
        return self._game.config.equipment

    @property
    def solver(self) -> str:
        """The solver that simulates the moves: "pybullet" or "exact"."""
        return self._game.config.solver

    @property
    def on_grid(self) -> bool:
        """True for Go on a grid, and False for Voronoi Go."""
        return isinstance(self._game, GridGame)

    @property
    def komi(self) -> float:
        """The points that White gets for playing second."""
        return self._game.game.game_config.komi

    @property
    def gesture(self) -> Gesture:
        """How a stone is played when `play` is given no gesture."""
        return self._game.gesture

    def player(self, color: str) -> str | None:
        """Return the name of the player of "black" or "white", if the record gives one."""
        return self._game.player(Color.named(color))

    def seated(self, color: str) -> str | None:
        """Return the name of whoever last played "black" or "white": by default the record's `player`."""
        return self._game.last_player(Color.named(color)) or self.player(color)

    @checked
    def seat(self, color: str, name: str | None) -> None:
        """Note the name of the bot or engine that plays "black" or "white" from now on; None is a person.

        The name also becomes the record's `player`, unless the game has a result or names somebody else.
        """
        side = Color.named(color)
        if name != self.seated(color):
            is_unnamed = self.player(color) in (None, self._game.last_player(side))
            self._game.set_last_player(side, name or "human", as_player=bool(name) and is_unnamed)

    # The game after the current turn.

    @property
    def turn(self) -> int:
        """How many turns have been played. Moves, passes and a record's set-ups are all turns."""
        return self._game.timeline.cursor

    @property
    def turns(self) -> int:
        """How many turns the game has, counting those that `redo` would play."""
        return len(self._game.timeline)

    @property
    def state(self) -> GameState:
        """The number of `moves`, the colour `to_play`, the `passes` in a row and each side's `captures`."""
        game = self._game.game
        return GameState(game.moves, game.to_play, game.passes, dict(game.captures))

    @property
    def result(self) -> str | None:
        """The result, such as "B+2.5" or "W+R", if the game or its variation ends at the current turn."""
        return self._game.result

    @property
    def layout(self) -> Layout:
        """Where every stone lies after the current turn, on the board and in the lids."""
        return self._game.layout()

    @property
    def stones(self) -> dict[str, Stone]:
        """The stones on the board, by their points or, in Voronoi Go, the numbers of their moves."""
        return {spot.name: stone for spot, stone in self.layout.board.items()}

    @property
    def last_played(self) -> Stone | None:
        """The stone of the latest move that was not a pass, if it is still on the board."""
        spot = self._game.timeline.last_spot
        return self.layout.board.get(spot) if spot else None

    @property
    def last_change(self) -> Change:
        """The spots where the current turn `placed` and `captured` stones. At the start there are none."""
        return self._game.timeline[self.turn - 1].turn.change if self.turn else Change(played=False)

    @property
    def node(self) -> Node:
        """The current turn's SGF node, with its comment, markup and variations. In Voronoi Go it is empty."""
        return self._game.node

    def lid(self, captor: str) -> Prisoners:
        """Return the stones that "black" or "white" has captured: those `shown`, and their `total`."""
        return self.layout.lids[Color.named(captor)]

    def bowl(self, color: str) -> tuple[Stone, ...]:
        """Return the stones left in the bowl of "black" or "white". The last is the next to be played.

        The first call for an unusual board or kind of stone settles the heaps, which takes seconds.
        """
        return Bowls.filled(self.equipment).heap(Color.named(color), self.layout)

    @checked
    def overlay(self, connections: bool = False) -> TerritoryOverlay | None:
        """Return each group's territory in Voronoi Go, with its connections if asked, and on a grid None."""
        return self._game.overlay(connections)

    @checked
    def snap(self, place_mm: Place) -> Spot | None:
        """Return the spot nearest to (x, y) in mm that is open to the next stone, or None if none is."""
        return self._game.snap(place_mm)

    # Playing, and moving through the game.

    @checked
    def play(self, move: AnyMove, gesture: str | None = None) -> Clip:
        """Play a move after the current turn, and return the clip of how the stones came to rest.

        move: a point such as "Q16", or "pass". In Voronoi Go, the (x, y) in mm at which to drop the stone.
        gesture: "set", "drop", "slide", "snap", "spin" or "slam"; by default the table's own.

        Raises IllegalMoveError if the rules refuse the move, and InputError if it is not a move.
        Nothing then changes.
        """
        game = self._game
        gesture = Gesture.named(gesture) if gesture else self.gesture
        game.simulate_to_cursor()
        fall_task = game.fall_task(move, gesture)
        fall = fall_task() if fall_task else None
        game.play(move, gesture, fall)
        return game.simulate(self.turn - 1, fall)

    def undo(self) -> Clip:
        """Take back the current turn, and return the clip of that. Raises IllegalMoveError at the start."""
        takeback_task = self._game.undo()
        return takeback_task()

    def redo(self) -> Clip:
        """Play the next turn, and return its clip. Raises IllegalMoveError at the last turn."""
        if self.turn == self.turns:
            raise IllegalMoveError("there is no move to redo")
        self._game.timeline.seek(self.turn + 1)
        return self._game.simulate(self.turn - 1)

    @checked
    def jump(self, turn: int) -> None:
        """Go to just after a turn, and simulate any turns on the way that have not been simulated yet.

        Raises InputError if the game has no such turn.
        """
        self._game.timeline.seek(turn)
        self._game.simulate_to_cursor()

    @checked
    def switch_variation(self, offset: int = 1) -> None:
        """Go to the first turn of the next branch at the latest fork, or with -1 of the previous branch.

        Raises IllegalMoveError if no fork comes before the current turn.
        """
        self._game.switch_variation(offset)
        self._game.simulate_to_cursor()

    def forget_ahead(self) -> None:
        """Drop the turns that `redo` would play. Those that came with an SGF record stay in its file."""
        self._game.forget_ahead()

    def resume(self) -> None:
        """Treat a record with no result as still in play, so that a move after an undo is its main line."""
        self._game.resume()

    def in_background(self, workers: Executor, on_refusal: Callable[[str], object]) -> BackgroundPlay:
        """Return a way to play and step through this table that never waits, as a window needs.

        The physics runs in `workers`, and `on_refusal` takes the reason for each refused move. From then on,
        change turns only through it. Until a turn is simulated, its stones lie exactly on their spots.
        """
        return BackgroundPlay(self._game, workers, on_refusal)

    def situation(self) -> Situation | VoronoiSituation:
        """Return the game so far as a bot's or an engine's `choose` takes it."""
        return self._game.situation()

    def move_for(self, choice: Point | Place | None) -> AnyMove:
        """Return the move, as `play` takes it, for the point, place or pass that a bot or engine chose."""
        return self._game.move_for(choice)

    # Ending and saving.

    @checked
    def score(self, dead: str | Iterable[str] | None = None) -> Score:
        """Return the `points`, their `terms`, the `territory` and `result` if the game ended now.

        dead: the points of the dead stones, as ["A1", "B2"] or "A1 B2". By default they are estimated if both
        sides have passed, and otherwise there are none. Raises InputError for a point with no stone.
        """
        if isinstance(dead, str):
            dead = dead.replace(",", " ").split()
        return self._game.score(None if dead is None else list(dead))

    def count(self, dead: str | Iterable[str] | None = None) -> str:
        """End the game by counting, with `dead` as for `score`, and return the result, such as "B+2.5"."""
        counted = self.score(dead)
        self._game.end(counted.result, counted)
        return counted.result

    def lifting(self) -> tuple[Clip, Layout]:
        """Return the clip in which the counted dead stones go to the lids, and the layout after it.

        The table itself keeps them on the board, as its record does. If none is dead, the clip is empty.
        """
        if not self._game.dead:
            return Clip(), self.layout
        _, task = self._game.dead_stone_removal()
        return task()

    def resign(self, color: str) -> None:
        """End the game with the resignation of "black" or "white"."""
        winner = Color.named(color).opponent
        self.end(f"{LETTERS[winner]}+R")

    @checked
    def end(self, result: str) -> None:
        """End the game with a result as SGF writes it, such as "W+R".

        If the record has a result already, that stays, and this one ends a variation.
        """
        self._game.end(result)

    @property
    def revision(self) -> int:
        """A number that rises whenever there is something new to save."""
        return self._game.revision

    @checked
    def save(self, path: str | Path) -> None:
        """Write the game as SGF, or Voronoi Go as JSON, with all that it takes to look the same again.

        Raises InputError if the suffix is the other kind's, or if the file cannot or may not be written.
        """
        self._game.save(Path(path))


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)
