"""Goishi as an engine, in version 2 of the Go Text Protocol."""

import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from typing import TextIO

from goishi.errors import GoishiError, IllegalMoveError, InputError
from goishi.go.game import Game
from goishi.go.handicap import handicap_points
from goishi.go.notation import parse_point, point_name
from goishi.go.scoring import score
from goishi.go.steps import Move, Setup
from goishi.go.terms import Terms
from goishi.model.color import Color
from goishi.model.goban import Goban, Point
from goishi.players.player import RESIGN, GoPlayer, Situation
from goishi.records.diagram import format_diagram

_LONGEST_LINE = 10_000
_BAD_COUNT = "invalid number of stones"
_COLORS = {"b": Color.BLACK, "black": Color.BLACK, "w": Color.WHITE, "white": Color.WHITE}


class _Failure(Exception):
    """Its message is the protocol's."""


class GtpServer:
    def __init__(self, terms: Terms, player: GoPlayer) -> None:
        self._game, self._player = Game(terms), player
        self.situation: Situation | None = Situation.of(self._game)  # for other threads; None after the end
        self._commands: dict[str, Callable[..., object]] = {
            "protocol_version": lambda: 2,
            "name": lambda: "Goishi",
            "version": lambda: version("goishi"),
            "known_command": lambda name: str(name in self._commands).lower(),
            "list_commands": lambda: "\n".join(self._commands),
            "quit": lambda: None,
            "boardsize": self._boardsize,
            "clear_board": self._clear_board,
            "komi": self._komi,
            "fixed_handicap": self._fixed_handicap,
            "place_free_handicap": self._place_free_handicap,
            "set_free_handicap": self._set_free_handicap,
            "play": self._play,
            "genmove": self._genmove,
            "undo": self._undo,
            "time_settings": lambda _main, _period, _stones: None,
            "time_left": lambda _color, _time, _stones: None,
            "final_score": lambda: score(self._game, self._dead()).result,
            "final_status_list": self._final_status_list,
            "showboard": lambda: f"\n{format_diagram(self._game)}",
        }

    def serve(self, requests: TextIO, replies: TextIO) -> None:
        try:
            while line := requests.readline(_LONGEST_LINE):
                too_long = len(line) == _LONGEST_LINE and not line.endswith("\n")
                while too_long and (rest := requests.readline(_LONGEST_LINE)) and not rest.endswith("\n"):
                    continue
                words = re.sub(r"[\x00-\x08\x0a-\x1f\x7f]", "", line).partition("#")[0].split()
                number = words.pop(0) if words and words[0].isascii() and words[0].isdigit() else ""
                if not (words or number):
                    continue
                status, text = ("?", "line too long") if too_long else self._answer(*words)
                self.situation = Situation.of(self._game)
                print(f"{status}{number} {text}\n", file=replies, flush=True)
                if words == ["quit"]:
                    return
        finally:
            self.situation = None

    def _answer(self, name: str = "", *arguments: str) -> tuple[str, str]:
        if not (command := self._commands.get(name)):
            return "?", "unknown command"
        try:
            inspect.signature(command).bind(*arguments)
        except TypeError:
            return "?", "syntax error"
        try:
            result = command(*arguments)
        except IllegalMoveError:
            return "?", "illegal move"
        except (ValueError, KeyError):
            return "?", "syntax error"
        except (_Failure, GoishiError) as error:
            return "?", str(error)
        return "=", "" if result is None else str(result)

    def _boardsize(self, size: str) -> None:
        lines = int(size)
        try:
            self._game = Game(replace(self._game.terms, goban=Goban(lines, lines), handicap=0))
        except InputError:
            raise _Failure("unacceptable size") from None

    def _clear_board(self) -> None:
        self._game = Game(replace(self._game.terms, handicap=0))

    def _komi(self, komi: str) -> None:
        self._game = Game.after(replace(self._game.terms, komi=float(komi)), self._game.steps)

    def _fixed_handicap(self, count: str) -> str:
        stones = int(count)
        try:
            return self._handicap(handicap_points(self._game.goban, stones))
        except InputError:
            raise _Failure(_BAD_COUNT) from None

    def _place_free_handicap(self, count: str) -> str:
        """The protocol lets an engine place fewer than were asked for."""
        stones, goban = int(count), self._game.goban
        if not 2 <= stones < goban.columns * goban.rows:
            raise _Failure(_BAD_COUNT)
        for fewer in range(min(stones, 9), 1, -1):
            try:
                return self._handicap(handicap_points(goban, fewer))
            except InputError:
                continue
        inset = goban.columns // 4
        return self._handicap([Point(inset, inset), Point(*[goban.columns - 1 - inset] * 2)])

    def _set_free_handicap(self, *names: str) -> None:
        self._handicap([parse_point(name) for name in names], "bad vertex list")

    def _handicap(self, points: list[Point], complaint: str = _BAD_COUNT) -> str:
        game = self._game
        if game.stones:
            raise _Failure("board not empty")
        if not 2 <= len(set(points)) == len(points) < len(game.neighbours) or not all(
            p in game.goban for p in points
        ):
            raise _Failure(complaint)
        setup = Setup(dict.fromkeys(points, Color.BLACK), Color.WHITE)
        self._game = Game.after(replace(game.terms, handicap=len(points)), [setup])
        return " ".join(map(point_name, points))

    def _play(self, color: str, vertex: str) -> None:
        self._game.play(None if vertex.lower() == "pass" else parse_point(vertex), _COLORS[color.lower()])

    def _genmove(self, color: str) -> str:
        side = _COLORS[color.lower()]
        choice = self._player.choose(Situation.of(self._game, side))
        if choice == RESIGN:
            return RESIGN
        self._game.play(choice, side)
        return point_name(choice) if choice else "pass"

    def _undo(self) -> None:
        if not (self._game.steps and isinstance(self._game.steps[-1], Move)):
            raise _Failure("cannot undo")
        self._game.undo()

    def _dead(self) -> set[Point]:
        return self._player.dead_stones(Situation.of(self._game)) or set()

    def _final_status_list(self, status: str) -> str:
        dead = self._dead()
        points = {"dead": dead, "alive": self._game.stones.keys() - dead, "seki": set()}[status.lower()]
        return "\n".join(map(point_name, sorted(points)))
