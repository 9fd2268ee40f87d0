"""Every figure of contact belongs to a material, can be set by every interface, and is reported."""

import json
import math
from dataclasses import fields, replace
from pathlib import Path

import pytest

from goishi import MATERIALS, InputError, drop, pour, sized_stone, sweep
from goishi.equipment.contact import contact_law
from goishi.equipment.materials import Finish, Material
from goishi.equipment.surfaces import BOARD_WOOD, DISH_WOOD
from goishi.lab.spec import PARAMETERS

BETWEEN_STONES = {
    "stone_friction": 0.11,
    "stone_restitution": 0.52,
    "stone_tangential_restitution": 0.13,
    "stone_rolling_mm": 0.014,
    "stone_spinning_mm": 0.015,
}
FIGURES = {"tangential_restitution": 0.16, **BETWEEN_STONES}
OPTIONS = [word for name, value in FIGURES.items() for word in (f"--{name.replace('_', '-')}", value)]


def test_every_figure_of_a_material_but_its_density_is_a_parameter():
    assert {field.name for field in fields(Material)} - PARAMETERS.keys() == {
        "name",
        "finish",
        "density_g_cm3",
    }


@pytest.mark.parametrize("command", ["drop --neighbours 2 --duration 0.01", "pour --count 2 --into box"])
def test_options_and_a_file_set_the_figures_that_are_reported(goishi, command):
    Path("mine.toml").write_text(
        "".join(f"{key} = {value}\n" for key, value in ({"version": 2} | FIGURES).items())
    )
    for options in (OPTIONS, ["--material", "mine.toml"]):
        result = json.loads(goishi(*command.split(), "--solver", "exact", *options, "--json").out)
        inputs = result.get("inputs", result)  # a pour keeps them apart from its results
        assert {name: inputs[name] for name in FIGURES} == FIGURES


def test_a_livelier_blow_between_stones_moves_a_neighbour_further():
    blow = {"neighbours": 1, "tilt_deg": 0, "solver": "exact", "duration_s": 0.05, "jobs": 1}
    x_mm, y_mm, _ = drop(neighbours=1, duration_s=0.001, solver="exact").drop.stones[1].pose.position_mm
    rows = sweep(**blow, velocity_mm_s=(20 * x_mm, 20 * y_mm, 0), stone_restitution=[0.1, 0.9])
    assert rows["stone_restitution"] == [0.1, 0.9]
    assert rows["stone_friction"] == [0.2, 0.2]
    dull_mm, lively_mm = rows["neighbour_shift_mm"]
    assert lively_mm > 1.3 * dull_mm


@pytest.mark.parametrize("name", BETWEEN_STONES)
def test_a_figure_between_stones_is_refused_for_a_lone_stone(name):
    for run, more in [(drop, {}), (pour, {"count": 1}), (sweep, {}), (sweep, {"count": 1})]:
        with pytest.raises(InputError, match=f"`{name}` does not apply here"):
            run(**{name: 0.1}, **more)


@pytest.mark.parametrize("name", FIGURES)
@pytest.mark.parametrize("value", [-0.1, 6, math.nan, "high"])
def test_a_figure_beyond_its_limits_is_refused(name, value):
    with pytest.raises(InputError, match=name.removesuffix("_mm").replace("_", " ")):
        replace(MATERIALS["slate"], **{name: value})


def test_a_material_that_leaves_out_the_figures_between_stones_has_those_of_its_finish():
    own = Material("jade", Finish.GLASS, 3.3, 0.3, 0.6, 0.03, 0.05, stone_friction=0)
    assert contact_law(own, own)[:3] == pytest.approx((0, 0.95, 0.35))


def test_two_materials_combine_by_the_geometric_mean():
    first = replace(MATERIALS["slate"], **dict.fromkeys(BETWEEN_STONES, 0.1))
    second = replace(MATERIALS["glass"], **dict.fromkeys(BETWEEN_STONES, 0.9))
    law = contact_law(first, second)
    assert [*law[:4], law.spinning_mm] == pytest.approx([0.3] * 5)
    assert contact_law(second, first) == law


def test_a_stone_bounces_in_a_dish_as_on_the_board():
    assert contact_law(MATERIALS["slate"], DISH_WOOD)[:3] == contact_law(MATERIALS["slate"], BOARD_WOOD)[:3]


def test_a_sized_stone_takes_its_material_by_name_by_file_or_whole(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("version = 1\nname = 'glass'\nbase = 'glass'\n")
    for material in ("Glass", path, str(path), MATERIALS["glass"]):
        assert sized_stone(33, material=material).material == MATERIALS["glass"]
    for wrong in ("jade", 3):
        with pytest.raises(InputError, match="material"):
            sized_stone(33, material=wrong)
