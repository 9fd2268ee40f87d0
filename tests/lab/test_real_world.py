"""The references of `goishi validate`'s part on the real world, and the cases that it leaves out."""

from dataclasses import replace

import pytest

from goishi import MATERIALS, sized_stone
from goishi.lab.validation import real_world
from goishi.lab.validation.real_world import far_share, hertz_far_share, oblique_impact


def test_five_lossless_balls_leave_as_a_separate_integration_of_hertzs_law_found():
    assert real_world._hertz_speeds(4, 0.0) == pytest.approx(
        [-0.0711, -0.0303, -0.0145, 0.127, 0.9888], abs=2e-4
    )


@pytest.mark.parametrize("material", MATERIALS.values(), ids=str)
def test_a_row_of_five_of_any_material_passes_a_blow_on_nearly_as_hertzs_law_does(material):
    share = far_share("exact", replace(sized_stone(), material=material), 5)
    assert share == pytest.approx(hertz_far_share(5, material.stone_restitution), abs=0.12)


def test_without_tangential_restitution_kharazs_spin_is_missed(monkeypatch):
    monkeypatch.setitem(real_world._KHARAZ_LAW, "tangential_restitution", 0.0)
    assert oblique_impact(21.25)[1] < 0.75 * 578
