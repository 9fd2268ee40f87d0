from dataclasses import replace

import numpy as np
import pytest

from goishi import Color, Equipment, Goban, InputError, Style, Table
from goishi.equipment.goban import Point
from goishi.hand.aim import Scatter
from goishi.hand.change import Spot
from goishi.hand.spacing import Disc, space_out
from goishi.players.bots import RandomBot
from goishi.records.bundled import bundled_game
from goishi.rules.go.steps import Move, Setup
from goishi_meshes import Biconvex
from tests.support.games import SHARED, assert_tidy, measure_rest


def test_the_aim_has_mattssons_distribution():
    scatter = Scatter(Goban(), Style(reach_bias=0), np.random.default_rng(0))
    offsets = np.array([scatter.aim(Spot("K10", 0, 0), 11)[:2] for _ in range(3000)]) / 22
    assert np.abs(offsets).max() == pytest.approx(0.12)
    assert np.percentile(np.abs(offsets), 68.27) == pytest.approx(0.07, rel=0.05)


def test_a_long_reach_lands_towards_the_centre():
    stone = Table(style=Style(scatter=0, reach_bias=0.1))
    stone.play("T19", "snap")
    assert stone.stones["T19"].pose.position_mm[:2] == pytest.approx((198 - 2.2, 213.3 - 2.2), abs=0.05)


def test_the_least_shift_in_a_row_of_three_is_symmetric():
    spots = [Spot(name, x, 0.0) for name, x in zip("abc", (-22.0, 0.0, 22.0), strict=True)]
    plan = space_out({spot: Disc(spot.x_mm, 0.0, 11.1) for spot in spots}, {spots[1]}, 22, spots[1])
    assert [plan[spot].x_mm for spot in spots] == pytest.approx([-22.8, 0, 22.8])


def test_diagonal_neighbours_are_kept_apart():
    a, b = Spot("a", 0.0, 0.0), Spot("b", 22.0, 23.7)
    plan = space_out({a: Disc(3.5, 3.5, 11.1), b: Disc(18.5, 20.2, 11.1)}, {a}, 22, a)
    assert np.hypot(*np.subtract(plan[a][:2], plan[b][:2])) >= 22.8 - 1e-6


def test_the_exact_style_shifts_only_stones_that_do_not_fit():
    table = Table(9, style="exact")
    for move in ("E5", "A1", "F5"):
        table.play(move)
    (e5, _, _), (f5, _, _) = (table.stones[name].pose.position_mm for name in ("E5", "F5"))
    assert (e5, f5) == pytest.approx((-0.4, 22.4), abs=0.1)
    assert table.stones["A1"].pose.position_mm[:2] == pytest.approx((-88, -94.8), abs=0.15)


def crowded_game():
    """Return a table after 90 random moves, in which stones are captured and played into tight gaps."""
    table = Table(9)
    bot = RandomBot(seed=1)
    for _ in range(90):
        table.play(table.move_for(bot.choose(table.situation())))
    assert sum(table.state.captures.values()) > 10
    return table


@pytest.mark.parametrize("game", ["bundled", "crowded", "ear-reddening.sgf"])
def test_a_whole_game_ends_tidy_and_still_scattered(game):
    if game == "bundled":
        table = Table.from_record(bundled_game())
    elif game == "crowded":
        table = crowded_game()
    elif (SHARED / game).exists():
        table = Table.from_record(SHARED / game)
    else:
        pytest.skip("the record is not here")
    table.jump(table.turns)
    rest = assert_tidy(table)
    assert rest.overlap_mm == 0
    assert rest.worst_tilt_deg <= 0.2
    assert rest.scatter_mm >= 0.5


def test_a_full_board_played_stone_by_stone_is_tidy():
    """Black fills all but one point, so every row is as tight as a row can be."""
    table, random = Table(), np.random.default_rng(0)
    for index in random.permutation(361)[:360]:
        table.play(Move(Color.BLACK, Point(*divmod(int(index), 19))))
    assert len(table.stones) == 360
    assert assert_tidy(table).scatter_mm >= 0.5


@pytest.mark.parametrize("size", [(19, 19), (25, 2), (2, 25)])
def test_a_full_board_of_black_set_up_at_once_is_tidy(size):
    table = Table("{}x{}".format(*size), style="casual")
    table.play(
        Setup({Point(column, row): Color.BLACK for column in range(size[0]) for row in range(size[1])})
    )
    assert len(table.stones) == size[0] * size[1]
    assert_tidy(table)
    assert measure_rest(table).scatter_mm >= 0.5


def test_stones_too_wide_for_their_board_are_refused():
    wide = replace(Equipment().black, shape=Biconvex(22.8, 9))
    with pytest.raises(
        InputError, match=r"22\.8 mm wide cannot fill a 19 × 19 board; the widest that can are 22\.4"
    ):
        Table(equipment=Equipment(black=wide))
    assert Table(9, equipment=Equipment(black=wide)).play("E5").tracks
