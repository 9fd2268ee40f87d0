from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from goishi import Table, render
from goishi.graphics.context import headless_context


def test_a_picture_is_the_same_whatever_was_drawn_before_it(tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(
        "goishi.graphics.studio.headless_context", lambda: made.append(1) or headless_context()
    )
    table = Table(3)
    table.play("B2")

    def picture(**options):
        return render(table, tmp_path / "a.png", resolution=(96, 64), draft=True, **options).read_bytes()

    first = picture()
    for other in ({"turn": 0}, {"look": 4}, {"bowls": False, "coordinates": True, "mark_last": True}):
        assert picture(**other) != first
        headless_context().release()  # as a program that draws other things too would
        assert picture() == first
    assert len(made) == 1

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(picture).result() == first
    assert picture() == first
    assert len(made) == 2


def test_without_its_bowls_the_floor_is_bare(tmp_path):
    table = Table(3)
    x, y, z = table.equipment.bowls["black"].base_mm

    def darkest_share(bowls):
        view = {"camera": (0, 90, 500), "look_at_mm": (x + 60, y, z), "resolution": (24, 24)}
        path = render(table, tmp_path / "a.png", draft=True, bowls=bowls, **view)
        grey = np.asarray(Image.open(path).convert("L"))
        return grey.min() / np.median(grey)

    assert darkest_share(bowls=True) < 0.5
    assert darkest_share(bowls=False) > 0.8  # not even a shadow is left
