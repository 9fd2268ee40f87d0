"""Moving through a record's tree: the ways on from a fork, the way back, and deleting a variation."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from goishi.game.background import BackgroundPlay
from goishi.game.table import Table
from goishi.records.nodes import color_moving
from goishi.records.tree import Node
from goishi.viewer import widgets
from goishi.viewer.controls import Control
from goishi.viewer.games.branches import Branch, branch_at, branches_ahead
from goishi.viewer.games.dialogs import Confirmation
from goishi.viewer.games.record_mode import GAME
from goishi.viewer.games.tree_layout import TreeLayout
from goishi.viewer.games.tree_view import TreeView
from goishi.viewer.latest import Latest
from goishi.viewer.shell import Shell
from goishi.viewer.theme import VARIATION

_MENU = f"{GAME}/Variations"
_MOST_NAMED = 12  # of the ways on from a fork


class Standing(NamedTuple):
    """Where a turn stands in the tree."""

    branches: list[Branch]  # those that follow it, if it is a fork
    sign: str  # what is said of the variation that it is in, if any
    own: Node | None  # where that variation starts, if the user added it


class Variations:
    """The controls and the widgets for a game's variations.

    `stop` ends any replay, and `note_edit` hears that a variation was deleted.
    """

    def __init__(
        self,
        shell: Shell,
        table: Table,
        background: BackgroundPlay,
        stop: Callable[[], None],
        note_edit: Callable[[], None],
    ) -> None:
        self._shell, self._table, self._background, self._stop = shell, table, background, stop
        self._note_edit = note_edit
        self._standing = Latest(self._find_standing)
        self._layout = Latest(lambda: TreeLayout(table.node.line()[0]))
        self._tree = TreeView(lambda node: branch_at(node, table.equipment.goban).name)

    @property
    def standing(self) -> Standing:
        return self._standing(self._background.line, self._table.turn)

    def controls(self) -> list[Control]:
        background = self._background
        return [
            Control(_MENU, "Next variation", partial(self._go, background.switch_variation, 1), ("DOWN",)),
            Control(_MENU, "Previous variation", partial(self._go, background.switch_variation, -1), ("UP",)),
            *(control._replace(button=None) for control in self._buttons()),
        ]

    def draw_tree(self, edits: int) -> None:
        """Lay out the tree and its buttons. It is arranged anew only when the number of `edits` changes."""
        if clicked := self._tree.draw(self._layout(edits), self._table.node):
            self._shell.attempt(partial(self._go, self._background.go_to, clicked))
        if pressed := widgets.button_row(self._buttons()):
            self._shell.attempt(pressed.act)

    def draw_standing(self) -> None:
        """Say which variation this is, and name the ways on from a fork by their numbers on the board."""
        branches, sign, _ = self.standing
        if sign:
            widgets.text(sign, VARIATION)
        if branches:
            names = [f"{number}: {branch.name}" for number, branch in enumerate(branches[:_MOST_NAMED], 1)]
            if not sign:
                names[0] += " (the game)"
            if len(branches) > _MOST_NAMED:
                names.append(f"and {len(branches) - _MOST_NAMED:,} more")
            widgets.text(f"Next is {', '.join(names)}", VARIATION)

    def _buttons(self) -> list[Control]:
        leave = partial(self._go, self._background.leave_variation)
        has_left = self._background.line.branch_turn is not None
        is_own = bool(self.standing.own)
        return [
            Control(_MENU, "Back to the game", leave, ("B",), "Back to the game", enabled=has_left),
            Control(
                _MENU, "Delete your variation...", self._ask, ("DELETE",), "Delete variation", enabled=is_own
            ),
        ]

    def _go(self, act: Callable[..., object], *arguments: object) -> None:
        self._stop()
        act(*arguments)

    def _ask(self) -> None:
        self._stop()
        if own := self.standing.own:
            moves = sum(color_moving(node) is not None for node in own.walk())
            question = f"It has {moves} move{'s' * (moves != 1)}. This cannot be undone."
            delete = partial(self._shell.attempt, partial(self._delete, own))
            self._shell.dialog = Confirmation("Delete your variation", question, "Delete it", delete)

    def _delete(self, own: Node) -> None:
        if self.standing.own is own:  # an opponent may have moved while the question stood
            self._background.delete_variation()
            self._note_edit()

    def _find_standing(self) -> Standing:
        line, table, own, sign = self._background.line, self._table, self._background.own_variation, ""
        node = table.node
        if line.branch_turn is not None and line.is_variation(table.turn):
            sign = "In your variation" if own else f"In a variation from move {line.moves[line.branch_turn]}"
            if node.parent and len(siblings := node.parent.children) > 1:
                sign += f" ({siblings.index(node) + 1} of {len(siblings)})"
        return Standing(branches_ahead(table, line), sign, own)
