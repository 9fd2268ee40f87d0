"""The kernels that work on tables, each run alone as plain Python on a small world."""

import numpy as np
import pytest

from goishi import sized_stone
from goishi.core.pose import GRAVITY_MM_S2, Motion, Pose
from goishi.equipment.scene import box_scene
from goishi.equipment.stones import Stone
from goishi.physics.exact import batches, broad_phase, forces, impacts, islands, motion, narrow_phase, sleep
from goishi.physics.exact import storage as tables
from goishi.physics.exact.contacts import COLOURS, Batch, Role, Touch
from goishi.physics.exact.paths import pull
from goishi.physics.exact.records import new_table
from goishi.physics.exact.settings import FINE, Settings
from goishi.physics.exact.state import Mode
from goishi.physics.exact.touching import add_contacts
from goishi.physics.exact.world import ExactWorld

KIND, DT = sized_stone(), 0.00025
WIDTH_MM = KIND.shape.width_mm

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered in scalar multiply")  # hashes wrap round


def simulation(places, speeds=()):
    """The tables of a world of stones in a wide box, all awake and paired, before any step."""
    world = ExactWorld((), box_scene((2000.0, 2000.0)))
    for number, place in enumerate(places):
        speed = speeds[number] if number < len(speeds) else 0.0
        world.add(Stone(number, KIND, Pose(tuple(place))), Motion((speed, 0.0, 0.0)))
    sim = world._sim
    for body in range(sim.state.clock[0].body_count):
        motion.copy_to_mover(sim.state, body)
    for stone in stones_of(sim):
        while not broad_phase.renew_pairs(*sim[1:4], sim.contacts.progress[0], stone, 2.0):
            sim = tables.with_full_buffers_grown(sim)
    sleep.list_awake(sim.state, sim.contacts, sim.model.first_stone)
    return sim


def stones_of(sim):
    return range(sim.model.first_stone, sim.state.clock[0].body_count)


def row(count, gap_mm=0.0, y_mm=0.0, z_mm=4.6):
    return [(number * (WIDTH_MM + gap_mm), y_mm, z_mm) for number in range(count)]


def measured(sim):
    narrow_phase.begin_listing(sim.contacts)
    for stone in stones_of(sim):
        narrow_phase.list_near_pairs(*sim[2:5], sim.model.first_stone, stone, 5.0)
    narrow_phase.measure_near_pairs(*sim[1:5], 1e-6)
    return sim


def prepared(sim):
    for stone in stones_of(sim):
        islands.join(sim.model, sim.state, sim.contacts, stone)
    add_contacts(FINE, *measured(sim)[1:6])
    assert batches.fill_batches(sim.contacts, sim.model.first_stone)
    batches.prepare_batches(sim.model, sim.state, sim.neighbours.points, sim.contacts, DT, 0.0, 30.0)
    return sim


def velocities(sim):
    return sim.state.movers["velocity"][stones_of(sim)]


def neighbours_of(sim, stone):
    return sim.neighbours.links[stone, : sim.neighbours.nodes[stone].link_count, 0].tolist()


def test_the_broad_phase_pairs_just_the_near_stones_in_order_and_forgets_one_that_leaves():
    places = np.random.default_rng(0).uniform((-40, -40, 30), (40, 40, 70), (70, 3))
    sim = simulation(places)
    first = sim.model.first_stone
    assert sim.counters[0].buffers_grown > 1
    broad_phase.withdraw(sim.neighbours, first)
    near = np.linalg.norm(places[:, None] - places, axis=2) < 2 * sim.model.constants[first].radius_mm + 4
    near[0] = near[:, 0] = near[np.diag_indices(70)] = False
    for number in range(70):
        assert neighbours_of(sim, first + number) == (first + np.flatnonzero(near[number])).tolist()


