"""Glass walls, cloth and a hand: where they stand, and how they show."""

import numpy as np
import pytest

import goishi
from goishi import Equipment, Goban
from goishi.appearance.props import Prop, Substance, coverings, glass_walls
from goishi.core.pose import Pose
from goishi.equipment.geometry import RoundedBox
from goishi.equipment.scene import Solid, box_scene
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import BOARD_WOOD
from goishi.graphics.camera import Camera
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.studio import Studio
from goishi.video.lineup import Row

EQUIPMENT = Equipment(Goban(9, 9))
SIZE = (200, 200)
OVERHEAD = Camera((0.0, 0.0, 0.0), 500, 90)


@pytest.fixture(scope="module")
def seen():
    """The colour at a point of the world."""
    with Studio(EQUIPMENT) as studio:

        def colour(snapshot, camera, point_mm):
            column, row = camera.project(point_mm, SIZE).astype(int)
            return np.asarray(studio.frame(snapshot, camera, SIZE))[::-1][row, column].astype(int)

        yield colour


def test_the_panes_line_the_walls_that_the_stones_meet():
    _, *walls = box_scene((60.0, 140.0)).solids
    panes = glass_walls((60.0, 140.0), 50.0)
    on_walls_mm = [(29, -70, 49), (-30, 69, 49), (-29, 70, 1), (30, -69, 1)]
    for wall, pane, point_mm in zip(walls, panes, on_walls_mm, strict=True):
        points_mm = np.array([point_mm, (*point_mm[:2], 52)], float)
        assert wall.distances_mm(points_mm) == pytest.approx([0, 0], abs=1e-9)
        assert pane.solid.distances_mm(points_mm) == pytest.approx([0, 2.1], abs=0.11)


@pytest.mark.parametrize("direction_deg", [0, 40, 90])
def test_each_drop_of_a_row_stands_on_its_own_surface(direction_deg):
    drops = [goishi.Drop(surface=name) for name in ("cloth", "kaya", "glass")]
    row = Row(drops, direction_deg=direction_deg)
    beneath_mm = np.array([(*place, -0.5) for place in row.places_mm])
    cloth, glass = row.coverings
    assert cloth.substance is Substance.CLOTH
    assert glass.substance is Substance.GLASS
    assert list(cloth.solid.distances_mm(beneath_mm) < 0) == [True, False, False]
    assert list(glass.solid.distances_mm(beneath_mm) < 0) == [False, False, True]


def test_cloth_hides_the_lines_and_glass_shows_them(seen):
    def on_line_and_beside(surface):
        snapshot = Snapshot(props=coverings(EQUIPMENT.goban, [surface], [(0.0, 0.0)]))
        camera = Camera((0.0, 0.0, 0.0), 100, 90)
        return seen(snapshot, camera, (0, 11, 0)), seen(snapshot, camera, (8, 11, 0))

    line, beside = on_line_and_beside("cloth")
    assert np.abs(line - beside).max() < 20
    assert beside[1] > beside[0] + 20
    line, beside = on_line_and_beside("glass")
    assert line[0] < beside[0] - 60


def test_a_wall_veils_the_stone_behind_it_and_not_the_one_before_it(seen):
    camera = Camera((0.0, 0.0, 20.0), 300, 5)
    stones = [Stone(0, EQUIPMENT.black, Pose((0.0, 0.0, 20.0)))]
    near, _, far, _ = glass_walls((80.0, 80.0), 60.0)
    bare, behind, before = (
        seen(Snapshot(stones, props=props), camera, (0, 0, 20)) for props in [(), (near,), (far,)]
    )
    assert 10 < (behind - bare).max() < 80
    assert np.abs(before - bare).max() < 5


def test_a_prop_takes_its_shadow_with_it(seen):
    def held_over(x):
        bar = Solid("finger", RoundedBox((12.0, 40.0, 12.0), 11.0), Pose((x, 0.0, 40.0)), BOARD_WOOD)
        return Snapshot(props=(Prop(bar, Substance.SKIN),))

    in_shade_mm = (27, -15, 0)
    bare, shaded, left = (
        seen(each, OVERHEAD, in_shade_mm) for each in (Snapshot(), held_over(0), held_over(-80))
    )
    assert shaded[0] < 0.8 * bare[0]
    assert np.abs(left - bare).max() <= 1
