from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from goishi import Color, Equipment, Goban, sized_stone
from goishi.appearance.rooms import USUAL_ROOM
from goishi.core.pose import Pose, orientation
from goishi.equipment.stones import Stone, StoneSpec
from goishi.game.bowls import Bowls
from goishi.graphics import instances, renderer
from goishi.graphics.camera import VIEWS, Camera, named_view
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.studio import Studio
from goishi_meshes import tessellate

EQUIPMENT = Equipment(Goban(9, 13))
SIZE = (480, 360)


@pytest.fixture(scope="module")
def picture():
    """(rows from the bottom, columns, 3)"""
    with Studio(EQUIPMENT) as studio:
        yield lambda snapshot, camera: np.asarray(studio.frame(snapshot, camera, SIZE))[::-1].astype(int)


def stone(stone_id, x, y, color=Color.WHITE, lift=0.0, turn=(0, 0)):
    kind = sized_stone(33, color)
    return Stone(stone_id, kind, Pose((x, y, kind.shape.height_mm / 2 + lift), orientation(*turn)))


def at(image, camera, point):
    column, row = camera.project(point, SIZE).astype(int)
    return image[row, column]


def test_lines_and_star_points_lie_on_the_rectangular_grid(picture):
    camera = Camera((30.0, 55.0, 0.0), 200, 90)
    image = picture(Snapshot(), camera)
    for inked in [(22, 60, 0), (33, 47.4, 0), (44 + 1.1, 71.1 + 1.1, 0)]:
        assert at(image, camera, inked).max() < 90
    for bare in [(33, 60, 0), (33, 44, 0), (22 + 1.1, 47.4 + 1.1, 0)]:
        red, green, blue = at(image, camera, bare)
        assert red > green > blue
        assert red > 170


def test_a_stones_outline_is_its_true_shape(picture):
    camera, black = (
        Camera((0.0, 0.0, 150.0), 150, 0.0, field_deg=12),
        stone(0, 0, 0, Color.BLACK, lift=150 - 4.9),
    )
    covered = np.abs(picture(Snapshot([black]), camera) - picture(Snapshot(), camera)).max(axis=2) > 3
    mm_per_px = 2 * camera.tangent * 150 / SIZE[1]
    assert covered.any(axis=0).sum() * mm_per_px == pytest.approx(22.2, abs=0.25)
    assert covered.any(axis=1).sum() * mm_per_px == pytest.approx(9.8, abs=0.25)


def test_stones_have_their_colours_and_cast_shadows_away_from_the_window(picture):
    camera = Camera((0.0, 0.0, 0.0), 300, 90)
    empty, image = (
        picture(Snapshot(), camera),
        picture(Snapshot([stone(0, -22, 0), stone(1, 22, 0, Color.BLACK)]), camera),
    )
    assert at(image, camera, (-22, 0, 9)).min() > 200
    assert at(image, camera, (22, 0, 9)).max() < 90
    shade, lit = ((at(image, camera, p) / at(empty, camera, p))[0] for p in [(32, -7, 0), (12, 7, 0)])
    assert shade < 0.8
    assert lit > shade + 0.1


def test_a_stones_grain_is_its_own_and_turns_with_it(picture):
    camera = Camera((0.0, 0.0, 9.0), 70, 90)

    def grain(one):
        face = picture(Snapshot([one]), camera)[130:230, 190:290, 2].astype(float)
        return np.abs(np.diff(face, axis=1)).mean() / np.abs(np.diff(face, axis=0)).mean(), face

    (across, face), (along, _) = grain(stone(0, 0, 0)), grain(stone(0, 0, 0, turn=(0, 0, np.pi / 2)))
    assert across > 1.5 > 0.67 > along
    assert not np.array_equal(face, grain(stone(1, 0, 0))[1])


@pytest.mark.parametrize("view", VIEWS)
def test_redrawing_only_what_changed_gives_the_whole_picture(picture, view):
    random, camera = np.random.default_rng(0), named_view(view, EQUIPMENT, (1280, 720)).zoomed(1.3)
    crowd = [stone(3 * x + y, 22.4 * x, 23.7 * y, list(Color)[x % 2]) for x in range(3) for y in range(3)]
    lid = EQUIPMENT.lids[Color.BLACK]
    visits = [
        (20, 20, 35),
        (-30, 10, 0),
        (110, 0, 50),
        (150, 0, -45),
        (*lid.base_mm[:2], lid.bed_z_mm),
        (0, 30, 12),
    ]
    snapshots = [
        Snapshot(
            [*crowd[index % 2 :], stone(99, x, y, lift=z, turn=random.random(2))],
            stone(0, -44, 0) if index % 3 else None,
            index,
        )
        for index, (x, y, z) in enumerate(visits)
    ]
    patched = [picture(snapshot, camera) for snapshot in snapshots]
    for snapshot, image in zip(snapshots, patched, strict=True):
        picture(replace(snapshot, lifted_bowls={Color.BLACK: Pose((0, 0, 99))}), camera.orbited(5, 0))
        assert np.abs(picture(snapshot, camera) - image).max() <= 2