def test_the_narrow_phase_measures_each_near_pair_once():
    sim = measured(simulation(row(6, gap_mm=0.3, z_mm=4.8)))
    listed = [
        narrow_phase.near_pair(sim.contacts, n) for n in range(narrow_phase.near_pair_count(sim.contacts))
    ]
    assert sim.neighbours.pairs["gap_mm"][listed] == pytest.approx([0.3] * 5 + [0.2] * 6, abs=1e-4)


def test_a_contact_wakes_the_stone_that_it_reaches_unless_that_is_buried():
    for depth, mode in ((0, Mode.AWAKE), (FINE.wake_depth, Mode.ASLEEP)):
        sim = simulation(row(2, z_mm=50))
        member, other = stones_of(sim)
        sim.state.activity[member].depth = depth
        sim.state.activity[other].mode = Mode.ASLEEP
        islands.join(sim.model, sim.state, sim.contacts, member)
        add_contacts(FINE, *measured(sim)[1:6])
        assert sim.contacts.progress[0].contact_count == 1
        assert sim.state.activity[other].mode == mode
        assert (sim.state.movers[other].inverse_mass > 0) == (mode == Mode.AWAKE)


def test_no_batch_has_a_stone_twice_even_one_with_more_contacts_than_there_are_colours():
    random = np.random.default_rng(0)
    pairs = [*(sorted(random.choice(100, 2, replace=False) + 1) for _ in range(300))]
    pairs = [(a, b) for a, b in pairs if b >= 4] + [(5, other) for other in range(6, 16 + COLOURS)]
    contacts = tables.new_simulation(Settings(), 4, 128).contacts._replace(
        touches=new_table(Touch, len(pairs))
    )
    contacts.touches["first"], contacts.touches["second"] = np.transpose(pairs)
    contacts.touches["point"] = np.arange(len(pairs)) + 1
    contacts.progress[0].contact_count = len(pairs)
    assert not batches.fill_batches(contacts, 4)
    contacts = contacts._replace(batches=new_table(Batch, contacts.progress[0].batch_count))
    assert batches.fill_batches(contacts, 4)
    assert sorted(contacts.batches["point"][contacts.batches["point"] > 0]) == list(range(1, len(pairs) + 1))
    for batch in contacts.batches:
        stones = [body for body in (*batch.first, *batch.second) if body >= 4]
        assert len(set(stones)) == len(stones)


def test_the_iterations_make_a_stack_bear_its_weight_and_the_next_step_starts_from_that():
    sim = prepared(simulation([(0, 0, 4.6 + 9.2 * level) for level in range(3)]))
    movers, progress = sim.state.movers, sim.contacts.progress[0]
    movers["velocity"][stones_of(sim), 2] = -GRAVITY_MM_S2 * DT
    for _ in range(40):
        forces.iterate_contacts(movers, sim.contacts.batches, progress.batch_count)
    forces.keep_forces(sim.settings, movers, sim.neighbours.points, sim.contacts, DT)
    borne = np.sort(sim.neighbours.points["normal_force"])[-3:] / (KIND.mass_g * GRAVITY_MM_S2)
    assert borne == pytest.approx([1, 2, 3], abs=0.01)

    movers["velocity"][stones_of(sim), 2] = -GRAVITY_MM_S2 * DT
    batches.prepare_batches(sim.model, sim.state, sim.neighbours.points, sim.contacts, DT, 0.0, 30.0)
    forces.apply_last_forces(movers, sim.contacts)
    assert velocities(sim) == pytest.approx(0, abs=0.02)


def test_an_overlap_is_undone_by_moving_the_stones_and_gives_them_no_speed():
    sim = prepared(simulation(row(2, gap_mm=-0.021, z_mm=50)))
    forces.keep_forces(sim.settings, sim.state.movers, sim.neighbours.points, sim.contacts, DT)
    motion.integrate(sim.model, sim.state, sim.contacts, DT)
    shifts_mm = sim.state.places["position"][stones_of(sim), 0] - (0, WIDTH_MM - 0.021)
    assert shifts_mm == pytest.approx([-0.0025, 0.0025], abs=1e-5)
    assert not velocities(sim).any()


