"""Play for the window, which must never wait: the rules answer at once, and workers do the physics."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from goishi.clips.clip import Clip, Impact, Track
from goishi.clips.playback import Playback
from goishi.errors import GoishiError
from goishi.game.bowls import Bowls
from goishi.game.grid_game import GridGame
from goishi.game.line import Line
from goishi.game.loading import AnyGame
from goishi.game.physical_game import AnyMove
from goishi.game.voronoi_game import TakenBackError
from goishi.hand.change import Spot, Turn
from goishi.hand.free_drop import Fall
from goishi.hand.layout import Layout
from goishi.hand.style import Gesture
from goishi.records.tree import Node
from goishi.rules.go.steps import Step


class _Simulation(NamedTuple):
    """A turn that a worker is simulating, with the clip and the layout that it will give."""

    turn: Turn
    future: Future[tuple[Clip, Layout]]


class BackgroundPlay:
    """Plays a table's game with the physics in workers, and shows the clips as time passes.

    `Table.in_background` makes one. Moves and steps are queued, and `advance` carries them out in order.
    Meanwhile the workers simulate ahead through the record.
    """

    def __init__(self, game: AnyGame, workers: Executor, on_refusal: Callable[[str], object]) -> None:
        self.playback = Playback()  # it has the stones to draw
        self.destination = Layout()  # where the stones will lie once the playback ends
        # The stones shown lie exactly on their spots, because their true poses are not known yet.
        self.provisional = False
        # The dead stones are in the lids, which is one step beyond the end of a counted game.
        self.lifted = False
        self._game = game
        self._timeline = game.timeline
        self._workers = workers
        self._on_refusal = on_refusal
        self._started = False  # `advance` has been called
        self._finishing = False  # `finish` is emptying the queue, so nothing is animated
        self._commands: deque[Callable[[], None]] = deque()
        self._fall: Future[Fall] | None = None  # in Voronoi Go, it chooses the first move in the queue
        self._move: _Simulation | None = None  # of the turn that is to be shown next
        self._takeback: Future[Clip] | None = None  # of a turn that is being undone
        self._lookahead: _Simulation | None = None  # of a turn that nobody has asked to see yet
        self._bowls = Bowls(game.config.equipment)
        self._wants_heaps = False
        self._filling: Future[Bowls] | None = None
        self._show_layout()

    def fill_bowls(self) -> None:
        """Show the stones in the bowls too: at once if their heaps are stored, or else once they settle."""
        equipment = self._bowls.equipment
        if Bowls.are_stored(equipment):
            self._show_bowls(Bowls.filled(equipment))
        else:
            self._wants_heaps = True

    @property
    def filling(self) -> bool:
        """Whether the bowls are empty only because their heaps are still being settled."""
        return self._wants_heaps

    @property
    def waiting(self) -> bool:
        """Whether a move or a step has been asked for, and is not yet being shown."""
        return self.pending or self.provisional

    @property
    def pending(self) -> bool:
        """Whether the rules or the picture lag behind what was asked for. Provisional poses do not count."""
        return bool(self._commands or self._move or self._takeback)

    @property
    def moving(self) -> bool:
        """Whether any stones are moving, or are about to."""
        return self._simulating or self.playback.busy

    @property
    def simulated(self) -> int:
        """How many of the table's turns, from the first, have been simulated."""
        return self._timeline.simulated

    @property
    def last_spot(self) -> Spot | None:
        """The spot of the latest move that was not a pass, even if its stone has not landed yet."""
        return self._timeline.last_spot

    @property
    def line(self) -> Line:
        """The moves, forks and comments of the line of play that the table is following."""
        return self._game.line

    @property
    def dead(self) -> tuple[Spot, ...]:
        """The spots of the dead stones, if the game ends in a count at the current turn."""
        return self._game.dead

    @property
    def is_recorded(self) -> bool:
        """Whether the current turn came with an SGF record."""
        return isinstance(self._game, GridGame) and self._game.is_recorded

    @property
    def own_variation(self) -> Node | None:
        """The first node of the variation that `delete_variation` would remove."""
        return self._grid_game.own_variation

    def play(
        self, move: AnyMove, gesture: Gesture, on_outcome: Callable[[bool], None] = lambda _: None
    ) -> None:
        """Queue a move. On a grid, one in a provisional position shows at once, exactly on its spot.

        `on_outcome` is called with True once the move stands, or with False if the rules refuse it after its
        stone has fallen. The reason for any refusal goes to `on_refusal`.
        """

        def commit(fall: Fall | None) -> None:
            try:
                self._game.play(move, gesture, fall)
            except TakenBackError as error:
                self._takeback = self._submit_takeback(error.clip_task)
                self._on_refusal(str(error))
                on_outcome(False)
            else:
                on_outcome(True)
                if self.provisional:
                    self._show_layout()
                else:
                    self._move = None if self._finishing else self._simulate_to_show(fall)

        def command() -> None:
            if self.lifted:
                self._return_dead_stones()
                self._commands.appendleft(command)
            elif task := self._game.fall_task(move, gesture):
                fall = self._workers.submit(task)
                self._fall = fall
                self._commands.appendleft(lambda: commit(fall.result()))
            else:
                commit(None)

        if self.provisional and isinstance(self._game, GridGame):
            self._commands.clear()  # it can hold only the lifting of dead stones, which a move would undo
            self._attempt(command)
        else:
            self._commands.append(command)

    def step(self, forwards: bool) -> None:
        """Queue a redo or an undo of one turn, or jump there if the poses are not known yet.

        A step forwards from the end of a counted game moves its dead stones to the lids, and a step back
        returns them to the board.
        """
        timeline = self._timeline

        def command() -> None:
            if self.lifted and not forwards:
                self._return_dead_stones()
            elif self._finishing:
                timeline.seek(timeline.cursor + (1 if forwards else -1))
            elif not forwards:
                self._takeback = self._submit_takeback(self._game.undo())
            elif timeline.cursor < len(timeline):
                timeline.seek(timeline.cursor + 1)
                self._move = self._simulate_to_show()
            elif self.dead and not self.lifted:
                turn, task = self._game.dead_stone_removal()
                self._move = _Simulation(turn, self._workers.submit(task))
                self.lifted = True

        if self.provisional and not (forwards and timeline.cursor == len(timeline)):
            self.jump(timeline.cursor + (1 if forwards else -1))
        else:
            self._commands.append(command)

    def jump(self, turn: int, then: Iterable[Step] = ()) -> None:
        """Discard the queue, and at once show the position after a turn.

        Any steps in `then` are first played on from that turn, without being animated.
        """
        self._commands.clear()
        self._move = None
        self._takeback = None
        self._fall = None
        self._timeline.seek(min(max(turn, 0), len(self._timeline)))
        for step in then:
            self._game.play(step, self._game.gesture)
        self._show_layout()

    def switch_variation(self, offset: int) -> None:
        """Jump to another variation, as `Table.switch_variation` does."""
        self._game.switch_variation(offset)
        self.jump(self._timeline.cursor)

    def go_to(self, node: Node) -> None:
        """Jump to any node of the record's tree. Raises InputError if its line cannot be read."""
        game = self._grid_game
        if node is not game.root and all(entry.move.node is not node for entry in game.timeline):
            game.follow(node, cursor=0)
        turns = (turn for turn, entry in enumerate(game.timeline, 1) if entry.move.node is node)
        self.jump(next(turns, 0))

    def leave_variation(self) -> None:
        """Jump back to the main line, where the variation left it."""
        self._grid_game.leave_variation()
        self.jump(self._timeline.cursor)

    def delete_variation(self) -> None:
        """Remove `own_variation`, and jump to where it began. Raises IllegalMoveError if there is none."""
        self._grid_game.delete_variation()
        self.jump(self._timeline.cursor)

    def finish(self) -> None:
        """Play the queued moves now, without animation, so that the whole game can be saved."""
        if self._commands:
            self._finishing = True
            while self._commands:
                with suppress(GoishiError):
                    self._commands.popleft()()
            self._finishing = False
            self.jump(self._timeline.cursor)

    def advance(self, duration_s: float) -> list[Impact]:
        """Let time pass, and return the impacts that should be heard in it.

        This also collects the workers' results, and carries out as much of the queue as they allow.
        """
        if self._started and self._wants_heaps and not self._filling:  # only once the first frame is drawn
            self._filling = self._workers.submit(partial(Bowls.filled, self._bowls.equipment))
        if not self._started:
            # A worker loads while the first frame is drawn, and is ready for the first move.
            self._workers.submit(int)
            self._started = True
        self._collect_results()
        while self._commands and not (self._simulating or self.provisional):
            self._attempt(self._commands.popleft())
        self._simulate_ahead()
        return self.playback.advance(duration_s)

    def _attempt(self, command: Callable[[], None]) -> None:
        try:
            command()
        except GoishiError as error:
            self._on_refusal(str(error))

    def _simulate_ahead(self) -> None:
        """Start on the first turn that has no layout, unless a worker has it already."""
        under_way = self._lookahead or (self._move and self._timeline.awaits(self._move.turn))
        if self.simulated < len(self._timeline) and not under_way:
            task = self._game.simulation_task(self.simulated)
            self._lookahead = _Simulation(self._timeline[self.simulated].turn, self._workers.submit(task))

    @property
    def _grid_game(self) -> GridGame:
        assert isinstance(self._game, GridGame), "only Go on a grid has variations"
        return self._game

    @property
    def _simulating(self) -> bool:
        """Whether the queue must wait for a worker."""
        return bool(self._fall or self._move or self._takeback)

    def _collect_results(self) -> None:
        """Keep the result of each task that has finished, and add its clip to the playback."""
        if self._fall and self._fall.done():
            self._fall = None
        if self._lookahead and self._lookahead.future.done():
            self._store(self._lookahead)
            self._lookahead = None
        if self._move and self._move.future.done():
            self.playback.add(self._store(self._move))
            _, after = self._move.future.result()
            self.destination = after if self.lifted else self._game.layout()
            self._move = None
        if self._takeback and self._takeback.done():
            self.playback.add(self._takeback.result())
            self._takeback = None
            self.destination = self._game.layout()
        if self.provisional and self._timeline.cursor <= self.simulated:
            self._show_layout()
        if self._filling and self._filling.done() and not self._simulating:
            filling = self._filling
            self._filling = None
            self._wants_heaps = False
            try:
                self._show_bowls(filling.result())
            except GoishiError as error:
                self._on_refusal(str(error))

    def _simulate_to_show(self, fall: Fall | None = None) -> _Simulation:
        """Start simulating the turn before the cursor, with its stones' paths to and from the bowls."""
        number = self._timeline.cursor - 1
        task = self._game.simulation_task(number, fall)
        solver = self._game.config.solver
        future = self._workers.submit(partial(_turn_with_bowls, task, self._bowls, self.destination, solver))
        return _Simulation(self._timeline[number].turn, future)

    def _submit_takeback(self, task: Callable[[], Clip]) -> Future[Clip]:
        """Start a task that takes a turn back, and return the future clip of that."""
        solver = self._game.config.solver
        return self._workers.submit(partial(_clip_with_bowls, task, self._bowls, self.destination, solver))

    def _return_dead_stones(self) -> None:
        """Start moving the dead stones from the lids back to the board."""
        lifted_spots = self._game.layout().board.keys() - self.destination.board.keys()
        self._takeback = self._submit_takeback(self._game.takeback_task(self.destination, lifted_spots))
        self.lifted = False

    def _store(self, simulation: _Simulation) -> Clip:
        """Keep a finished simulation's layout in the game, and return its clip."""
        clip, after = simulation.future.result()
        self._game.store_result(simulation.turn, after)
        return clip

    def _show_layout(self) -> None:
        """Show the layout at the cursor at once, in place of whatever was playing."""
        self.provisional = self._timeline.cursor > self.simulated
        self.lifted = False
        self.destination = self._game.layout()
        self.playback = Playback([*self.destination.stones, *self._bowls.stones(self.destination)])

    def _show_bowls(self, bowls: Bowls) -> None:
        """Add the stones in the bowls to those that are shown."""
        self._bowls = bowls
        self.playback.add(Clip(tracks=tuple(map(Track.lying, bowls.stones(self.destination)))))
        self.playback.advance(0.0)


def _turn_with_bowls(
    task: Callable[[], tuple[Clip, Layout]], bowls: Bowls, before: Layout, solver: str
) -> tuple[Clip, Layout]:
    """Simulate a turn, and return its clip, extended into the bowls, and the layout after it."""
    clip, after = task()
    return bowls.extend(clip, before, solver), after


def _clip_with_bowls(task: Callable[[], Clip], bowls: Bowls, before: Layout, solver: str) -> Clip:
    """Run a task, and return its clip, extended into the bowls."""
    return bowls.extend(task(), before, solver)
