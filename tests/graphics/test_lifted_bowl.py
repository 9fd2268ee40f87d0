import numpy as np

from goishi import Color, Equipment, Goban, Pose
from goishi.appearance.rooms import USUAL_ROOM
from goishi.core.pose import orientation
from goishi.graphics.camera import named_view
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.studio import Studio

SIZE = (200, 200)


def test_a_lifted_bowl_shades_the_board_away_from_the_window():
    equipment, centre = Equipment(Goban(19, 19)), np.array([-80.0, 60.0, 170.0])
    camera, studio = named_view("overhead", equipment, SIZE), Studio(equipment)
    lifted = Snapshot(
        lifted_bowls={Color.BLACK: Pose(tuple(centre - (41, 0, 0)), orientation(np.pi / 2, np.pi / 2))}
    )
    bare, shaded = (
        np.asarray(studio.frame(snapshot, camera, SIZE), float) for snapshot in (Snapshot(), lifted)
    )
    studio.close()

    def share_of_light(place):
        x, y = camera.project(place, SIZE).astype(int)
        return shaded[SIZE[1] - y, x].sum() / bare[SIZE[1] - y, x].sum()

    towards = np.array(USUAL_ROOM.light.towards)
    assert share_of_light(centre - towards * centre[2] / towards[2]) < 0.8
    assert share_of_light((170, 180, 0)) > 0.98
