"""Where each node of a record stands when its tree is drawn: moves go right, and variations down."""

from bisect import bisect_left
from typing import NamedTuple

from goishi.records.nodes import color_moving
from goishi.records.tree import Node


class Cell(NamedTuple):
    """A node's place in the drawn tree."""

    row: int  # 0 for the main line
    column: int  # 0 for the root
    move: int  # how many moves have been played at the node
    node: Node


class TreeLayout:
    """Gives each run of first children one row, the highest in which it crosses no other."""

    def __init__(self, root: Node) -> None:
        self.cells: dict[Node, Cell] = {}
        self.columns: list[list[Cell]] = []  # each from the top down
        self._free_rows: list[int] = []  # in each column, the first row below all that it holds
        starts = [root]
        while starts:
            # The latest fork is taken first, so that an earlier variation passes below it.
            for node in self._add_run(starts.pop()):
                starts += reversed(node.children[1:])
        self.rows = max(self._free_rows)

    def cells_between(self, column: int, first_row: int, last_row: int) -> list[Cell]:
        """Return a column's cells in these rows and the next one below, whose line may pass through them."""
        cells = self.columns[column]
        start, end = (bisect_left(cells, row, key=lambda cell: cell.row) for row in (first_row, last_row + 1))
        return cells[start : end + 1]

    def _add_run(self, start: Node) -> list[Node]:
        """Place a node and its line of first children in one row, and return them."""
        run = [start]
        while run[-1].children:
            run.append(run[-1].children[0])
        fork = self.cells[start.parent] if start.parent else Cell(-1, -1, 0, start)
        first = fork.column + 1
        end = first + len(run)
        for _ in range(len(self.columns), end):
            self.columns.append([])
            self._free_rows.append(0)
        row = max(fork.row + 1, *self._free_rows[first:end])
        self._free_rows[first:end] = [row + 1] * len(run)
        if start.parent:  # the line down from the fork takes room too
            self._free_rows[fork.column] = max(self._free_rows[fork.column], row)
        move = fork.move
        for column, node in enumerate(run, first):
            move += color_moving(node) is not None
            self.cells[node] = Cell(row, column, move, node)
            self.columns[column].append(self.cells[node])
        return run
