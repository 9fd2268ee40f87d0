"""The ways on from a fork in a record."""

from contextlib import suppress
from typing import NamedTuple

from goishi.equipment.goban import Goban, Point
from goishi.errors import InputError
from goishi.game.line import Line
from goishi.game.table import Table
from goishi.records.nodes import read_step
from goishi.records.tree import Node
from goishi.rules.go.notation import point_name
from goishi.rules.go.steps import Move


class Branch(NamedTuple):
    """One way on from a fork."""

    node: Node
    name: str
    point: Point | None = None


def branches_ahead(table: Table, line: Line) -> list[Branch]:
    """Return the ways on from a table's current turn, or none if that is not one of the line's forks."""
    children = table.node.children if table.turn in line.forks else []
    return [branch_at(child, table.equipment.goban) for child in children]


def branch_at(node: Node, goban: Goban) -> Branch:
    """Return the way on that starts at a node, named for its move."""
    with suppress(InputError):
        if isinstance(step := read_step(node, goban), Move):
            return Branch(node, point_name(step.point) if step.point else "pass", step.point)
        return Branch(node, "set-up" if step.points else "no move" if node.children else "the end")
    return Branch(node, "unreadable")
