"""The contacts, the forces and the order of a pile, and the ways of pouring it."""

import math
from contextlib import closing

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import goishi as library
from goishi import InputError, Pose, Pour, Stone, sized_stone
from goishi.clips.clip import FRAME_S
from goishi.core.pose import GRAVITY_MM_S2
from goishi.lab.pour.packing import Bulk, bulk_of, density_by_height
from goishi.lab.pour.plot import pile_figure
from goishi.lab.pour.running import Pouring
from goishi.lab.pour.structure import nematic_order
from goishi.video.piles import pile_moments
from goishi.video.spec import Framing, Output
from goishi_meshes import mass_properties
from tests.support.mechanics import deepest_overlap_mm, distance_to_surface
from tests.support.statics import FORCE, NORMAL, PLACE, friction_used, imbalances, read_contacts, weight_n

BOX = {"count": 170, "into": "box", "box_mm": (80, 80)}


@pytest.fixture(scope="module")
def pile():
    return library.pour(**BOX)


@pytest.fixture(scope="module")
def table(pile, tmp_path_factory):
    path = tmp_path_factory.mktemp("pile") / "contacts.csv"
    pile.contacts.write_csv(path)
    return read_contacts(path)


@pytest.mark.parametrize(
    ("keywords", "solids"),
    [
        (BOX, {"floor", "wall"}),
        ({"count": 50, "into": "bowl", "shape": "chinese", "taps": 1}, {"bowl"}),
        ({"count": 20, "fall_mm": 0}, {"board"}),
    ],
    ids=["box", "bowl", "board"],
)
def test_each_stone_s_forces_balance_its_weight_within_their_friction_cones(tmp_path, keywords, solids):
    pile = library.pour(**keywords, contacts=tmp_path / "contacts.csv")
    table = read_contacts(tmp_path / "contacts.csv")
    forces, moments = imbalances(table, pile.stones)
    assert pile.settled
    assert np.quantile(forces, 0.95) < 0.05
    assert np.quantile(moments, 0.95) < 0.05

    on_solid = ~table["other"].str.isdecimal()
    material = pile.pour.kind.material
    assert set(table["other"][on_solid]) - {"floor"} == solids - {"floor"}
    assert (
        friction_used(table) / np.where(on_solid, material.friction, material.stone_friction)
    ).max() < 1.0001
    borne_n = table[on_solid][FORCE].sum() / (len(pile.stones) * weight_n(pile.pour.kind))
    assert borne_n.tolist() == pytest.approx([0, 0, 1], abs=0.005)


def test_each_contact_lies_on_both_its_stones_with_its_normal_towards_the_first(pile, table):
    def distances_mm(stones, points):
        positions, quaternions = zip(*(pile.stones[int(index)].pose for index in stones), strict=True)
        own = Rotation.from_quat(quaternions).inv().apply(points.to_numpy() - positions)
        return distance_to_surface(pile.pour.kind.shape, own)

    pairs = table[table["other"].str.isdecimal()]
    ahead = pairs[PLACE] + 0.1 * pairs[NORMAL].to_numpy()
    assert abs(distances_mm(table["stone"], table[PLACE])).max() < 0.01
    assert abs(distances_mm(pairs["other"], pairs[PLACE])).max() < 0.01
    assert distances_mm(pairs["other"], ahead) == pytest.approx(0.1, abs=0.01)
    assert distances_mm(pairs["stone"], ahead).max() < -0.08


def test_contacts_per_stone_and_the_order_are_those_of_the_bulk(pile, table):
    bulk = bulk_of(pile.pour, pile.stones)
    centres = np.array([stone.pose.position_mm for stone in pile.stones])
    is_inner = (abs(centres[:, :2]) < 40 - 21.9).all(axis=1)
    (inner,) = np.nonzero(is_inner & (centres[:, 2] > 21.9) & (centres[:, 2] < bulk.high_mm))
    ends = table["stone"].isin(inner).sum() + table["other"].isin(inner.astype(str)).sum()
    assert pile.contacts_per_stone == pytest.approx(ends / len(inner))
    # Counting constraints, a pile needs 4 contacts a stone with endless friction, and 10 with none.
    assert 4 < pile.contacts_per_stone < 10

    axes = np.array([pile.stones[index].pose.axis for index in inner])
    directors = Rotation.random(20_000, 0).apply((0, 0, 1))
    assert pile.order == pytest.approx((1.5 * (directors @ axes.T) ** 2 - 0.5).mean(axis=1).max(), abs=0.002)


