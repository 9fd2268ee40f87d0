import json
import math
import pickle
import random
import sys
from pathlib import Path

import numpy as np
import pytest
import voronoi_go
from PIL import Image

from goishi import Color, Equipment, Goban, IllegalMoveError, Table
from goishi.clips.playback import Playback
from goishi.equipment.stones import StoneSpec
from goishi.game.voronoi_game import TakenBackError
from goishi.graphics.camera import named_view
from goishi.hand.style import Gesture
from goishi.players import voronoi_bots
from goishi.players.voronoi_bots import GreedyVoronoiBot, RandomVoronoiBot, VoronoiSituation
from goishi.rules.voronoi.config import VoronoiConfig
from goishi.rules.voronoi.game import VoronoiGame
from tests.support.mechanics import deepest_overlap_mm

SAVED = Path(__file__).with_name("saved_version_1.json")


def by_the_rules(path):
    """The package's own game from a saved one's spots, and its stones' places in millimetres."""
    saved = json.loads(Path(path).read_text())
    across = saved["stones_across"]
    game, radius = voronoi_go.Game(2 * across), saved["table"]["white"]["width_mm"] / 2 + 0.03
    for move in saved["moves"]:
        game.pass_turn() if move == "pass" else game.try_move(tuple(move["spot"]))
    return game, sorted((s.color.label, *((np.array(s.position) - across) * radius)) for s in game.stones())


def assert_where_the_rules_say(stones, path):
    _, expected = by_the_rules(path)
    assert len(stones) == len(expected)
    for color, *place in expected:
        assert min(math.dist(place, at[:2]) for found, at in stones if found == color) < 0.1


@pytest.mark.parametrize("shape", ["biconvex", "chinese"])
def test_after_any_careless_move_every_stone_lies_where_the_rules_have_it(shape, tmp_path):
    table = Table(
        5,
        rules="voronoi",
        equipment=Equipment(Goban(), *(StoneSpec(shape=shape, color=c).kind() for c in Color)),
    )
    draw, refused = random.Random(3), 0
    while table.turn < 14 and refused < 3:
        try:
            table.play((draw.uniform(-54, 54), draw.uniform(-54, 54)), draw.choice(list(Gesture)))
        except TakenBackError:
            refused += 1
        table.save(tmp_path / "game.json")
        stones = table.stones.values()
        assert_where_the_rules_say(
            [(s.kind.color, s.pose.position_mm) for s in stones], tmp_path / "game.json"
        )
        assert deepest_overlap_mm(stones) == 0
        assert max(stone.pose.tilt_deg for stone in stones) < 1
    assert table.turn >= 10
    assert len({stone.kind.shape.width_mm for stone in stones}) == 1
    assert (table.lid("black").total, table.lid("white").total) == by_the_rules(tmp_path / "game.json")[
        0
    ].captures


def test_where_the_stone_settles_chooses_the_move_and_what_it_hit_is_put_back():
    spots = []
    for seed in (0, 1):
        table = Table(7, rules="voronoi", seed=seed)
        table.play((0, 0))
        first = table.stones["1"].pose.position_mm
        clip = table.play((12, 0))  # on its shoulder
        knocked = np.concatenate([track.frames for track in clip.tracks if track.stone_id == 0])
        assert np.hypot(*(knocked[:, :2] - first[:2]).T).max() > 0.3
        assert math.dist(table.stones["1"].pose.position_mm, first) < 0.05
        spots.append(table.stones["2"].pose.position_mm)
        assert math.dist(spots[-1][:2], first[:2]) > 21.9
    assert math.dist(*spots) > 0.05