@pytest.mark.parametrize("size", [(1280, 720), (600, 900)])
@pytest.mark.parametrize("goban", [Goban(), Goban(2, 25), Goban(25, 2), Goban(9, 9).on_legs()])
@pytest.mark.parametrize("view", ["seat", "overhead"])
def test_the_whole_board_is_in_view_and_a_ray_finds_each_corner(view, goban, size):
    camera = named_view(view, Equipment(goban), size)
    for corner in np.multiply([(1, 1), (1, -1), (-1, 1), (-1, -1)], goban.half_outline_mm):
        pixel = camera.project((*corner, 0), size)
        assert (pixel > 0).all()
        assert (pixel < size).all()
        assert camera.ray(pixel, size).place_at(0) == pytest.approx(corner)


@pytest.mark.parametrize("lines", [9, 13, 19])
def test_a_wide_picture_from_the_seat_crops_no_bowl_or_lid(lines):
    equipment, size = Equipment(Goban(lines, lines)), (1280, 720)
    for dish in equipment.dishes:
        edges = [(r * x, r * y, z) for r, z in dish.outer_mm for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)]]
        pixels = named_view("seat", equipment, size).project(np.add(dish.base_mm, edges), size)
        assert ((pixels > 0) & (pixels < size)).all()


@pytest.mark.parametrize("shape", ["biconvex", "smooth", "chinese"])
@pytest.mark.parametrize("bevel", [0, 4])
def test_each_shape_reaches_as_far_as_its_mesh_in_every_direction(picture, shape, bevel):
    kind, camera = (
        StoneSpec(bevel=bevel, color=Color.BLACK, shape=shape).kind(),
        Camera((0.0, 0.0, 150.0), 300, 0.0, field_deg=5),
    )
    pose = Pose(camera.target_mm, orientation(0.5, np.pi / 2))
    changed = (
        np.abs(picture(Snapshot([Stone(0, kind, pose)]), camera) - picture(Snapshot(), camera)).max(axis=2)
        > 3
    )
    drawn = np.argwhere(changed)[:, ::-1] + 0.5
    turned = Rotation.from_quat(pose.quaternion).apply(tessellate(kind.shape, 0.002).vertices)
    angles = np.linspace(0, 2 * np.pi, 90)
    reach, true = (
        (pixels @ [np.cos(angles), np.sin(angles)]).max(axis=0)
        for pixels in (drawn, camera.project(turned + pose.position_mm, SIZE))
    )
    assert reach == pytest.approx(true, abs=1)  # 0.07 mm


def test_shadows_are_warm_and_lighter_under_white_stones(picture):
    camera, shade = Camera((0.0, 0.0, 0.0), 300, 90), (10.5, -7, 0)
    bare, black, white = (
        at(picture(Snapshot(stones), camera), camera, shade)
        for stones in ([], [stone(0, 0, 0, Color.BLACK)], [stone(0, 0, 0)])
    )
    assert black[0] + 10 < white[0] < bare[0] - 20
    for red, green, _ in (black, white):
        assert red / green > 1.08 * bare[0] / bare[1]


def test_the_board_mirrors_a_stone_at_a_low_angle_only_and_not_past_its_edge(picture):
    def blue_added(pitch_deg, y):
        camera = Camera((11.0, y, 0.0), 200, pitch_deg, field_deg=12)
        with_stone, without = (
            picture(Snapshot(stones), camera) for stones in ([stone(0, 11, y, lift=8)], [])
        )
        return (at(with_stone, camera, (11, y, -13)) - at(without, camera, (11, y, -13)))[2]

    assert blue_added(15, 0.0) > 15
    assert blue_added(60, 0.0) <= 0
    assert blue_added(15, 15 - EQUIPMENT.goban.half_outline_mm[1]) == 0


def test_a_close_up_blurs_the_far_lines_and_keeps_those_in_focus(picture):
    camera = Camera((0.0, 0.0, 0.0), 100, 17, field_deg=20)
    image = picture(Snapshot(), camera)
    assert at(image, camera, (11, 0, 0))[0] < 60
    assert at(image, camera, (11, 4 * 23.7, 0))[0] > 130


def test_a_heap_darkens_with_depth_and_its_buried_stones_are_not_missed(picture, monkeypatch):
    bowl, stones = EQUIPMENT.bowls[Color.WHITE], Bowls.filled(Equipment()).stones()
    shift = np.subtract(bowl.base_mm, Equipment().bowls[Color.WHITE].base_mm)
    heap = [
        one._replace(pose=Pose(tuple(one.pose.position_mm + shift), one.pose.quaternion))
        for one in stones
        if one.kind.color is Color.WHITE
    ]
    camera = Camera((*bowl.base_mm[:2], bowl.lip_z_mm), 260, 85)
    shown = picture(Snapshot(heap), camera)
    monkeypatch.setattr(renderer, "_HIDDEN_MM", np.inf)
    whole = picture(Snapshot(heap), camera.orbited(1e-6, 0))  # a new view is drawn afresh
    assert (np.abs(whole - shown).max(axis=2) > 25).mean() < 0.001

    _, rows = instances.stone_rows(Snapshot(heap), EQUIPMENT, USUAL_ROOM.light)
    heights_mm, depths_mm = rows[:, instances.CENTRE, 2], rows[:, instances.SURFACE, 3]
    assert depths_mm[heights_mm.argmax()] == 0
    assert np.polyfit(heights_mm, depths_mm, 1)[0] == pytest.approx(-1, abs=0.3)
