import json
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import goishi as library
from goishi import InputError
from goishi.lab.pour.packing import bulk_of
from goishi.lab.pour.running import Pouring
from tests.support.mechanics import distance_to_surface

FEW = {"into": "box", "box_mm": "50x50"}


@pytest.fixture(scope="module")
def spheres():
    return library.pour(
        count=400,
        into="box",
        box_mm="150x150",
        width_mm=20,
        height_mm=19.9,
        friction=0,
        stone_friction=0,
        restitution=0.5,
        stone_restitution=0.6,
        patience_s=1,
    )


def test_frictionless_near_spheres_pack_as_random_spheres_do(spheres):
    assert spheres.spilled == 0
    assert spheres.packing_fraction == pytest.approx(0.64, abs=0.02)


def test_the_packing_fraction_is_the_share_of_random_points_that_fall_in_a_stone():
    pile = library.pour(count=110, into="box", box_mm=(70, 75), size=36, patience_s=1)
    bulk = bulk_of(pile.pour, pile.stones)
    (x, y), count = bulk.halves_mm, 20_000
    assert (x, y, bulk.low_mm) == pytest.approx((35 - 21.9, 37.5 - 21.9, 21.9))
    points = np.random.default_rng(5).uniform((-x, -y, bulk.low_mm), (x, y, bulk.high_mm), (count, 3))
    hits = 0
    for _, kind, (at, turn) in pile.stones:
        near = points[np.linalg.norm(points - at, axis=1) < 11] - at
        hits += (distance_to_surface(kind.shape, near @ Rotation.from_quat(turn).as_matrix()) < 0).sum()
    assert pile.packing_fraction == pytest.approx(hits / count, abs=0.012)


def test_the_command_reports_and_exports_the_library_s_pile(goishi):
    command = "pour --count 5 --into box --box 50X50 --seed 3 --json -o a.glb"
    printed = json.loads(goishi(*command.split()).out)
    pile = library.pour(count=5, seed=3, **FEW)
    assert printed == json.loads(json.dumps(pile.describe()))
    assert pile.settled
    assert pile.solver == "exact"
    assert pile.spilled == 0
    assert pile.packing_fraction is None
    assert 2 * 9.2 - 5 < pile.height_mm < 5 * 9.2
    assert sum("stone" in node for node in trimesh.load_scene("a.glb").graph.nodes_geometry) == 5
    assert library.pour(count=5, seed=4, **FEW).stones != pile.stones


def test_a_film_shows_the_same_pour_however_it_divides_the_time():
    pile = library.pour(count=4)
    pouring, highest_mm = Pouring(pile.pour), 0.0
    while pouring.busy:
        pouring.advance(1 / 7)
        highest_mm = max([highest_mm, *(pose.position_mm[2] for pose in pouring.lifted_bowls.values())])
    assert highest_mm > 100
    assert tuple(pouring.all_stones) == pile.stones
    on_the_floor = [stone for stone in pile.stones if stone.pose.position_mm[2] < 0]
    assert pile.settled
    assert pile.spilled == len(on_the_floor)
    assert len(on_the_floor) < 4


def test_what_a_bowl_cannot_hold_is_spilled():
    pile = library.pour(count=300, into="bowl", patience_s=1)
    bowl = pile.pour.bowl
    outside = [s for s in pile.stones if bowl.from_axis_mm(s.pose.position_mm) > bowl.radius_mm - 15]
    below = [s for s in outside if s.pose.position_mm[2] < bowl.base_mm[2] + 20]
    assert 0 < len(below) <= pile.spilled <= len(outside)
    assert pile.spilled < 300 - 181


def test_pybullet_pours_a_stream():
    pile = library.pour(count=2, solver="pybullet", patience_s=1)
    assert (pile.solver, pile.pour.describe()["source"], len(pile.stones)) == ("pybullet", "stream", 2)
    assert pile.height_mm < 23


@pytest.mark.parametrize(
    ("keywords", "complaint"),
    [
        ({"count": 5001}, "1 to 5000"),
        ({"box_mm": "110x110"}, "needs `into` box"),
        ({"into": "box", "box_mm": "110"}, "two sides"),
        ({"into": "box", "box_mm": "20x110"}, "each side"),
        ({"into": "box", "source": "bowl"}, "on the board"),
    ],
)
def test_an_impossible_pour_is_refused(keywords, complaint):
    with pytest.raises(InputError, match=complaint):
        library.pour(**keywords)


def test_a_sweep_of_pours_has_their_results_and_carries_on(tmp_path):
    def run(**others):
        return library.sweep(count=[2, 3], repeat=2, seed=7, jobs=1, folder=tmp_path, **FEW | others)

    sweep = run()
    assert (sweep["count"], sweep["seed"]) == ([2, 2, 3, 3], [7, 8, 7, 8])
    alone = library.pour(count=3, seed=8, **FEW)
    assert sweep[3]["pile_height_mm"] == pytest.approx(alone.height_mm, abs=1e-4)
    assert (sweep[3]["height_mm"], sweep[3]["box_x_mm"]) == (9.2, 50)
    assert "Height of the pile (mm)" in Path(tmp_path, "report.html").read_text("utf-8")

    table = (tmp_path / "trials.csv").read_bytes()
    (tmp_path / "trials.csv").unlink()
    (tmp_path / "trials.csv.partial").write_bytes(table[:-40])
    done = []
    run(progress=lambda count, total: done.append(count))
    assert (done, (tmp_path / "trials.csv").read_bytes()) == ([3, 4], table)
    with pytest.raises(InputError, match="different experiment"):
        run(box_mm="60x60")
    with pytest.raises(InputError, match="`count` is for pours, and `tilt_deg` for drops"):
        library.sweep(count=2, tilt_deg=5)