def test_a_self_capture_is_refused_and_the_stone_is_taken_back():
    table = Table(3, rules="voronoi")
    draw = random.Random(0)
    with pytest.raises(TakenBackError, match="self-capture") as refusal:
        for _ in range(40):  # Black alone fills the board, down to its last gap
            before, turn = table.stones, table.turn
            table.play((draw.uniform(-25, 25), draw.uniform(-25, 25)))
            table.play("pass")
    assert (table.stones, table.turn) == (before, turn)
    playback = Playback(before.values())
    playback.add(clip := refusal.value.clip_task())
    playback.advance(1.0)
    assert len(playback.stones) == len(before) + 1
    playback.advance(clip.duration_s)
    shown, kept = (
        {stone.id: stone.pose.position_mm for stone in stones}
        for stones in (playback.stones, before.values())
    )
    assert shown == {key: pytest.approx(place, abs=0.02) for key, place in kept.items()}


def test_two_passes_end_it_and_undo_resumes():
    table = Table(5, rules="voronoi", komi=0.5)
    for move in ((-20, 0), (40, 0), "pass", "pass"):
        table.play(move, "set")  # a dropped stone bounces away from its aim
    with pytest.raises(IllegalMoveError, match="ended"):
        table.play((0, 30))
    table.undo()
    table.play((0, 30))
    table.undo()
    # The border lies at x = 10 mm, on a board 109.8 mm wide that is worth 25 points.
    result = table.count()
    assert (result[:2], float(result[2:])) == ("B+", pytest.approx(25 * 20 / 109.8 - 0.5, abs=0.05))


def test_a_match_replays_exactly_through_every_command(goishi):
    result = json.loads(
        goishi("match", "--rules", "voronoi", "--board", 4, "--white", "random", "-o", "m.json", "--json").out
    )
    game, _ = by_the_rules("m.json")
    black, white = game.territory()
    lead = float(result["result"][2:]) * (1 if result["result"][0] == "B" else -1)
    assert game.status.has_ended()
    assert lead == pytest.approx((black - white) / 4 - 7.5, abs=0.011)
    stones = json.loads(goishi("settle", "m.json", "--rules", "voronoi", "--json").out)["stones"]
    assert_where_the_rules_say([(stone["color"], stone["position_mm"]) for stone in stones], "m.json")
    assert (
        goishi(
            "render", "m.json", "--moves", "2..2", "--resolution", "64x48", "--fps", 5, "-o", "m.gif"
        ).status
        == 0
    )
    assert goishi("settle", "m.json", "--move", 2, "-o", "m.glb").status == 0


def test_a_saved_game_has_the_same_poses_to_the_last_digit(tmp_path):
    table = Table(5, rules="voronoi", seed=4)
    for move, gesture in (((0, 0), "spin"), ((10, 5), "drop"), ("pass", None), ((-25, 3), "slam")):
        table.play(move, gesture)
    table.save(tmp_path / "game.json")
    again = Table.from_record(tmp_path / "game.json")
    again.jump(again.turns)
    assert again.layout == table.layout


def test_a_game_saved_in_version_1_opens(goishi):
    stones = json.loads(goishi("settle", SAVED, "--json").out)["stones"]
    assert [stone["point"] for stone in stones] == ["2", "1"]
    assert_where_the_rules_say([(stone["color"], stone["position_mm"]) for stone in stones], SAVED)


def test_territory_is_tinted_on_a_board_with_no_lines(goishi):
    goishi("render", SAVED, "--camera", "overhead", "--resolution", "400x400", "-o", "a.png")
    image = np.asarray(Image.open("a.png").convert("L"))[::-1].astype(float)
    camera = named_view("overhead", Table.from_record(SAVED).equipment, (400, 400))

    def patch(x, y):
        column, row = camera.project((x, y, 0), (400, 400)).astype(int)
        return image[row - 6 : row + 6, column - 6 : column + 6]

    black, white, black_edge = patch(44, 66), patch(-66, 66), patch(44, 93)
    assert black_edge.mean() + 12 < black.mean() < white.mean() - 40
    assert white.std() < 6


