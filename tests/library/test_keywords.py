"""Walks the library's declarations, so that a new keyword is held to the same rules as the others."""

import inspect
import io
import json
import math
import shutil
from contextlib import nullcontext
from dataclasses import is_dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import goishi
from goishi import Equipment, Goban, InputError, Table, sized_stone
from goishi.lab.pour.spec import POUR_PARAMETERS
from goishi.lab.spec import PARAMETERS
from goishi.library.exporting import EXPORT_PARAMETERS
from goishi.library.rendering import RENDER_PARAMETERS
from goishi.serve.json_lines import serve
from goishi.serve.requests import COMMANDS

NEVER_RIGHT = [object(), math.nan, math.inf, [math.nan] * 2, (math.inf, 0, 0), 1j, b"1", {1j: 2}]

# A value for each keyword that is not its default. A new keyword fails the tests until it has one.
OF_RENDER = {
    "resolution": (32, 20), "fps": 3, "speed": 8, "duration_s": 0.01, "draft": True, "camera": (30, 45),
    "coordinates": True, "mark_last": True, "connections": True, "pace_s": 9, "plot": False,
    "labels": ["mine"], "turn": 1, "turns": "2..", "lift_dead": True,
    "look_at_mm": (5, 0, 0), "fov_deg": 40, "bowls": False, "annotations": "out/a.json", "look": 1,
}  # fmt: skip
OF_EXPORT = {
    "format": "stl", "units": "in", "up": "y", "textures": False, "tolerance_mm": 0.4, "triangles": 60,
    "lods": 2, "halves": True, "pin_mm": 1, "count": 2, "seed": 3, "grooves_mm": 1, "thickness_mm": 9,
    "tiles_mm": 100, "clearance_mm": 0.3, "contact_sheet": "out/sheet.png", "encoding": "cp1252", "turn": 1,
    "turns": "2..", "lift_dead": True, "collider": True, "bowls": False,
}  # fmt: skip


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def things():
    table = Table(3, style="exact")
    for move in ("A1", "B2", "pass", "pass"):
        table.play(move)
    table.count(dead="A1")
    with goishi.Sandbox(Equipment(Goban(3, 3))) as box:
        box.place(sized_stone(), (0, 0, 20))
        still = box.still()
    trial = goishi.drop(duration_s=0.2)
    pile = goishi.pour(count=1, into="box", solver="pybullet", patience_s=1)
    equipment = table.equipment
    return {
        "table": table, "sandbox": still, "trial": trial, "pile": pile, "stone": sized_stone(),
        "board": equipment.goban, "bowl": equipment.bowls["black"],
    }  # fmt: skip


def public_calls():
    """Each public function, class and method of a table, with arguments that are right for it."""
    Path("game.sgf").write_text("(;SZ[3];B[aa])")
    record, table, stone = goishi.read_record("game.sgf"), Table(3), sized_stone()
    table.play("B2")
    calls = {
        goishi.drop: {}, goishi.pour: {}, goishi.sweep: {}, sized_stone: {}, Table: {}, Goban: {},
        Equipment: {}, goishi.Style: {}, goishi.Release: {}, goishi.Drop: {}, goishi.Pour: {},
        goishi.render: {"thing": table, "path": "a.gif"},
        goishi.export: {"thing": stone, "path": "a.obj"},
        goishi.StoneKind: {"shape": stone.shape, "material": stone.material, "color": "white"},
        goishi.Material: vars(stone.material),
        goishi.run_drop: {"drop": goishi.Drop()},
        goishi.read_record: {"path": "game.sgf"},
        goishi.write_record: {"path": "a.sgf", "record": record},
        goishi.record_from_boards: {"boards": [[[0, 0], [0, 0]]]},
        Table.from_record: {"record": record},
    }  # fmt: skip
    right = {"color": "black", "captor": "black", "move": "A1", "turn": 0, "path": "a.sgf", "name": "Jo"}
    right |= {"place_mm": (0, 0), "result": "B+R"}
    for name, method in inspect.getmembers(table, inspect.ismethod):
        if not name.startswith("_") and name not in ("from_record", "in_background", "move_for"):
            calls[method] = {key: right[key] for key in inspect.signature(method).parameters if key in right}
    return table, calls


