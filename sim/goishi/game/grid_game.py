"""A game of Go on a grid, whose timeline follows one line through the tree of its SGF record."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.equipment.goban import Point
from goishi.errors import IllegalMoveError, InputError
from goishi.game import sgf_poses
from goishi.game.grid_rules import GridMove, GridRules
from goishi.game.line import Line
from goishi.game.physical_game import AnyMove, PhysicalGame
from goishi.hand.change import Change, Spot, Turn
from goishi.hand.config import TableConfig
from goishi.hand.free_drop import Fall
from goishi.hand.layout import Layout
from goishi.hand.style import Gesture
from goishi.players.life import estimate_dead
from goishi.players.player import Situation
from goishi.records.kinds import today
from goishi.records.nodes import (
    LETTERS,
    TERRITORY,
    read_game_info,
    read_points,
    read_step,
    write_points,
    write_step,
)
from goishi.records.record import MAX_STEPS, Record
from goishi.records.tree import Node
from goishi.records.writing import write_games
from goishi.rules.go.notation import parse_point, point_name
from goishi.rules.go.scoring import Score, score
from goishi.rules.go.steps import Step

_VARIATION_RESULT = "XGR"  # SGF allows one RE on a path from the root, and that is the main line's
_DEAD = "XGD"  # TB and TW imply the dead stones, but for any that lie in nobody's territory


class GridGame(PhysicalGame[GridMove]):
    """A game of Go on a grid, with physical stones and variations.

    A record keeps its main line and its result: a move that leaves them starts a variation. Beyond the end of
    a record with no result, the game is in play. There the latest move becomes the main line, and the moves
    that it replaced become variations.
    """

    def __init__(
        self, record: Record, config: TableConfig, gesture: Gesture | None, warn: Callable[[str], object]
    ) -> None:
        """Load a record's game, with the cursor at its start.

        The record's saved poses are used only if they were saved with the same `config`, and no `gesture` is
        given to replace the record's own. `warn` is told of any that are impossible.
        """
        self._rules = GridRules(record.game_config, config.equipment.goban)
        super().__init__(config, self._rules, gesture or Gesture.SET)
        self.game = self._rules.game
        self.root = record.root
        self._warn = warn
        self._recorded = set(self.root.walk())  # the nodes that came with the record
        self._recorded_result = read_game_info(self.root.line()).text("RE")
        self._in_play_from = self.root.line()[-1]  # a move after this node continues the game itself
        try:
            same_table = sgf_poses.read_config(self.root, record.goban) == config
        except InputError:
            same_table = False
        if gesture or not same_table:
            sgf_poses.forget(self.root, gestures=bool(gesture))
        sgf_poses.write_config(self.root, config)
        self._follow(record, cursor=0)

    @property
    def node(self) -> Node:
        """The SGF node of the turn before the cursor, or the root at the start of the game."""
        cursor = self.timeline.cursor
        return self.timeline[cursor - 1].move.node if cursor else self.root

    @property
    def result(self) -> str | None:
        """The result of the main line or of a variation if the cursor is at its end, and otherwise None."""
        return None if self.node.children else self.line.result

    @property
    def dead(self) -> tuple[Spot, ...]:
        if not self.result:
            return ()
        node = self.node
        if node.parent and _is_end_marker(node):
            node = node.parent
        stones = self.game.stones
        goban = self.game.goban
        dead: set[Point] = set()
        with suppress(InputError):  # damaged markup marks no more stones
            dead |= stones.keys() & read_points(node, _DEAD, goban)
            for owner, name in TERRITORY.items():
                territory = read_points(node, name, goban)
                dead |= {point for point in territory if stones.get(point) is owner.opponent}
        return tuple(self._rules.spots[point] for point in sorted(dead))

    @property
    def is_recorded(self) -> bool:
        """Whether the turn before the cursor came with the record."""
        return self.node in self._recorded

    @property
    def own_variation(self) -> Node | None:
        """The first node of the innermost variation at the cursor, if the user added it, or else None."""
        if self.is_recorded or self.line.branch_turn is None:
            return None
        for number in reversed(range(self.line.branch_turn, self.timeline.cursor)):
            node = self.timeline[number].move.node
            if _starts_a_variation(node) or node.parent in self._recorded:
                return node
        return None

    def play(self, move: AnyMove, gesture: Gesture, fall: Fall | None = None) -> None:
        """Add a move at the cursor. If the record has that move already, follow its line instead.

        Raises IllegalMoveError if the move is refused, and InputError if it is not a move on a grid.
        """
        timeline = self.timeline
        if timeline.cursor >= MAX_STEPS:
            raise IllegalMoveError(f"a game holds at most {MAX_STEPS:,} turns")
        if not timeline.cursor and len(timeline) and timeline[0].move.node is self.root:
            raise IllegalMoveError("the game starts after its set-up stones: step on first")
        step, change = self._rules.play(move)
        node = self._child_with(step)
        if not node:
            node = write_step(self._add_node(), step, self.game.goban)
        elif gesture is not self._gesture_of(node):
            sgf_poses.forget(node)
        node.set(sgf_poses.GESTURE, gesture)
        self.revision += 1
        self._add(GridMove(step, node), change)
        if node.children:
            self._follow(Record.of(node), timeline.cursor)

    def switch_variation(self, offset: int) -> None:
        """Follow the branch that is `offset` further on at the latest fork before the cursor.

        Raises IllegalMoveError if there is no such fork.
        """
        for number in reversed(range(self.timeline.cursor)):
            node = self.timeline[number].move.node
            branches = node.parent.children if node.parent else []
            if len(branches) > 1:
                branch = branches[(branches.index(node) + offset) % len(branches)]
                self.follow(branch, cursor=number + 1)
                return
        raise IllegalMoveError("there is no other variation before this move")

    def follow(self, node: Node, cursor: int) -> None:
        """Make the timeline follow the line through a node, and move the cursor.

        Raises InputError if that line cannot be read.
        """
        self._follow(Record.of(node), cursor)

    def leave_variation(self) -> None:
        """Make the timeline follow the main line, and go back to the fork if the cursor is past it."""
        branch_turn = self.line.branch_turn
        if branch_turn is None:
            return
        self.follow(self.root, min(branch_turn, self.timeline.cursor))
        if self.node.children and _is_end_marker(self.node.children[0]):
            self.timeline.seek(len(self.timeline))

    def delete_variation(self) -> None:
        """Remove `own_variation` with all that follows it, and go to where it began.

        Raises IllegalMoveError if there is none.
        """
        node = self.own_variation
        if not node or not node.parent:
            raise IllegalMoveError("only a variation that you added can be deleted")
        fork = node.parent
        cursor = [entry.move.node for entry in self.timeline].index(node)
        fork.children.remove(node)
        if all(_is_end_marker(other) and other not in self._recorded for other in fork.children):
            fork.children.clear()
        self.revision += 1
        self.timeline.seek(cursor)
        self.timeline.forget_ahead()
        self.follow(fork, cursor)

    def store_result(self, turn: Turn, after: Layout) -> None:
        """Keep a task's layout in the timeline, and its poses in the turn's node."""
        if self.timeline.awaits(turn):
            node = self.timeline[turn.number].move.node
            node.set(sgf_poses.GESTURE, turn.gesture if turn.change.placed else None)
            sgf_poses.write_poses(node, self.timeline.layout_after(turn.number), after)
            self.revision += 1
        super().store_result(turn, after)

    def player(self, color: Color) -> str | None:
        return self.line.info.text(f"P{LETTERS[color]}")

    def last_player(self, color: Color) -> str | None:
        """Return the name of the bot, engine or person that last played a colour, if it was noted."""
        return self.root.text(f"XG{LETTERS[color]}")

    def set_last_player(self, color: Color, name: str, as_player: bool) -> None:
        """Note who plays a colour from now on. With `as_player`, an unfinished record names them too."""
        self.root.set(f"XG{LETTERS[color]}", name)
        if as_player and not read_game_info(self.root.line()).text("RE"):
            self.root.set(f"P{LETTERS[color]}", name)
        self.revision += 1

    def situation(self) -> Situation:
        return Situation.of(self.game)

    def move_for(self, choice: Point | Place | None) -> AnyMove:
        return point_name(choice) if isinstance(choice, Point) else choice or "pass"

    def snap(self, place_mm: Place) -> Spot | None:
        """Return the nearest spot that is a legal move, or None if there is none."""
        spots = self._rules.spots
        for point in sorted(spots, key=lambda point: math.dist(spots[point].place_mm, place_mm)):
            with suppress(IllegalMoveError):
                self.game.play(point)
                self.game.undo()
                return spots[point]
        return None

    def overlay(self, connections: bool) -> None:
        return None

    def score(self, dead: Collection[str] | None = None) -> Score:
        if dead is None:
            return score(self.game, estimate_dead(self.game) if self.game.passes == 2 else ())
        points = {parse_point(name) for name in dead}
        if not points <= self.game.stones.keys():
            raise InputError("only a point that holds a stone can be dead")
        return score(self.game, points)

    def resume(self) -> None:
        if not self._recorded_result:
            self._in_play_from = self.root

    def forget_ahead(self) -> None:
        """Drop the turns after the cursor. Those that came with the record stay in its tree."""
        timeline = self.timeline
        if timeline.cursor < len(timeline):
            node = timeline[timeline.cursor].move.node
            if node not in self._recorded:
                if not self._recorded_result and node in self.root.line():
                    self.root.set("RE")
                self.node.children.remove(node)
        timeline.forget_ahead()

    def end(self, result: str, counted: Score | None = None) -> None:
        """End the game or the variation at the cursor, and mark the territory if it was `counted`.

        Any moves that were undone stay in the record, as a variation.
        """
        if self.node.children or (self._recorded_result and self.node in self._recorded):
            node = self._add_node()
            self._replay(GridMove(read_step(node, self.game.goban), node))
        if self._in_play:
            self._promote_to_main_line(self.node)
        if self._at_main_end and not self._recorded_result:
            self.root.set("RE", result)
        else:
            self.node.set(_VARIATION_RESULT, result)
        if counted:
            for color, name in TERRITORY.items():
                owned = sorted(point for point, owner in counted.territory.items() if owner is color)
                write_points(self.node, name, owned, self.game.goban)
            write_points(self.node, _DEAD, sorted(counted.dead), self.game.goban)
        self.revision += 1

    def save(self, path: Path) -> None:
        if path.suffix.lower() == ".json":
            raise InputError(f"a game on a grid is saved as SGF, so {path} should end in .sgf")
        write_games(path, [self.root])

    def _summarise_line(self) -> Line:
        """Return a new summary of the timeline, with what the record's tree says about it."""
        nodes = [self.root, *(entry.move.node for entry in self.timeline)]
        by_turn = dict(enumerate(nodes))
        if nodes[1:2] == [self.root]:
            del by_turn[0]  # a root that sets up stones is both the start and turn 1, and counts as the turn
        branch_turns = (turn - 1 for turn, node in by_turn.items() if _starts_a_variation(node))
        branch_turn = next(branch_turns, None)
        info = read_game_info(nodes)
        result = nodes[-1].text(_VARIATION_RESULT)
        if branch_turn is None:
            result = result or info.text("RE")
        elif nodes[-1] in self._recorded:  # a game that shares the tree has its own result, past the fork
            result = result or read_game_info(node for node in nodes if node.parent).text("RE")
        return replace(
            super()._summarise_line(),
            info=info,
            forks=tuple(turn for turn, node in by_turn.items() if len(node.children) > 1),
            comments=tuple(turn for turn, node in by_turn.items() if any(node.properties.get("C", ()))),
            branch_turn=branch_turn,
            result=result,
        )

    @property
    def _at_main_end(self) -> bool:
        """Whether the cursor is at the end of the main line."""
        return self.node is self.root.line()[-1]

    @property
    def _in_play(self) -> bool:
        """Whether a new move at the cursor belongs to the game itself, and not to a variation."""
        if self._recorded_result or self.root.text("RE"):
            return False
        played = (entry.move.node for entry in islice(self.timeline, self.timeline.cursor))
        return self._in_play_from is self.root or self._in_play_from in played

    def _child_with(self, step: Step) -> Node | None:
        """Return the child of the cursor's node that holds a step already, if there is one."""
        properties = write_step(Node(), step, self.game.goban).properties.items()
        if not properties:
            return None
        return next((child for child in self.node.children if properties <= child.properties.items()), None)

    def _add_node(self) -> Node:
        """Add an empty child to the cursor's node, and return it.

        It is on the main line while the game is in play, and otherwise starts a variation.
        """
        if self._in_play:
            node = Node(self.node)
            self._promote_to_main_line(node)
            if not read_game_info(node.line()).text("DT"):
                self.root.set("DT", today())
            return node
        if self._at_main_end:
            Node(self.node)  # SGF's main line takes the first child, so an empty one ends it here
        return Node(self.node)

    def _promote_to_main_line(self, node: Node) -> None:
        """Reorder the tree so that its main line passes through a node."""
        while node.parent:
            if _starts_a_variation(node):
                node.parent.children.remove(node)
                node.parent.children.insert(0, node)
            node = node.parent

    def _gesture_of(self, node: Node) -> Gesture:
        return sgf_poses.read_gesture(node) or self.gesture

    def _follow(self, record: Record, cursor: int) -> None:
        """Make the timeline follow a record's line, and move the cursor. Shared turns keep their poses."""
        pairs = enumerate(zip(self.timeline, record.nodes, strict=False))
        differing = (number for number, (entry, node) in pairs if entry.move.node is not node)
        shared = next(differing, len(self.timeline))
        self.timeline.seek(shared)
        for move in map(GridMove, record.steps[shared:], record.nodes[shared:]):
            self._replay(move)
        self.timeline.seek(cursor)

    def _replay(self, move: GridMove) -> None:
        self._add(move, self._rules.replay(move))

    def _add(self, move: GridMove, change: Change) -> None:
        """Add a move that the rules have applied. Its saved poses are read if all earlier ones are known."""
        timeline = self.timeline
        number = timeline.cursor
        timeline.add(move, change, self._gesture_of(move.node))
        if timeline.simulated < number:
            return
        try:
            before = timeline.layout_after(number)
            after = sgf_poses.read_poses(move.node, before, change, self.config.equipment)
            if after:
                timeline.add_layout(after)
        except InputError as error:
            self._warn(
                f"the poses stored for move {self.game.moves} are impossible ({error}), "
                "so the game is simulated again from there"
            )
            sgf_poses.forget(move.node)


def _starts_a_variation(node: Node) -> bool:
    """Return whether a node is any but the first of its parent's children."""
    return node.parent is not None and node.parent.children[0] is not node


def _is_end_marker(node: Node) -> bool:
    """Return whether a node is empty and last, like one that keeps a variation off the main line."""
    return not node.children and node.properties.keys() <= {sgf_poses.POSES}
