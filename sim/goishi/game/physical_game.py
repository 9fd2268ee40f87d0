"""What Go on a grid and Voronoi Go share: simulating the turns of a timeline.

Each simulation is handed out as a task, a function that takes no arguments and can run in any process.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate
from typing import Generic

from goishi.clips.clip import Clip
from goishi.core.pose import Place
from goishi.errors import IllegalMoveError
from goishi.game.line import Line
from goishi.game.provisional_layouts import ProvisionalLayouts
from goishi.game.timeline import MoveT, Rules, Timeline
from goishi.hand.change import Change, Spot, Turn
from goishi.hand.config import TableConfig
from goishi.hand.free_drop import Fall
from goishi.hand.layout import Layout
from goishi.hand.move import simulate_move
from goishi.hand.spacing import require_fit
from goishi.hand.style import Gesture
from goishi.hand.transition import simulate_transition
from goishi.rules.go.steps import Step

# A move as it is asked for: a point's name or "pass", a place in mm in Voronoi Go, or a step of a record.
AnyMove = str | Place | Step


class PhysicalGame(Generic[MoveT]):
    """A timeline of turns, with the physics that finds where each turn leaves the stones.

    This is the base of GridGame and PhysicalVoronoiGame. `Table` documents the methods that both of those
    add.
    """

    def __init__(self, config: TableConfig, rules: Rules[MoveT], gesture: Gesture) -> None:
        require_fit(config.equipment)
        self.config = config
        self.timeline = Timeline(rules)
        self.gesture = gesture  # of a move that names none
        self.revision = 0  # it rises whenever there is something new to save
        self._provisional = ProvisionalLayouts(config.equipment)
        self._line: Line | None = None
        self._line_revisions = (0, 0)  # the timeline's and the game's, when `_line` was made

    @property
    def line(self) -> Line:
        """The timeline's moves, forks and comments. It is the same object until the game changes."""
        revisions = self.timeline.revision, self.revision
        if self._line is None or self._line_revisions != revisions:
            self._line = self._summarise_line()
            self._line_revisions = revisions
        return self._line

    @property
    def dead(self) -> tuple[Spot, ...]:
        """The spots of the stones that were counted as dead, if the game ends in a count at the cursor."""
        return ()

    def layout(self) -> Layout:
        """Return the layout at the cursor. Until that is simulated, stones lie exactly on their spots."""
        timeline = self.timeline
        if timeline.cursor <= timeline.simulated:
            return timeline.layout_after(timeline.cursor)
        return self._provisional.layout(timeline.rules.position(), timeline.rules.captures())

    def fall_task(self, move: AnyMove, gesture: Gesture) -> Callable[[], Fall] | None:
        """Return the task that drops a move's stone, or None if the fall does not choose the move.

        In Voronoi Go it does: run the task, and pass its result to `play`.
        """
        return None

    def simulation_task(self, number: int, fall: Fall | None = None) -> Callable[[], tuple[Clip, Layout]]:
        """Return the task that simulates a turn, and gives its clip and the layout after it.

        All earlier turns must have been simulated. If the stone's `fall` is given, the task goes on from
        there. A turn that has been simulated before ends on the same layout again.
        """
        timeline = self.timeline
        before = timeline.layout_after(number)
        known = timeline.layout_after(number + 1) if number < timeline.simulated else None
        return partial(_simulate_turn, self.config, before, timeline[number].turn, fall, known)

    def store_result(self, turn: Turn, after: Layout) -> None:
        """Keep the layout that a task gave, unless it is known already or its turn has been replaced."""
        if self.timeline.awaits(turn):
            self.timeline.add_layout(after)

    def simulate(self, number: int, fall: Fall | None = None) -> Clip:
        """Simulate a turn in this process, keep its layout, and return its clip."""
        clip, after = self.simulation_task(number, fall)()
        self.store_result(self.timeline[number].turn, after)
        return clip

    def simulate_to_cursor(self) -> None:
        """Simulate every turn before the cursor that has no layout yet."""
        while self.timeline.simulated < self.timeline.cursor:
            self.simulate(self.timeline.simulated)

    def undo(self) -> Callable[[], Clip]:
        """Step back over a simulated turn, and return the task in which the hand takes it back.

        Raises IllegalMoveError at the start of the game.
        """
        timeline = self.timeline
        if not timeline.cursor:
            raise IllegalMoveError("there is no move to undo")
        now = timeline.layout_after(timeline.cursor)
        timeline.seek(timeline.cursor - 1)
        return self.takeback_task(now, timeline[timeline.cursor].turn.change.captured)

    def takeback_task(self, now: Layout, captured_spots: Iterable[Spot]) -> Callable[[], Clip]:
        """Return the task in which the hand changes the layout `now` back to the one at the cursor.

        The stones for `captured_spots` come back from the lids.
        """
        earlier = self.layout()
        captured = {earlier.board[spot].id for spot in captured_spots if spot in earlier.board}
        return partial(simulate_transition, self.config, now.stones, earlier.stones, now.lids, captured)

    def dead_stone_removal(self) -> tuple[Turn, Callable[[], tuple[Clip, Layout]]]:
        """Return the turn in which the hand moves the dead stones to the lids, and its task.

        The turn is not added to the timeline, since a record keeps its dead stones on the board.
        """
        turn = Turn(self.timeline.cursor, Change(captured=self.dead, played=False), Gesture.SET)
        return turn, partial(simulate_move, self.config, self.layout(), turn)

    def _summarise_line(self) -> Line:
        """Return a new summary of the timeline."""
        changes = [entry.turn.change for entry in self.timeline]
        return Line(
            moves=tuple(accumulate((change.played for change in changes), initial=0)),
            placed=((), *(tuple(spot for spot, _ in change.placed) for change in changes)),
        )


def _simulate_turn(
    config: TableConfig, before: Layout, turn: Turn, fall: Fall | None, known: Layout | None
) -> tuple[Clip, Layout]:
    """Return a turn's clip and the layout after it, which is the `known` layout if there is one."""
    clip, after = simulate_move(config, before, turn, fall)
    if known is None or known == after:
        return clip, after
    # Another version or machine saved poses that differ from this simulation's. The hand moves stones there.
    captured = {stone.id for stone in known.in_lids}
    transition = simulate_transition(config, after.stones, known.stones, after.lids, captured)
    return clip.followed_by(transition), known
