"""A picture and its inset take turns at one renderer."""

import numpy as np

from goishi import Equipment, Goban
from goishi.equipment.stones import Stone
from goishi.graphics.camera import close_up, whole_table_view
from goishi.graphics.context import headless_context
from goishi.graphics.renderer import Renderer, Shot
from goishi.graphics.snapshot import Snapshot


def test_each_shot_is_patched_from_its_own_last_picture_and_a_bare_one_has_no_preview():
    equipment, context = Equipment(Goban(9, 9)), headless_context()
    renderer, kind = Renderer(context, equipment), equipment.black
    wide = Shot(whole_table_view(equipment, (320, 200)), (320, 200))
    inset = Shot(close_up((0.0, 0.0, 4.0), 60, (120, 70), 30), (120, 70), bare=True)
    snapshots = [
        Snapshot([Stone(0, kind, kind.lying_at(x, 0.0))], coordinates=x > 0) for x in (-60.0, -5.0, 5.0, 80.0)
    ]
    turns = [(0, wide), (0, inset), (1, wide), (1, inset), (2, inset), (3, inset), (3, wide)]
    patched = [np.asarray(renderer.image(snapshots[number], shot), int) for number, shot in turns]
    for (number, shot), image in zip(turns, patched, strict=True):
        renderer.draw(Snapshot(), shot._replace(camera=shot.camera.orbited(5, 0)))
        assert np.abs(np.asarray(renderer.image(snapshots[number], shot)) - image).max() <= 2

    # A stain on the kept picture survives only where nothing is drawn again.
    unsampled = wide._replace(samples=1)
    renderer.draw(snapshots[0], unsampled).write(b"\xff\x00\xff\xff", viewport=(0, 0, 1, 1))
    renderer.draw(snapshots[1], inset)
    assert renderer.image(snapshots[1], unsampled).getpixel((0, 199)) == (255, 0, 255)

    pointed = Snapshot(preview=Stone(9, kind, kind.lying_at(0.0, 0.0)))
    bare, whole = (
        np.asarray(renderer.image(pointed, inset._replace(bare=is_bare))) for is_bare in (True, False)
    )
    assert bare[15:30, 35:55].mean() > whole[15:30, 35:55].mean() + 15
    context.release()