def test_the_order_is_1_for_parallel_axes_either_way_up_and_0_for_random_ones():
    def order(turns):
        kind = sized_stone()
        return nematic_order([Stone(0, kind, Pose((0, 0, 0), tuple(each))) for each in turns.as_quat()])

    assert order(Rotation.from_euler("x", [[30], [210], [30]], degrees=True)) == pytest.approx(1)
    assert order(Rotation.random(4000, 1)) < 0.03


def test_the_layers_of_a_whole_box_hold_every_stone_s_volume(pile):
    box = Bulk((0.0, 0.0), (40, 40), 0.0, pile.height_mm, round=False)
    volume_mm3 = density_by_height(pile.stones, box, 30).mean() * 80 * 80 * pile.height_mm
    assert volume_mm3 == pytest.approx(170 * mass_properties(pile.pour.kind.shape).volume_mm3, rel=1e-3)


def test_the_plot_has_chains_a_density_and_a_distribution_whose_area_and_mean_are_1(pile):
    chains, density, forces, _ = pile_figure(pile).axes
    assert len(chains.collections[1].get_segments()) > 100
    assert np.median(density.lines[0].get_xdata()) == pytest.approx(pile.packing_fraction, abs=0.04)
    shares, densities = forces.lines[0].get_xydata().T
    assert 0.25 * densities.sum() == pytest.approx(1)
    assert 0.25 * densities @ shares == pytest.approx(1, abs=0.02)


def test_the_command_writes_the_contacts_and_the_plot_of_even_one_stone(goishi, tmp_path):
    command = "pour --count 1 --into bowl --fall 0 --contacts a.csv --plot a.svg"
    for _ in range(2):  # the second run replaces both
        assert goishi(*command.split()).status == 0
    assert read_contacts("a.csv")["other"].unique().tolist() == ["bowl"]
    (tmp_path / "mine.csv").write_text("name,score\nAda,3\n")
    assert "would be lost" in goishi("pour", "--contacts", tmp_path / "mine.csv").err


@pytest.mark.parametrize(("rate", "fall_mm"), [(40, 5), (300, 120)])
def test_a_stream_has_its_rate_and_falls_from_its_height_above_the_pile(rate, fall_mm):
    pour = Pour(count=70, into="box", box_mm=(75, 75), rate=rate, fall_mm=fall_mm)
    falls_mm = []
    with closing(Pouring(pour)) as pouring:
        world = pouring.world
        while len(world.stones) < pour.count:
            before = len(world.stones)
            pouring.advance(FRAME_S)
            assert len(world.stones) == pytest.approx(min(rate * world.time_s, pour.count), abs=1)
            for stone, motion, _, _ in map(world.state, range(before, len(world.stones))):
                lowest_mm = stone.pose.position_mm[2] - stone.reach_mm(upwards=False)
                fallen_mm = motion.velocity_mm_s[2] ** 2 / (2 * GRAVITY_MM_S2)
                falls_mm.append(lowest_mm + fallen_mm - top_of_slow_stones_mm(world))
        assert deepest_overlap_mm(pouring.all_stones) < 0.3
    assert falls_mm[0] == pytest.approx(fall_mm, abs=0.01)
    # The pile's top is rough, so a fall is only good to about half a stone's thickness.
    assert np.median(falls_mm[-30:]) == pytest.approx(fall_mm, abs=5)


def top_of_slow_stones_mm(world):
    slow = [stone for stone, motion, _, _ in map(world.state, world.stones) if math.hypot(*motion[0]) < 30]
    return max((stone.pose.position_mm[2] + stone.reach_mm(upwards=True) for stone in slow), default=0.0)


