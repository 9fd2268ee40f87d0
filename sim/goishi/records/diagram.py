"""A position as text."""

from goishi.go.game import Game
from goishi.model.color import Color
from goishi.model.goban import COLUMN_LETTERS, Point

_MARKS = {Color.BLACK: "X", Color.WHITE: "O"}


def format_diagram(game: Game) -> str:
    goban = game.goban
    marks = dict.fromkeys(goban.star_points, "+") | {
        point: _MARKS[color] for point, color in game.stones.items()
    }
    letters = "   " + " ".join(COLUMN_LETTERS[: goban.columns])
    rows = []
    for row in reversed(range(goban.rows)):
        points = " ".join(marks.get(Point(column, row), ".") for column in range(goban.columns))
        rows.append(f"{row + 1:2} {points} {row + 1}")
    return "\n".join([letters, *rows, letters])
