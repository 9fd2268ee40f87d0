"""Asks the players that are not people, without making the window wait."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

from goishi.core.color import Color
from goishi.errors import EngineError
from goishi.players.dead_stones import proposed_dead
from goishi.players.player import AnyPlayer, PlayersByColor
from goishi.records.kinds import AnyGameConfig


class Opponents:
    """The bots and engines of a window's game. One question is open at a time, and `collect` answers it."""

    def __init__(self, workers: Executor) -> None:
        self.seats: dict[Color, AnyPlayer] = {}
        self.failure: str | None = None  # why a player lost its seat
        self._workers = workers
        self._thread = ThreadPoolExecutor(1)  # one, so that an engine gets its commands in order
        self._question: tuple[object, Future[Any], list[Color], Callable[[Any], None]] | None = None
        self._greetings: dict[Color, Future[None]] = {}
        self._on_ready: Callable[[Color], object] = lambda _: None

    @property
    def thinking(self) -> bool:
        return self._question is not None

    @property
    def starting(self) -> list[str]:
        """The names of the engines that have not yet answered their first commands."""
        return [self.seats[color].name for color in self._greetings if not self.seats[color].thinks_in_python]

    def seat(
        self, seats: PlayersByColor, game_config: AnyGameConfig, on_ready: Callable[[Color], object]
    ) -> None:
        """Dismiss the players, and greet these. `on_ready` hears of each one that has given its name."""
        self.clear()
        self.seats, self._on_ready = dict(seats), on_ready
        self._greetings = {color: self._thread.submit(seats[color].greet, game_config) for color in seats}

    def ask_move(self, situation: Any, answer: Callable[[Any], None]) -> None:
        player = self.seats[situation.to_play]
        future = (self._workers if player.thinks_in_python else self._thread).submit(player.choose, situation)
        self._question = situation, future, [situation.to_play], answer

    def ask_dead(self, situation: object, answer: Callable[[set[Any]], None]) -> None:
        future = self._thread.submit(proposed_dead, [*self.seats.values()], situation)
        self._question = situation, future, [*self.seats], answer

    def collect(self, now: Callable[[], object], on_failure: Callable[[str], None]) -> None:
        """Pass on an answer, unless the situation `now` is another. A player that fails loses its seat."""
        for color in [color for color, greeting in self._greetings.items() if greeting.done()]:
            try:
                self._greetings.pop(color).result()
            except EngineError as error:
                on_failure(self._unseat([color], error))
            else:
                self._on_ready(color)
        if not (self._question and self._question[1].done()):
            return
        (situation, future, asked, answer), self._question = self._question, None
        try:
            result = future.result()
        except EngineError as error:
            on_failure(self._unseat(asked, error))
            return
        if situation == now():
            answer(result)

    def clear(self) -> None:
        """Dismiss the players, and drop the open question."""
        dismiss(self.seats.values())
        self.seats, self._greetings, self._question, self.failure = {}, {}, None, None
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._thread = ThreadPoolExecutor(1)  # the last may still be waiting for its engine

    def _unseat(self, colors: list[Color], error: EngineError) -> str:
        dismiss([self.seats.pop(color) for color in colors])
        self._greetings = {color: each for color, each in self._greetings.items() if color in self.seats}
        if self._question and not self.seats.keys() >= set(self._question[2]):
            self._question = None
        self.failure = f"{str(error)[:1].upper()}{str(error)[1:]}"
        return f"{error}. The game is kept, and you now play {' and '.join(c.title() for c in colors)}"


def dismiss(players: Iterable[AnyPlayer]) -> None:
    """End the players without waiting: an engine gets a moment to quit. The program does not end before."""
    for player in players:
        threading.Thread(target=player.close).start()