@pytest.mark.parametrize(("across", "seed"), [(2, 0), (5, 1), (7, 2)])
def test_the_bots_geometry_gives_the_gains_that_the_rules_give(across, seed):
    game, bot, draw = VoronoiGame(VoronoiConfig(across)), GreedyVoronoiBot(seed), random.Random(seed)
    while game.passes < 2 and game.moves < 50:
        spots, color = voronoi_bots._spots(game, draw, 10, 5), game.to_play
        gains = {gain.spot: gain for gain in voronoi_bots._gains(game, spots)}
        before = game.score().points[color]
        for spot in voronoi_bots._trying(game, spots):
            gained = game.score().points[color] - before  # each is rounded to 0.01
            assert gains.pop(spot).points == pytest.approx(gained, abs=0.0101)
        assert not any(gain.surely_legal for gain in gains.values())
        game.play(bot.choose(VoronoiSituation(game.game_config, tuple(game.spots), game.to_play)))
    assert sum(game.captures.values()) > 0


def test_a_bot_chooses_the_same_whatever_it_was_shown_before():
    bot, first, second = GreedyVoronoiBot(), (3.0, 3.0), (7.0, 6.0)
    for across, spots in [(5, (first,)), (5, (first, None)), (5, (second, first)), (5, ()), (6, (first,))]:
        situation = VoronoiSituation(VoronoiConfig(across), spots, list(Color)[len(spots) % 2])
        choice = GreedyVoronoiBot().choose(situation)
        assert bot.choose(situation) == pickle.loads(pickle.dumps(bot)).choose(situation) == choice


def test_shapes_beats_random():
    game_config, wins = VoronoiConfig(6, komi=0), 0
    for seed in range(6):
        game, strong = VoronoiGame(game_config), list(Color)[seed % 2]
        while game.passes < 2 and game.moves < 200:
            bot = (GreedyVoronoiBot if game.to_play is strong else RandomVoronoiBot)(seed)
            game.play(bot.choose(VoronoiSituation(game_config, tuple(game.spots), game.to_play)))
        wins += game.score().points[strong] > 18
    assert wins >= 5


@pytest.mark.parametrize(
    ("command", "change", "cause"),
    [
        ("match --rules voronoi --board 5x7 -o a.json", {}, "square"),
        ("match --rules voronoi --handicap 2 -o a.json", {}, "no handicap"),
        ("match --rules voronoi --white montecarlo -o a.json", {}, "human, random or shapes"),
        ("match --rules voronoi -o a.sgf", {}, "must end in .json"),
        ("gtp --rules voronoi", {}, "only Go on a grid"),
        ("show game.json", {}, "Voronoi Go"),
        ("settle game.json", {"version": 3}, "version 3"),
        ("settle game.json", {"stones_across": 10**9}, "2 to 25"),
        ("settle game.json", {"stones_across": 10**400}, "2 to 25"),
        ("settle game.json", {"moves": [{"aim": [1, 1]}]}, "damaged"),
        (
            "settle game.json",
            {"moves": [{"aim": [1, 1e9], "spot": [1, 1], "gesture": "drop"}]},
            "off the board",
        ),
        (
            "settle game.json",
            {"moves": [{"aim": [1, 1], "spot": [3, 3], "gesture": "drop"}] * 2},
            "move 2 of the record is impossible",
        ),
        ("settle game.json", {"moves": ["pass"] * 10_001}, "10000"),
    ],
)
def test_what_cannot_be_is_refused_in_one_line(goishi, command, change, cause):
    Path("game.json").write_text(json.dumps(json.loads(SAVED.read_text()) | change))
    run = goishi(*command.split())
    assert run.status == 2, run.err
    assert run.err.count("\n") == 1, run.err
    assert cause in run.err, run.err


def test_without_the_extra_the_command_says_how_to_install_it(goishi, monkeypatch):
    monkeypatch.setitem(sys.modules, "voronoi_go", None)
    run = goishi("match", "--rules", "voronoi", "-o", "a.json")
    assert run.status == 2
    assert "AGPL" in run.err
    assert "pip install voronoi-go" in run.err
    assert goishi("drop").status == 0
