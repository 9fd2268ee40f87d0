"""Slips and damage that the parsers once misread or fell over. scripts/fuzz.py looks for more."""

import pytest

from goishi import InputError
from goishi.equipment.material_file import find_material
from goishi.errors import EngineError
from goishi.exporting.manifest import manifest_path, write_manifest
from goishi.files.kinds import Kind
from goishi.files.losses import what_is_lost
from goishi.gtp.engine import GtpEngine
from goishi.lab.sweep.columns import COLUMNS
from goishi.lab.sweep.criterion import Criterion
from goishi.lab.sweep.experiment import read_experiment
from goishi.lab.sweep.plan import make_plan
from goishi.records.reading import read_record
from goishi.viewer.settings import Settings, settings_path


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "input").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "input"

    return save


@pytest.mark.parametrize("read", [find_material, lambda path: read_experiment(path, {})])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("friction = 0.3\nFriction = 0.5", "'friction' twice"),
        ("friction = 0,4", "'friction = 0,4' is not TOML.* decimals take a point"),
        ("name = “mine”", "straight quotes"),
        pytest.param("friction = " + "9" * 5000, "not TOML", id="long"),
    ],
)
def test_a_slip_in_toml_is_named(saved, read, line, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(f"version = 1\n{line}\n"))


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"tilt_deg": "0...10"}, "two dots"),
        ({"tilt_deg": "0...10", "sample": 5}, "two dots"),
        ({"tilt_deg": "0…10"}, "two dots"),
        ({"material": "x" * 300}, "nor a file"),
        ({"repeat": "5\udca0"}, "`repeat`"),  # from a terminal in another encoding
    ],
)
def test_a_slip_in_a_typed_value_is_named(keywords, cause):
    with pytest.raises(InputError, match=cause):
        make_plan(keywords)


def test_a_printed_minus_sign_is_a_minus():
    assert make_plan({"direction_deg": "\N{MINUS SIGN}5..5:5"}).axes["direction_deg"] == [-5, 0, 5]


def test_a_criterion_gets_no_advice_from_python(recwarn):
    assert Criterion("drift<5and settled", COLUMNS).limits == {"drift_mm": [5], "settled": []}
    assert not recwarn


def test_a_record_that_was_saved_again_from_utf_16_is_read(saved):
    assert read_record(saved("(;CA[UTF-16]SZ[9]PB[José];B[aa])")).black_player == "José"


def test_a_damaged_array_is_named(saved):
    with pytest.raises(InputError, match="damaged"):
        read_record(saved(b'\x93NUMPY\x01\x00\x10\x00{"descr": (((   \n'))


@pytest.mark.parametrize(("last", "moves"), [("15 15", 2), ("15 1\n", 2), ("15 1", 1), ("15", 1)])
def test_a_gib_file_that_is_cut_within_a_move_gains_no_wrong_stone(saved, last, moves):
    record = read_record(saved(f"\\HS\n\\HE\n\\GS\nSTO 0 2 1 3 3\nSTO 0 3 2 {last}"))
    assert record.moves == moves
    assert "cut off" in record.warnings[0]


def test_ranges_are_refused_before_they_fill_the_memory(monkeypatch):
    monkeypatch.setattr("goishi.typed_values._MOST_ITEMS", 100)
    with pytest.raises(InputError, match="1 to 100 values"):
        make_plan({"direction_deg": "0..60,0..60,never reached"})


def test_a_setting_that_is_not_unicode_has_its_default():
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text(r'{"muted": true, "new_game": {"board": "9\ud800"}}')
    settings = Settings.load()
    assert settings.muted
    assert settings.new_game.board == "19"


def test_an_engines_command_with_a_null_is_refused():
    with pytest.raises(EngineError, match="null character"):
        GtpEngine(["engine", "--name=a\0"], timeout_s=1)


def test_a_damaged_input_is_lost_by_any_other_bytes():
    assert what_is_lost(Kind.EXPERIMENT, b'{"versions": ', b'{"versions": {}}') == "what it holds"


def test_a_manifests_row_whose_name_is_too_long_for_a_file_is_dropped(tmp_path):
    manifest = tmp_path / "manifest.csv"
    write_manifest(manifest, [{"file": "a" * 300}])
    write_manifest(manifest, [{"file": "b.stl"}])
    assert [line.split(",")[0] for line in manifest.read_text().splitlines()] == ["file", "b.stl"]


def test_a_manifest_of_blank_lines_is_not_taken_for_ours(tmp_path):
    (tmp_path / "manifest.csv").write_text("\n\n")
    assert manifest_path(tmp_path).name != "manifest.csv"