def test_a_tap_throws_a_stone_as_high_as_the_floor_s_motion_says():
    strength = 4
    # The floor rises by h(10s³ − 15s⁴ + 6s⁵) in 24 ms, and the stone leaves it once that slows faster than g.
    share = np.linspace(0, 1, 10_001)
    floor_mm = np.polyval([6, -15, 10, 0, 0, 0], share)
    floor_mm *= strength * GRAVITY_MM_S2 / (10 / math.sqrt(3) / 0.024**2)
    speed_mm_s = np.gradient(floor_mm, 0.024 * share)
    expected_mm = (floor_mm + speed_mm_s**2 / (2 * GRAVITY_MM_S2)).max()

    pour = Pour(count=1, into="box", fall_mm=0, taps=2, tap_strength=strength)
    heights_mm = []
    tap_count = 0
    with closing(Pouring(pour)) as pouring:
        was_at_rest = False
        while pouring.busy:
            pouring.advance(FRAME_S)
            stone, _, _, rest_since_s = pouring.world.state(0)
            tap_count += was_at_rest and rest_since_s is None
            was_at_rest = rest_since_s is not None
            heights_mm += [stone.pose.position_mm[2] - pour.kind.shape.rest_height_mm] * bool(tap_count)
    assert tap_count == 2
    assert max(heights_mm) == pytest.approx(expected_mm, rel=0.08)
    assert heights_mm[-1] == pytest.approx(0, abs=0.01)


def test_a_film_shows_the_box_rise_under_its_stone(tmp_path):
    pile = library.pour(count=1, into="box", fall_mm=0, taps=1)
    moments = pile_moments(pile, Framing(), Output(tmp_path / "tap.mp4", fps=125, draft=True))
    highest = max(
        (moment.snapshot for moment in moments), key=lambda seen: seen.props[-1].solid.pose.position_mm[2]
    )
    floor = highest.props[0]
    top_mm = floor.solid.pose.position_mm[2] + floor.box.half_sides_mm[2]
    assert top_mm == pytest.approx(2.9, abs=0.2)
    assert highest.stones[0].pose.position_mm[2] > top_mm + 0.9 * pile.pour.kind.shape.rest_height_mm


def test_the_command_says_why_a_small_pile_has_no_packing_fraction(goishi):
    assert "too small" in goishi("pour", "--count", 3, "--into", "box").err
    assert goishi("pour", "--count", 3, "--source", "stream").err == ""


def test_tapping_settles_a_loose_pile_in_a_sweep_that_has_the_new_columns():
    sweep = library.sweep(**BOX, rate=600, taps=[0, 4], repeat=3, measure="contacts_per_stone,order", jobs=1)
    poured, tapped = np.reshape(sweep["packing_fraction"], (2, 3)).mean(axis=1)
    assert all(sweep["settled"])
    assert tapped > poured + 0.01
    assert sweep["taps"] == [0, 0, 0, 4, 4, 4]
    assert set(sweep["rate"]) == {600}
    assert min(sweep["fall_mm"]) > 40
    assert sweep.answer.summary.measures == ["contacts_per_stone", "order"]


@pytest.mark.parametrize(
    ("keywords", "complaint"),
    [
        ({"taps": 1}, "`taps` needs `into` box or bowl"),
        ({"taps": 1, "into": "box", "solver": "pybullet"}, "needs the exact solver"),
        ({"tap_strength": 2, "into": "box"}, "`tap_strength` does not apply"),
        ({"rate": 9, "source": "bowl"}, "`rate` does not apply"),
        ({"rate": 300, "fall_mm": 0, "into": "box"}, "at most 228"),
        ({"rate": 9000, "fall_mm": 0}, "wider than the board"),
        ({"contacts": "a.csv", "solver": "pybullet"}, "`contacts` does not apply"),
    ],
)
def test_a_way_of_pouring_that_cannot_be_is_refused(keywords, complaint):
    with pytest.raises(InputError, match=complaint):
        library.pour(**keywords)
