from itertools import combinations

import numpy as np
import pytest
import trimesh

from goishi import Equipment, Goban
from goishi.appearance import solids
from goishi.equipment.goban import EDGE_RADIUS_MM
from goishi.exporting.bodies import board_body
from goishi_meshes.mesh import joined


def test_the_boards_edges_are_rounded_as_the_solvers_take_them_to_be():
    mesh = joined([part.mesh for part in board_body(Goban(5, 7)).parts])
    core = trimesh.creation.box(np.subtract((116.2, 170.1, 45), 2 * EDGE_RADIUS_MM))
    _, distances, _ = trimesh.proximity.closest_point_naive(core, np.add(mesh.vertices, (0, 0, 22.5)))
    assert distances == pytest.approx(EDGE_RADIUS_MM, abs=1e-5)


def test_no_two_dishes_or_legs_share_their_grain():
    equipment = Equipment(Goban(9, 9).on_legs())
    bowls, lids = (
        [solids.dish_faces(dish, owner)["outside"] for owner, dish in dishes.items()]
        for dishes in (equipment.bowls, equipment.lids)
    )
    legs = [solids.leg_faces(leg, number)["side"] for number, leg in enumerate(equipment.goban.solids[1:])]
    for one, other in [bowls, lids, *combinations(legs, 2)]:
        # Along a leg's height, where its creases add nothing.
        grains = [np.diff(face.pixels[..., 1].astype(float), axis=0).ravel() for face in (one, other)]
        assert abs(np.corrcoef(grains)[0, 1]) < 0.2


def test_the_mats_cover_the_floor_once_and_never_rise_above_it():
    faces = solids.mat_faces().values()
    corners = np.concatenate([face.sheet.reshape(-1, 8)[face.triangles.reshape(-1, 3), :3] for face in faces])
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(np.ptp(corners[..., 0]) * np.ptp(corners[..., 1]))
    assert corners[..., 2].max() == 0
