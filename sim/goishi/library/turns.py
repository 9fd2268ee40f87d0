"""The turns of a table that `render` and `export` show, and winding the table to them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, NamedTuple

from goishi.clips.clip import Clip
from goishi.core.progress import progress
from goishi.core.quantities import Quantity
from goishi.errors import InputError
from goishi.game.table import Table
from goishi.typed_values import move_range
from goishi.video.spec import FILM, GAME


def _read_turns(given: object) -> tuple[int, int | None]:
    match given:
        case str():
            return move_range(given)
        case [int(first), int() | None as last]:
            return first, last
    raise InputError(f'give the first and the last, as (10, 20) or "10..20", not {given!r:.40}')


class TurnChoice(NamedTuple):
    """Which of a table's turns are shown."""

    turn: Annotated[
        int | None,
        Quantity(
            "The table's turn to show instead of its present one, or to end a film with.", needs=(GAME,)
        ),
    ] = None
    turns: Annotated[
        tuple[int, int | None] | None,
        Quantity(
            'The turns to film or animate, from 1, as (10, 20) or "10..20". An end may be left out.',
            needs=(GAME, FILM),
            read=_read_turns,
        ),
    ] = None
    lift_dead: Annotated[
        bool,
        Quantity(
            "End with the dead stones in the lids, if the game was counted at that turn.", needs=(GAME,)
        ),
    ] = False

    def span(self, table: Table, moving: bool) -> tuple[int, int]:
        """Return the turn at which the table stands as the showing begins, and that at which it ends.

        By default what is `moving` shows the whole game, and what is still shows the present turn.
        Raises InputError if the game has no such turn.
        """
        if self.turn is not None and self.turns is not None:
            raise InputError("give `turn` or `turns`, not both")
        first, last = self.turns or (1, self.turn)
        if last is None:
            last = table.turns if moving else table.turn
        for number, is_there in ((last, 0 <= last <= table.turns), (first, 1 <= first <= last + 1)):
            if not is_there:
                raise InputError(f"there is no turn {number} to show: the game has {table.turns}")
        return (first - 1 if moving else last), last


@contextmanager
def wound_to(table: Table, turn: int, on_turn: Callable[[Clip], object] | None = None) -> Iterator[None]:
    """Have the table at this turn during the block, and put it back afterwards whatever happens.

    With `on_turn`, every turn on the way forward is simulated, even one whose end is known.
    """
    present = table.turn
    try:
        table.jump(min(turn, present))
        for _ in progress("Playing", "move", range(present, turn)):
            if on_turn:
                on_turn(table.redo())
            else:
                table.jump(table.turn + 1)
        yield
    finally:
        table.jump(present)
