import json

import pytest

from goishi.physics.exact.lone_model import lone_model_of
from goishi_meshes import mass_properties


def test_the_physics_as_it_is_passes(goishi):
    run = goishi("validate")
    assert "FAILED" not in run.out
    assert run.status == 0
    assert run.out.count(" ok\n") >= 41


@pytest.mark.parametrize(
    ("module", "solver"), [("equipment.stones", "pybullet"), ("physics.exact.lone_model", "exact")]
)
def test_a_wrong_inertia_fails(goishi, monkeypatch, module, solver):
    def wrong(shape):
        right = mass_properties(shape)
        return right._replace(diametral_gyration_mm2=1.02 * right.diametral_gyration_mm2)

    monkeypatch.setattr(f"goishi.{module}.mass_properties", wrong)
    monkeypatch.setattr("goishi.physics.bullet.single_body._kept", {})  # bodies with the right inertia
    monkeypatch.setattr("goishi.physics.exact.trial._packed_model_of", lone_model_of)
    monkeypatch.setattr("goishi.lab.validation.many_stone_checks", list)
    monkeypatch.setattr("goishi.lab.validation.real_world_checks", list)
    run = goishi("validate", "--json")
    failed = [check for check in json.loads(run.out) if not check["passed"]]
    assert (run.status, {check["solver"] for check in failed}) == (1, {solver})
    assert "period" in failed[0]["name"]
