"""The games, material, manifest and window's files that Goishi 0.2 stored open whole."""

import csv
import json
import shutil
import tomllib
from pathlib import Path

import msgspec
import pytest

from goishi import Table
from goishi.equipment.material_file import file_values, find_material
from goishi.viewer.games.recent import RecentGames
from goishi.viewer.settings import Settings, settings_path

STORED = Path(__file__).with_name("released") / "stored-by-0.2"


@pytest.mark.parametrize(("name", "within_mm"), [("chinese.sgf", 1e-6), ("voronoi.json", 0.01)])
def test_a_games_stones_lie_where_they_did(name, within_mm):
    table = Table.from_record(STORED / name)
    table.jump(table.turns)
    positions_mm = json.loads((STORED / "positions.json").read_text())[name]
    assert table.stones.keys() == positions_mm.keys()
    for point, stone in table.stones.items():
        assert stone.pose.position_mm == pytest.approx(positions_mm[point], abs=within_mm, rel=0)


def test_a_fitted_material_keeps_every_figure():
    stored = tomllib.loads((STORED / "fitted.toml").read_text())
    del stored["version"], stored["name"]
    assert stored.items() <= file_values(find_material(STORED / "fitted.toml")).items()


def test_a_manifest_lists_the_same_stones_again(goishi):
    run = goishi("mesh", STORED / "manifest.csv", "--format", "stl", "--triangles", 100, "-o", "again")
    assert run.status == 0, run.err
    stored, again = (
        csv.DictReader((folder / "manifest.csv").read_text().splitlines())
        for folder in (STORED, Path("again"))
    )
    for old, new in zip(stored, again, strict=True):
        for column in ("file", "color", "material", "width_mm", "height_mm", "bevel_mm", "mass_g"):
            assert new[column] == old[column]


def test_the_window_keeps_every_setting_and_recent_game():
    settings_path().parent.mkdir(parents=True)
    for name in ("window.json", "recent-games.json"):
        shutil.copy(STORED / name, settings_path().with_name(name))
    stored = json.loads((STORED / "window.json").read_text())
    loaded = json.loads(msgspec.json.encode(Settings.load()))
    assert stored.pop("new_game").items() <= loaded["new_game"].items()
    assert {key: loaded[key] for key in stored} == stored
    assert [(game.path, game.label) for game in RecentGames().games] == [
        ("/games/second.json", "second.json"),
        ("/games/first.sgf", "Shapes and 碁"),
    ]
