"""The close camera's view of a stone, judged by rays against the stones' meshes."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from goishi import Color, Equipment, Goban, Table, read_record, sized_stone
from goishi.core.pose import Pose, orientation
from goishi.equipment.equipment import matching_board
from goishi.equipment.goban import Point
from goishi.equipment.stones import Stone
from goishi.graphics.camera import CLOSE_PITCH_DEG, close_up
from goishi.graphics.follower import Follower, Watched
from goishi.graphics.snapshot import Snapshot
from goishi.video.scripts import game_moments
from goishi.video.spec import Framing, Output
from goishi.viewer.inset import Inset
from goishi_meshes import tessellate

SIZE = (640, 360)


def corners(stone):
    vertices = tessellate(stone.kind.shape, 0.15).vertices
    return Rotation.from_quat(stone.pose.quaternion).apply(np.array(vertices)) + stone.pose.position_mm


def entries(eye, rays, points):
    """How far each ray goes before it enters the points' hull, or infinity."""
    planes = ConvexHull(points).equations
    towards, outside = rays @ planes[:, :3].T, planes[:, :3] @ eye + planes[:, 3]
    crossings = -outside / towards
    enter = np.where(towards < 0, crossings, 0).max(axis=1)
    return np.where(enter < np.where(towards > 0, crossings, np.inf).min(axis=1), enter, np.inf)


def hidden_share(camera, stone, others, solids=()):
    """The share of the stone's pixels in which something else comes first."""
    pixels = camera.project(corners(stone), SIZE)
    grid = product(*np.linspace(pixels.min(axis=0), pixels.max(axis=0), 18).T)
    rays = np.array([camera.ray(pixel, SIZE).direction for pixel in grid])
    own = entries(camera.eye_mm, rays, corners(stone))
    rays, own = rays[np.isfinite(own)], own[np.isfinite(own)]
    offsets = np.subtract([other.pose.position_mm for other in others], camera.eye_mm)
    aside_mm = np.linalg.norm(np.cross(offsets, rays.mean(axis=0)), axis=1)
    near = [corners(o) for o, mm in zip(others, aside_mm, strict=True) if o.id != stone.id and mm < 26]
    first = [entries(camera.eye_mm, rays, points) for points in (*near, *solids)]
    return (np.min([own, *first], axis=0) < own).mean()


def furniture(equipment):
    half_x, half_y = equipment.goban.half_outline_mm
    turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return [np.array(list(product((-half_x, half_x), (-half_y, half_y), (equipment.floor_z_mm, 0))))] + [
        np.array([(r * np.cos(turn), r * np.sin(turn), z) for r, z in dish.outer_mm[::4] for turn in turns])
        + dish.base_mm
        for dish in equipment.dishes
    ]


def crowd(equipment, random, share):
    goban, stones = equipment.goban, {}
    for number, point in enumerate(map(Point._make, product(range(goban.columns), range(goban.rows)))):
        kind = equipment.kind(random.choice(list(Color)))
        if random.random() < share:
            x, y = goban.position_mm(point) + random.uniform(-1, 1, 2) * (0.0, 0.7)
            stones[point] = Stone(number, kind, kind.lying_at(float(x), float(y)))
    return stones


@pytest.mark.parametrize(
    ("shape", "size", "share"),
    [("biconvex", 33, 1), ("biconvex", 50, 0.7), ("smooth", 36, 0.5), ("chinese", 33, 0.8)],
)
def test_no_neighbour_hides_the_stone_in_the_middle_at_an_edge_or_in_a_corner(shape, size, share):
    kinds = [sized_stone(size, color=color, shape=shape) for color in Color]
    equipment = Equipment(matching_board(Goban(5, 5), kinds[0]), *kinds)
    board = crowd(equipment, np.random.default_rng(size), share)
    stones, solids, from_the_front = list(board.values()), furniture(equipment), []
    for stone in (stone for point, stone in board.items() if point.column % 2 == point.row % 2 == 0):
        camera = Follower(equipment).camera(Watched(stone, stones), SIZE)
        assert hidden_share(camera, stone, stones, solids) < 0.02
        assert camera.pitch_deg < 60, "the wobble does not show from above"
        low = close_up(stone.pose.position_mm, 120, SIZE, CLOSE_PITCH_DEG)
        from_the_front.append(hidden_share(low, stone, stones))
    assert max(from_the_front) > 0.2, "nothing was in the way"


def test_a_stone_that_leans_on_it_and_the_furniture_round_the_floor_do_not_hide_it():
    equipment = Equipment(Goban(9, 9))
    kind, (_, half_y), bowl = equipment.black, equipment.goban.half_outline_mm, equipment.bowls[Color.BLACK]
    floor_mm = equipment.floor_z_mm + kind.shape.rest_height_mm
    leaning = Stone(1, kind, Pose((0.0, -17.0, 7.5), tuple(Rotation.from_euler("x", 0.45).as_quat())))
    for at in [
        kind.lying_at(0, 0).position_mm,
        (0, half_y + 12, floor_mm),
        (bowl.base_mm[0], bowl.base_mm[1] + 88, floor_mm),
    ]:
        stone = Stone(0, kind, Pose(at))
        camera = Follower(equipment).camera(Watched(stone, [leaning]), SIZE)
        assert hidden_share(camera, stone, [leaning], furniture(equipment)) < 0.02


def test_a_films_close_camera_sees_each_stone_clear_by_the_time_that_it_lands(tmp_path):
    (path := tmp_path / "crowd.sgf").write_text("(;SZ[5]AB[bb:db][bc][dc][bd:dd][ae][ce]AW[ea];B[cc])")
    table = Table.from_record(read_record(path))
    table.jump(table.turns - 1)
    for moment in game_moments(
        table, table.turns, Framing("close", pace_s=1.0), Output(tmp_path / "a.mp4", SIZE)
    ):
        played = table.last_played
        if any(impact.stone_id == played.id and impact.struck == "board" for impact in moment.impacts):
            break
    else:
        pytest.fail("it never landed")
    assert hidden_share(moment.camera, played, table.layout.stones) < 0.02
    assert np.abs(moment.camera.project(played.pose.position_mm, SIZE) / SIZE - 0.5).max() < 0.1


def test_the_camera_stays_still_for_a_wobble_and_when_a_neighbour_leaves():
    kind, follower = Equipment().black, Follower(Equipment())
    stone, neighbour = Stone(0, kind, kind.lying_at(0, 0)), Stone(1, kind, kind.lying_at(0, -23.7))
    camera = follower.camera(Watched(stone, [neighbour]), SIZE)
    tilted = stone._replace(pose=Pose((0.0, 1.0, 5.0), orientation(0.1, 0.0)))
    assert follower.camera(Watched(tilted), SIZE) == follower.camera(Watched(), SIZE) == camera
    assert follower.camera(Watched(neighbour), SIZE).pitch_deg == CLOSE_PITCH_DEG


def test_the_inset_stays_with_a_stone_until_the_next_is_near_and_is_there_before_it_lands():
    kind, inset = Equipment().black, Inset(Equipment())
    first, second = Stone(0, kind, kind.lying_at(0, 0)), Stone(1, kind, kind.lying_at(-150, 100))
    inset.camera(Watched(first), Snapshot([first]), SIZE, 0.0)
    for carried_mm, seen in [((200, 0, 60), first), ((-130, 90, 40), second)]:
        snapshot = Snapshot([first, second._replace(pose=Pose(carried_mm))])
        assert inset.camera(Watched(second), snapshot, SIZE, 0.0).target_mm == seen.pose.position_mm