def test_each_pass_hands_a_blow_on_to_the_next_stone():
    sim = prepared(simulation(row(4, z_mm=50), speeds=[1000.0]))
    restitution = sim.model.laws[-1].restitution
    passed_on = (1 + restitution) / 2 * ((1 + restitution**0.5) / 2) ** 2
    assert impacts.resolve_impacts(sim.model, sim.state.movers, sim.contacts, 3, 6) == 3
    assert velocities(sim)[3, 0] == pytest.approx(1000 * passed_on, rel=1e-4)
    forces.sum_velocities_in_float64(sim.model, sim.state, sim.contacts)
    assert sim.state.bodies["velocity"][stones_of(sim)] == pytest.approx(velocities(sim), abs=1e-3)
    assert sim.state.bodies["velocity"][stones_of(sim), 0].sum() == pytest.approx(1000, rel=1e-14)


def test_an_island_holds_the_stones_within_reach_and_its_step_follows_its_own_speed():
    sim = simulation(
        [*row(3, gap_mm=0.01), *row(2, gap_mm=1, y_mm=100), *row(2, gap_mm=1, y_mm=200)], [0] * 3 + [500]
    )
    islands.start_islands(*sim[:5], 0.004)
    narrow_phase.measure_near_pairs(*sim[1:5], 1e-6)
    assert islands.finish_islands(*sim[:5], 0.004) == 4
    found = [islands.island_of(sim.contacts.roles, stone) - sim.model.first_stone for stone in stones_of(sim)]
    assert found == [0, 0, 0, 3, 3, 5, 6]
    assert (sim.contacts.roles["schedule"][stones_of(sim)] // 2).tolist() == [16, 16, 16, 48, 48, 16, 16]
    assert islands.gather_next_islands(sim.model, sim.state, sim.contacts)
    assert sim.contacts.progress[0].member_count == 2


@pytest.mark.parametrize("size", [1, 20, 21, 60, 500])
def test_no_island_takes_a_longer_stride_than_its_accuracy_allows(size):
    island, settings = new_table(Role, 1)[0], Settings()
    island.island_size = size
    for speed_mm_s in (0, 90, 1300, 10_000):
        island.island_speed_mm_s = island.island_closing_mm_s = speed_mm_s
        steps, is_fine = divmod(islands.schedule_for(settings, island, 0.004), 2)
        accuracy = settings.fine if is_fine else settings.coarse
        assert is_fine == (size <= 20)
        assert 0.004 / steps <= min(accuracy.longest_step_s, accuracy.longest_stride_mm / (speed_mm_s + 1e-9))


def test_stones_sleep_once_all_that_touch_are_at_rest_or_when_they_lie_buried():
    sim = measured(simulation([*row(18), *row(2, y_mm=100), *row(2, y_mm=200)], [50.0, *[1.0] * 18]))
    sim.state.activity["slow_s"] = 1.0
    assert sleep.put_to_sleep(sim.settings, *sim[2:5], 0.004)
    asleep = np.flatnonzero(sim.state.activity["mode"][stones_of(sim)] == Mode.ASLEEP)
    assert asleep.tolist() == [15, 16, 17, 20, 21]


def test_the_grip_pulls_with_at_most_five_times_the_weight_however_often_it_is_iterated():
    sim = simulation(row(1))
    (stone,) = stones_of(sim)
    state = sim.state._replace(paths=np.array([[500.0, 0.001, 4.6, 0, 0, 0, 1]]))
    state.activity[stone].path_length = 1
    motion.set_loose(sim.model, state, stone)
    for _ in range(3):
        pull(sim.model, state, sim.contacts.roles[stone], stone, 0.0, DT)
    assert velocities(sim)[0] == pytest.approx((5 * GRAVITY_MM_S2 * DT, 0.001 / 0.008, 0), abs=1e-4)
