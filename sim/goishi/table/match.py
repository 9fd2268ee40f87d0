"""A game between two players that are not people."""

from collections.abc import Callable

from goishi.go.notation import point_name
from goishi.players.player import RESIGN, Situation
from goishi.players.seats import Seats, proposed_dead
from goishi.table.book import Book
from goishi.table.style import Gesture

# Engines can repeat a triple ko for ever. A game of this many moves for each point has no result.
_LONGEST_GAME = 10


def play_match(book: Book, seats: Seats, after_move: Callable[[], object]) -> None:
    """From the book's cursor, until it has a result."""
    game = book.game
    while game.passes < 2:
        if game.moves >= _LONGEST_GAME * len(game.neighbours):
            book.end("Void")
            return
        choice = seats[game.to_play].choose(Situation.of(game))
        if choice == RESIGN:
            book.resign(game.to_play)
            return
        book.play(point_name(choice) if choice else "pass", book.gesture or Gesture.SET)
        book.catch_up()
        after_move()
    book.count(proposed_dead(seats, Situation.of(game)))