def test_a_wrong_type_or_a_number_that_is_not_finite_is_an_input_error_and_does_no_harm():
    table, calls = public_calls()
    stones, revision = table.stones, table.revision
    faults = []
    for function, right in calls.items():
        for name in inspect.signature(function).parameters:
            for value in NEVER_RIGHT:
                if name == "labels" and isinstance(value, list | tuple):
                    continue  # anything can be a label
                try:
                    function(**right | {name: value})
                    faults.append(f"{function.__name__} takes {name}={value!r}")
                except InputError as error:
                    assert "\n" not in str(error)
                except Exception as error:
                    faults.append(f"{function.__name__}({name}={value!r}) raises {error!r}")
    assert not faults, "\n".join(faults)
    assert table.stones == stones
    assert table.revision == revision
    assert table.play("A1").duration_s > 0
    assert [path.name for path in Path().iterdir()] == ["game.sgf"]


def test_numpy_s_numbers_and_arrays_are_taken():
    assert sized_stone(np.int64(30), bevel_mm=np.float32(2)) == sized_stone(30, bevel_mm=2)
    assert Table(np.int64(5), seed=np.uint8(1)).snap(np.array([1.0, 2.0])).name == "C3"
    assert goishi.export(sized_stone(), "a.stl", triangles=np.int32(99)).manifest[0]["triangles"] <= 99


def test_serve_refuses_a_wrong_type_in_every_field_and_the_game_goes_on():
    right = {"game": 1, "path": "a.png", "point": "A1", "at_mm": [0, 0]}
    requests = [{"cmd": "new", "board": 3}]
    for name, command in COMMANDS.items():
        fields = command.__struct_fields__
        others = {key: value for key, value in right.items() if key in fields}
        requests += [{"cmd": name, **others, key: wrong} for key in fields for wrong in ({"a": 1}, [[]])]
    requests.append({"cmd": "play", "game": 1, "point": "A1"})
    lines = "\n".join(json.dumps({"id": number, **request}) for number, request in enumerate(requests))
    answers = io.BytesIO()
    serve(io.BytesIO(lines.encode()), answers)
    _, *refusals, last = map(json.loads, answers.getvalue().splitlines())
    assert len(refusals) > 100
    assert {answer.get("kind") for answer in refusals} == {"invalid"}
    assert last["moves"] == 1


def outcome(function, *arguments, **keywords):
    """What a call writes in the folder `out`, or None if it is refused."""
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()
    try:
        function(*arguments, **keywords)
    except InputError:
        assert not any(Path("out").iterdir())
        return None
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


@pytest.fixture
def painted(monkeypatch):
    """Stands in for OpenGL, and lists what it was asked to draw, and how."""
    drawn = []

    class Studio:
        def __getattr__(self, way):
            def draw(scene=None, camera=None, size=(1, 1)):
                scenes = scene if isinstance(scene, list) else [scene]
                drawn.append((way, [vars(each) for each in scenes if is_dataclass(each)], camera))
                return Image.new("RGB", size)

            return draw

    def borrowed_studio(equipment, look, keep):
        drawn.append(("look", look))
        return nullcontext(Studio())

    monkeypatch.setattr("goishi.graphics.kept_studio.borrowed_studio", borrowed_studio)
    return drawn


@pytest.mark.parametrize("suffix", ["png", "gif"])
@pytest.mark.parametrize("name", ["table", "sandbox", "trial", "pile", "stone"])
def test_each_keyword_of_render_takes_effect_or_is_refused(things, painted, name, suffix):
    usual = {"resolution": (240, 160) if name in ("trial", "stone") else (16, 16)}
    if suffix == "gif":
        usual |= {"fps": 1, "speed": 2} if name == "table" else {"fps": 5, "duration_s": 0.8}

    def shown(**keywords):
        painted.clear()
        files = outcome(goishi.render, things[name], f"out/a.{suffix}", **usual | keywords)
        return files and (files, painted[:])

    plain = shown()
    assert plain
    assert shown() == plain
    assert [key for key in RENDER_PARAMETERS if shown(**{key: OF_RENDER[key]}) == plain] == []


