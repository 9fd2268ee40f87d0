"""Moving through a record's tree: the ways on from a fork, the way back, and deleting a variation."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from imgui_bundle import imgui

from goishi.equipment.goban import Goban, Point
from goishi.errors import InputError
from goishi.game.background import BackgroundPlay
from goishi.game.table import Table
from goishi.records.nodes import read_step
from goishi.records.tree import Node
from goishi.rules.go.notation import point_name
from goishi.rules.go.steps import Move
from goishi.viewer import widgets
from goishi.viewer.controls import Control
from goishi.viewer.games.record_mode import GAME
from goishi.viewer.latest import Latest
from goishi.viewer.shell import Dialog, Shell
from goishi.viewer.theme import VARIATION, vector
from goishi.viewer.widgets import em

_MOST_BUTTONS = 12


class Branch(NamedTuple):
    """One way on from a fork."""

    node: Node
    name: str
    point: Point | None = None


class Standing(NamedTuple):
    """Where a turn stands in the tree."""

    branches: list[Branch]  # those that follow it, if it is a fork
    sign: str  # what is said of the variation that it is in, if any
    own: Node | None  # where that variation starts, if the user added it


class Variations:
    """The controls and the widgets for a game's variations. `stop` ends any replay."""

    def __init__(
        self, shell: Shell, table: Table, background: BackgroundPlay, stop: Callable[[], None]
    ) -> None:
        self._shell, self._table, self._background, self._stop = shell, table, background, stop
        self._standing = Latest(self._find_standing)

    @property
    def standing(self) -> Standing:
        return self._standing(self._background.line, self._table.turn)

    def controls(self) -> list[Control]:
        menu, background = f"{GAME}/Variations", self._background
        return [
            Control(menu, "Next variation", partial(self._go, background.switch_variation, 1), ("DOWN",)),
            Control(menu, "Previous variation", partial(self._go, background.switch_variation, -1), ("UP",)),
            Control(
                menu,
                "Back to the game",
                partial(self._go, background.leave_variation),
                ("B",),
                enabled=background.line.branch_turn is not None,
            ),
            Control(
                menu, "Delete your variation...", self._ask, ("DELETE",), enabled=bool(self.standing.own)
            ),
        ]

    def draw(self) -> None:
        branches, sign, own = self.standing
        if sign:
            self._draw_sign(sign, bool(own))
        if branches:
            self._draw_branches(branches)

    def _draw_sign(self, sign: str, is_own: bool) -> None:
        imgui.push_style_color(imgui.Col_.frame_bg, vector(VARIATION, 0.22))
        if imgui.begin_child(
            "Variation", (0, 0), imgui.ChildFlags_.frame_style | imgui.ChildFlags_.auto_resize_y
        ):
            widgets.text(sign, VARIATION)
            if imgui.button("Back to the game"):
                self._shell.attempt(partial(self._go, self._background.leave_variation))
            if is_own:
                _same_line_if_room("Delete")
                if imgui.button("Delete"):
                    self._ask()
        imgui.end_child()
        imgui.pop_style_color()

    def _draw_branches(self, branches: list[Branch]) -> None:
        widgets.text(f"{len(branches):,} variations follow", VARIATION)
        for number, (node, name, _) in enumerate(branches[:_MOST_BUTTONS], 1):
            if number > 1:
                _same_line_if_room(f"{number}: {name}")
            if imgui.button(f"{number}: {name}"):
                self._shell.attempt(partial(self._go, self._background.follow, node))
        if len(branches) > _MOST_BUTTONS:
            widgets.text("Step on, and Up and Down reach the others")

    def _go(self, act: Callable[..., object], *arguments: object) -> None:
        self._stop()
        act(*arguments)

    def _ask(self) -> None:
        self._stop()
        if own := self.standing.own:
            self._shell.dialog = _Deletion(own, lambda: self._shell.attempt(partial(self._delete, own)))

    def _delete(self, own: Node) -> None:
        if self.standing.own is own:  # an opponent may have moved while the question stood
            self._background.delete_variation()

    def _find_standing(self) -> Standing:
        line, table, own, sign = self._background.line, self._table, self._background.own_variation, ""
        node, goban = table.node, table.equipment.goban
        if line.branch_turn is not None and line.is_variation(table.turn):
            sign = "In your variation" if own else f"In a variation from move {line.moves[line.branch_turn]}"
            if node.parent and len(siblings := node.parent.children) > 1:
                sign += f" ({siblings.index(node) + 1} of {len(siblings)})"
        children = node.children if table.turn in line.forks else []
        return Standing([_branch(child, goban) for child in children], sign, own)


class _Deletion(Dialog):
    title = "Delete your variation"

    def __init__(self, start: Node, delete: Callable[[], object]) -> None:
        self._moves = sum(not node.properties.keys().isdisjoint("BW") for node in start.walk())
        self._delete = delete

    def draw(self) -> bool:
        widgets.text(f"It has {self._moves} move{'s' * (self._moves != 1)}. This cannot be undone.")
        if deleted := imgui.button("Delete it", (em(6), 0)) or imgui.is_key_pressed(imgui.Key.enter):
            self._delete()
        imgui.same_line()
        return imgui.button("Keep it", (em(6), 0)) or deleted


def _branch(node: Node, goban: Goban) -> Branch:
    with suppress(InputError):
        if isinstance(step := read_step(node, goban), Move):
            return Branch(node, point_name(step.point) if step.point else "pass", step.point)
        return Branch(node, "set-up" if step.points else "no move" if node.children else "the end")
    return Branch(node, "unreadable")


def _same_line_if_room(button: str) -> None:
    imgui.same_line()
    if (
        imgui.get_content_region_avail().x
        < imgui.calc_text_size(button).x + 2 * imgui.get_style().frame_padding.x
    ):
        imgui.new_line()
