"""A solid that is added to `Equipment.solids` is simulated, drawn, exported and heard."""

import math
from functools import cached_property

import numpy as np
import pytest
import trimesh

from goishi import Color, Equipment, Goban, Sandbox, export, sized_stone
from goishi.audio.force_pulses import force_pulses_of
from goishi.clips.clip import Impact
from goishi.core.pose import Motion, Pose, orientation
from goishi.equipment.geometry import Ellipse, Hollow, RoundedBox, Segment, Stroke, Turned
from goishi.equipment.scene import Solid
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import BOARD_WOOD, DISH_WOOD, Struck
from goishi.exporting.bodies import table_model
from goishi.graphics.camera import named_view
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.studio import Studio
from goishi.physics.solvers import SOLVERS, new_world
from goishi.physics.tipping import Tipping
from tests.support.gltf import Glb, from_gltf

KIND = sized_stone()
PLAIN = Equipment(Goban(9, 9))
# The wall stands on the board, turned to run along y. Its faces are at x = 45 and 55.
WALL = Solid(
    "wall",
    RoundedBox((60.0, 5.0, 20.0), 2.0),
    Pose((50.0, 0.0, 20.0), orientation(0, 0, math.pi / 2)),
    BOARD_WOOD,
)
# The rod lies along y, and the cup is tilted.
ROD = Solid(
    "rod",
    Turned((Stroke(Segment((0.0, -40.0), (0.0, 40.0)), 6.0),)),
    Pose((-50.0, 0.0, 6.0), orientation(math.pi / 2, 0)),
    BOARD_WOOD,
)
CUP = Solid(
    "cup",
    Hollow(Ellipse((5.0, 24.0), (24.0, 24.0), 0.0, 1.5), Ellipse((5.0, 24.0), (20.0, 20.0), 0.0, 1.5), 2.0),
    Pose((0.0, 70.0, 3.0), orientation(0.4, math.pi)),
    DISH_WOOD,
)
ADDED = WALL, ROD, CUP


class Cluttered(Equipment):
    @cached_property
    def solids(self):
        return (*Equipment(self.goban).solids, *ADDED)


TABLE = Cluttered(PLAIN.goban)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("solid", "side", "face_mm"), [(WALL, 1, 45), (ROD, -1, 44)], ids=["wall", "rod"])
def test_it_stops_a_stone_and_is_heard(solver, solid, side, face_mm):
    with new_world(solver, scene=TABLE.scene()) as world:
        world.add(Stone(0, KIND, KIND.lying_at(25.0 * side, 0.0)), Motion((800.0 * side, 0.0, 0.0)))
        clip = world.advance(0.1)
    furthest_mm = (side * clip.tracks[0].frames[:, 0]).max()
    assert furthest_mm == pytest.approx(face_mm - KIND.shape.width_mm / 2, abs=1.5)

    hardest = max(clip.impacts, key=lambda impact: impact.impulse_g_mm_s)
    assert hardest.struck is Struck.BOARD
    (pulse,) = force_pulses_of(hardest._replace(place_mm=(face_mm * side - 3 * side, 0, 9)), TABLE)
    (on_board,) = force_pulses_of(hardest._replace(place_mm=(0, -50, 4.6)), TABLE)
    assert pulse.modes is not on_board.modes


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_tilted_cup_catches_a_stone(solver):
    with new_world(solver, scene=TABLE.scene()) as world:
        world.add(Stone(0, KIND, Pose((0.0, 64.0, 20.0))))
        world.advance(0.5)
        assert CUP.geometry.holds(CUP.in_own_frame(world.stones[0].pose.position_mm))


def test_a_wall_rings_first_near_the_note_of_a_free_bar():
    impact = Impact(0.0, 0, Struck.BOARD, 1000.0, True, (42.0, 0.0, 25.0), KIND)
    (pulse,) = force_pulses_of(impact, TABLE)
    # It is 120 mm long across its grain, where kaya has 0.6 GPa, and 10 mm thick.
    bar_hz = 1.028 * 0.010 / 0.120**2 * math.sqrt(0.6e9 / 530)
    assert pulse.modes.frequencies_hz[0] == pytest.approx(bar_hz, rel=0.1)


def test_it_is_drawn_where_it_stands_with_its_shadow_and_nowhere_else():
    size = (300, 300)
    camera = named_view("overhead", PLAIN, size)
    frames = []
    for equipment in (PLAIN, TABLE):
        with Studio(equipment) as studio:
            frames.append(np.asarray(studio.frame(Snapshot(), camera, size), int)[::-1])
    changed = (frames[0] != frames[1]).any(axis=2)

    def share_changed(place_mm):
        x, y = camera.project(np.array(place_mm, float), size).astype(int)
        return changed[y - 2 : y + 3, x - 2 : x + 3].mean()

    for top_mm in [(50, -50, 40), (50, 50, 40), (-50, -35, 12), (-50, 35, 12), (0, 66, 10)]:
        assert share_changed(top_mm) > 0.8
    x, y = camera.project(np.array([68.0, -12.0, 0.0]), size).astype(int)  # away from the window
    assert frames[1][y, x, 0] < 0.8 * frames[0][y, x, 0]
    for bare_mm in [(0, -10, 0), (-90, 85, 0), (-95, -70, 0), (0, -70, 0)]:
        assert share_changed(bare_mm) == 0


@pytest.mark.parametrize("tolerance_mm", [None, 0.1])
@pytest.mark.parametrize("solid", ADDED, ids=lambda solid: solid.name)
def test_its_model_is_closed_and_lies_on_its_surface(solid, tolerance_mm):
    placed = next(each for each in table_model(TABLE, tolerance_mm) if each.name == solid.name)
    mesh = trimesh.Trimesh(placed.body.mesh.vertices, placed.body.mesh.faces)
    assert mesh.is_volume
    assert (placed.position_mm, placed.quaternion) == solid.pose
    # A vessel's lip is drawn lower than the solvers round it.
    assert np.abs(solid.geometry.distances_mm(mesh.vertices)).max() < (0.9 if solid is CUP else 0.01)


def test_it_is_in_an_exported_scene(tmp_path):
    with Sandbox(TABLE, solver="pybullet") as box:
        export(box, tmp_path / "table.glb", textures=False)
    node = Glb(tmp_path / "table.glb").nodes["wall"]
    assert from_gltf(node["translation"]) == pytest.approx((50, 0, 20), abs=1e-3)


def test_a_bowl_is_carried_over_it_to_be_tipped():
    with new_world("exact", scene=TABLE.scene(open_bowls=True)) as world:
        bowl = TABLE.bowls[Color.BLACK]
        tipping = Tipping(world, TABLE.solids, bowl, (-40.0, 0.0))
        rho, z = bowl.outer_mm.T
        outside = [
            Pose((r * math.cos(a), r * math.sin(a), h))
            for r, h in zip(rho[::4], z[::4], strict=True)
            for a in range(6)
        ]
        least_mm = math.inf
        for frame, _ in enumerate(tipping.frames()):
            if frame % 20 == 0:
                points = np.array([tipping.pose.carrying(each).position_mm for each in outside])
                least_mm = min(least_mm, WALL.distances_mm(points).min())
    assert 10 < least_mm < 40
