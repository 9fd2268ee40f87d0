"""A game from a stack of boards, as learning programs keep them."""

import numpy as np
from numpy.typing import ArrayLike

from goishi.core.color import Color
from goishi.equipment.goban import Goban, Point
from goishi.errors import InputError, blaming
from goishi.records.nodes import new_root, write_step
from goishi.records.record import MAX_STEPS, Record
from goishi.records.tree import Node
from goishi.rules.go.config import GameConfig
from goishi.rules.go.game import Game
from goishi.rules.go.steps import Move, Setup, Step


def record_from_boards(boards: ArrayLike) -> Record:
    """Return the Record of a game that is given as one board for each position.

    `boards` is (positions, rows from the top, columns), with 0 for empty, 1 for black, and −1 or 2 for white.
    Raises InputError for any other shape or value.

    A position that follows from the one before by a move becomes that move, and one that is the same a pass.
    The first, unless it is empty or a single stone, and any other change become set-ups.
    """
    with blaming("the boards are not one array", ValueError):
        stack = np.asarray(boards)
    if stack.ndim != 3 or len(stack) > MAX_STEPS:
        raise InputError(
            f"the boards must be (up to {MAX_STEPS:,} positions, rows, columns), not {stack.shape}"
        )
    goban = Goban(stack.shape[2], stack.shape[1])
    if stack.dtype.kind not in "iuf" or not (
        np.isin(stack, (0, 1, -1)).all() or np.isin(stack, (0, 1, 2)).all()
    ):
        raise InputError("the boards must hold 0 for empty, 1 for black, and either -1 or 2 for white")
    game, warnings = Game(GameConfig(goban)), []
    node = root = new_root(goban)
    for index, board in enumerate(stack):
        stones = {
            Point(column, goban.rows - 1 - row): Color.BLACK if board[row, column] == 1 else Color.WHITE
            for row, column in np.argwhere(board).tolist()
        }
        if not (index or stones):
            continue
        step = _step_to(game, stones)
        if isinstance(step, Setup) and index:
            warnings.append(f"position {index} does not follow from the one before by a move, and is set up")
        node = write_step(root if isinstance(step, Setup) and not index else Node(node), step, goban)
    return Record.from_collection([root], 0, warnings)


def _step_to(game: Game, stones: dict[Point, Color]) -> Step:
    """Play the move or set-up that brings the game to these stones, and return it."""
    changes = {
        point: stones.get(point)
        for point in sorted(stones | game.stones)
        if stones.get(point) != game.stones.get(point)
    }
    added = [Move(color, point) for point, color in changes.items() if color]
    if len(added) == 1 or not changes:
        move = added[0] if added else Move(game.to_play, None)
        game.replay(move)
        if game.stones == stones:
            return move
        game.undo()
    game.replay(Setup(changes))
    return Setup(changes)
