"""A match between two bots or engines."""

from collections.abc import Callable

from goishi.game.table import Table
from goishi.game.voronoi_game import TakenBackError
from goishi.players.dead_stones import proposed_dead
from goishi.players.player import RESIGN, PlayersByColor
from goishi.rules.go.notation import point_name

# Engines can repeat a triple ko for ever. A game of this many moves for each point has no result.
_MOST_MOVES_PER_POINT = 10


def play_match(table: Table, players: PlayersByColor, after_move: Callable[[], object]) -> None:
    """Play from the table's current turn to a result, and call `after_move` after each move.

    In Voronoi Go, a player whose stone lands illegally passes instead. Raises EngineError if an engine fails;
    the table then holds the game so far.
    """
    goban = table.equipment.goban
    most_moves = _MOST_MOVES_PER_POINT * goban.columns * goban.rows
    while table.state.passes < 2:
        state = table.state
        if state.moves >= most_moves:
            table.end("Void")
            return
        choice = players[state.to_play].choose(table.situation())
        if choice == RESIGN:
            table.resign(state.to_play)
            return
        try:
            table.play(table.move_for(choice))
        except TakenBackError:
            table.play("pass")
        after_move()
    dead = proposed_dead(players.values(), table.situation())
    table.count(map(point_name, dead))