@pytest.mark.parametrize("name", ["table", "sandbox", "trial", "pile", "stone", "board", "bowl"])
def test_each_keyword_of_export_takes_effect_or_is_refused(things, monkeypatch, name):
    monkeypatch.setattr("goishi_meshes.export.glb.jpeg", lambda surface: b"a picture")  # baking is slow
    monkeypatch.setattr("goishi_meshes.export.glb.relief_jpegs", lambda surface: (b"normals", b"roughness"))
    is_scene = name in ("table", "sandbox", "trial", "pile")

    def written(**keywords):
        usual = {"format": "glb", "up": "z"}
        return outcome(goishi.export, things[name], "out/a.glb" if is_scene else "out", **usual | keywords)

    plain = written()
    assert plain
    assert written() == plain
    assert [key for key in EXPORT_PARAMETERS if written(**{key: OF_EXPORT[key]}) == plain] == []


OF_EXPERIMENTS = {
    "size": 30, "width_mm": 20, "height_mm": 8, "bevel_mm": 1, "color": "black", "material": "melamine",
    "shape": "smooth", "tilt_deg": 20, "direction_deg": 30, "gap_mm": 1, "spin_rad_s": 5,
    "velocity_mm_s": (9, 0, 0), "angular_velocity_rad_s": (1, 2, 3), "surface": "cloth", "friction": 0.01,
    "restitution": 0.1, "rolling_mm": 0.2, "rolling_mm_per_rad_s": 0.05, "spinning_mm": 1, "lossless": True,
    "duration_s": 0.05, "solver": "exact", "neighbours": 1, "clearance_mm": 2, "slope_deg": 5,
    "tangential_restitution": 0.5, "stone_friction": 0.01, "stone_restitution": 0.1,
    "stone_tangential_restitution": 0.9, "stone_rolling_mm": 1, "stone_spinning_mm": 1, "toss": True,
    "seed": 1,
}  # fmt: skip


def test_each_keyword_of_drop_changes_the_motion_or_is_refused():
    def motion(**keywords):
        usual = {"duration_s": 0.1, "gap_mm": 2, "spin_rad_s": 3, "solver": "pybullet"}
        try:
            trial = goishi.drop(**usual | keywords)
        except InputError:
            return None
        return trial.trace.rows.tobytes(), len(trial.neighbour_traces)

    plain = motion()
    assert plain
    assert motion() == plain
    assert [key for key in PARAMETERS if motion(**{key: OF_EXPERIMENTS[key]}) == plain] == []


def test_each_keyword_of_pour_changes_the_pile_or_is_refused():
    values = OF_EXPERIMENTS | {"count": 2, "into": "box", "box_mm": (50, 50), "seed": 1, "source": "bowl"}
    values |= {"solver": "pybullet", "patience_s": 2, "rate": 20, "fall_mm": 90, "taps": 1, "tap_strength": 2}

    def pile(**keywords):
        # There are enough stones for some to land on others.
        usual = {"count": 12, "source": "stream", "patience_s": 1, "rolling_mm": 0.001}
        try:
            return [stone.pose for stone in goishi.pour(**usual | keywords).stones]
        except InputError:
            return None

    plain = pile()
    assert plain
    assert pile() == plain
    assert [key for key in POUR_PARAMETERS if pile(**{key: values[key]}) == plain] == []


@pytest.mark.parametrize(
    "keywords",
    [
        {"seed": 3},
        {"releases": "fresh"},
        {"releases": "same", "repeat": 2, "sample": 2},
        {"clearance_mm": [0, 1]},
        {"clearance_mm": 1, "neighbours": 0},
        {"jobs": 1, "scheduler": "no such scheduler"},
    ],
)
def test_a_keyword_that_would_change_no_trial_of_a_sweep_is_refused(monkeypatch, keywords):
    monkeypatch.setattr("goishi.lab.sweep.running.lines_from", lambda *_: pytest.fail("it ran"))
    with pytest.raises(InputError, match=f"`{next(iter(keywords))}` does not apply"):
        goishi.sweep(**keywords)
