"""Nothing is lost: the rule on replacing files, through every command, `serve` and the library."""

import io
import json
import os
import shutil
import stat
import sys
from pathlib import Path

import click
import msgspec
import pytest

import goishi as library
from goishi.cli.main import goishi as commands
from goishi.cli.outputs import OUTPUTS
from goishi.equipment.material_file import find_material
from goishi.errors import InputError
from goishi.files import read_text, require_replaceable, written_whole
from goishi.files.kinds import Kind, kind_of
from goishi.files.ledger import command_ledger
from goishi.serve.json_lines import serve
from goishi.serve.requests import COMMANDS
from tests.support.folders import assert_refused, contents

ROOT = Path(__file__).parent.parent
GAME = "(;SZ[5]PB[Kuro]C[A short game];B[bb];W[cc](;B[dd])(;B[ab]C[or here]))"
COLLECTION = GAME + "\n(;SZ[5]PB[Other];B[aa])"
MATERIAL = '# From the shop\nversion = 1\nname = "jade #2"\nfriction = 0.3  # measured\n'
NOTES = "Buy milk. The game began (;B[aa]) and was long.\n"

BRIEF, SMALL = "--duration 0.05", "--resolution 32x32"
# Every way of writing a named file: the parameter, a command that ends with it, and the files to try.
WRITERS = [
    ("output", "mesh --triangles 60 -o", "a.obj a.stl a.ply a.glb a.3mf a.urdf"),
    ("contact_sheet", "mesh --triangles 60 -o batch --contact-sheet", "a.png"),
    ("output", "convert game.sgf", "a.sgf a.txt"),
    ("output", "settle game.sgf --move 1 --tolerance 1 -o", "a.3mf"),
    ("output", f"render game.sgf --move 1 {SMALL} -o", "a.png"),
    ("output", f"wobble {BRIEF} {SMALL} --fps 2 -o", "a.gif a.mp4"),
    ("output", f"drop {BRIEF} -o", "a.glb"),
    ("output", f"pour --count 1 --into box {SMALL} -o", "a.png"),
    ("output", "pour --count 1 --into box -o", "a.stl"),
    ("trace", f"drop {BRIEF} --trace", "a.csv a.dat"),
    ("plot", f"drop {BRIEF} --plot", "a.svg a.pdf"),
    ("output", "fit wobble.csv -o", "a.toml"),
    ("plot", "fit wobble.csv --plot", "a.png"),
    ("plot", "pour --count 1 --into box --plot", "a.svg"),
    ("contacts", "pour --count 1 --into box --contacts", "a.csv"),
    ("annotations", f"pour --count 1 --source stream {SMALL} --draft -o b.png --annotations", "a.json"),
    ("annotations", f"wobble {BRIEF} {SMALL} --draft -o b.png --annotations", "a.json"),
    ("annotations", f"render game.sgf --move 1 {SMALL} --draft -o b.png --annotations", "a.json"),
    ("output", "match --board 2 --gesture snap -o", "a.sgf"),
]
TESTED_APART = {("sweep", "output"), ("sweep", "plot")}
INPUTS = {("mesh", "listing"), ("sweep", "experiment"), ("fit", "path")}
NAME_NO_OUTPUT = {"demo", "play", "replay", "sandbox", "validate", "show", "gtp", "serve", "doctor"}
SERVED_WRITERS = {"save": ("a.sgf", {}), "render": ("a.png", {"resolution": [32, 32]})}


@pytest.fixture(autouse=True)
def users_files(goishi):
    for name, text in {"game.sgf": GAME, "games.sgf": COLLECTION, "my.toml": MATERIAL}.items():
        Path(name).write_text(text)


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


def kept(permissions):
    """The permissions as the system keeps them. Windows knows only whether a file is read-only."""
    return 0o666 if sys.platform == "win32" else permissions


def served(*requests):
    """Each answer's error, or None."""
    whole = ({"id": 1} | ({} if r["cmd"] == "open" else {"game": 1}) | r for r in requests)
    lines = "\n".join(map(json.dumps, whole)).encode()
    serve(io.BytesIO(lines), answers := io.BytesIO())
    return [json.loads(line).get("error") for line in answers.getvalue().splitlines()]


def test_every_command_and_request_that_can_write_is_tested_here():
    tested = {(command.split()[0], parameter) for parameter, command, _ in WRITERS} | TESTED_APART
    paths = {
        (name, parameter.name)
        for name, command in commands.commands.items()
        for parameter in command.params
        if isinstance(parameter.type, click.Path | click.File)
        or (parameter.name in OUTPUTS and not getattr(parameter, "is_flag", False))
    }
    assert paths - INPUTS == tested
    assert {parameter for _, parameter in tested} == OUTPUTS.keys()
    assert {name for name, _ in tested} | NAME_NO_OUTPUT == commands.commands.keys()
    with_paths = {
        name
        for name, request in COMMANDS.items()
        if "path" in {f.name for f in msgspec.structs.fields(request)}
    }
    assert with_paths == {"open", *SERVED_WRITERS}


@pytest.mark.parametrize(
    ("parameter", "command", "name"),
    [(parameter, command, name) for parameter, command, names in WRITERS for name in names.split()],
)
def test_a_command_replaces_only_its_own_kind_and_keeps_the_permissions(goishi, parameter, command, name):
    if command.startswith("fit"):
        goishi("drop", "--tilt", 5, "--duration", 0.6, "--trace", "wobble.csv")
    path, command = Path(name), f"{command} {name}"
    for other in (NOTES.replace("(;", ""), MATERIAL if name.endswith("sgf") else GAME):
        path.write_text(other)
        assert_refused(goishi, command, f"{name} would be lost")
    path.write_text("")
    path.chmod(0o444)
    assert_refused(goishi, command, "read-only")
    path.chmod(0o640)
    assert (goishi(*command.split()).status, mode(name)) == (0, kept(0o640))
    # What it wrote passes both checks, the early and the late, that a second run would make.
    written = path.read_bytes()
    with command_ledger([path]):
        require_replaceable(path, OUTPUTS[parameter])
        with written_whole(path) as stream:
            stream.write(written)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert games.sgf games.sgf --game 2", "would lose games"),
        ("convert games.sgf folder/../games.sgf --game 1", "would lose games"),
        ("convert games.sgf link.sgf --game 1", "would lose games"),
        ("convert hard.sgf games.sgf --game 1", "would lose games"),
        ("convert mail.sgf mail.sgf", "the text outside its games"),
        ("convert cut.sgf cut.sgf", "the text outside its games"),
        ("convert komi.sgf komi.sgf", "its KM property"),
        ("convert legacy.sgf legacy.sgf --encoding utf-8", "text that is in another encoding"),
        ("convert legacy.sgf legacy.sgf", "its encoding was only guessed"),
        ("convert record.txt record.txt --move 2", "it is an SGF record, not a plain diagram"),
        ("convert diagrams.txt diagrams.txt", "is an input too"),
        ("match --board 2 -o notes.txt", "it is not an SGF record"),
        ("drop --material my.toml --trace my.toml", "it is a material file"),
        ("drop --trace game.sgf", "it is an SGF record"),
        ("drop --trace list.csv", "it is not a drop's trace"),
        ("drop --trace a.png --plot folder/../a.png", "two of the outputs"),
        ("drop --trace a.csv --plot game.sgf/a.png", "Not a directory"),
        ("drop --trace folder", "Is a directory"),
        ("fit list.csv -o experiment.toml", "it is not a material file"),
    ],
)
def test_what_would_be_lost_is_named_before_any_work(goishi, monkeypatch, command, cause):
    monkeypatch.delattr("goishi.physics.bullet.world.BulletWorld.__init__")
    Path("folder").mkdir()
    Path("link.sgf").symlink_to("games.sgf")
    Path("hard.sgf").hardlink_to("games.sgf")
    shutil.copy(ROOT / "examples/thickness.toml", "experiment.toml")
    for name, text in {
        "mail.sgf": f"Dear Ann, here is our game.\n{GAME}",
        "cut.sgf": "(;SZ[5];B[aa]C[A long comment, cut o",
        "komi.sgf": "(;SZ[5]KM[six and a half];B[aa])",
        "legacy.sgf": "(;SZ[5]PB[José];B[aa])",
        "record.txt": GAME,
        "diagrams.txt": "X O\n. .\n\n. X\nO .\n",
        "notes.txt": NOTES,
        "list.csv": "t_s,tilt_deg\n0,10\n",
    }.items():
        Path(name).write_text(text, "cp1252")
    assert_refused(goishi, command, cause)


@pytest.mark.parametrize("piped", [False, True])
def test_standard_input_is_an_input_too(goishi, monkeypatch, piped):
    source = "games.sgf"
    if piped:
        source, sink = os.pipe()
        os.write(sink, Path("games.sgf").read_bytes())
        os.close(sink)
    with open(source) as stream:  # noqa: PTH123
        monkeypatch.setattr(sys, "stdin", stream)
        assert_refused(goishi, "convert - games.sgf --game 2", "would lose games")


def test_an_input_is_replaced_when_it_loses_nothing(goishi):
    Path("games.sgf").write_text(COLLECTION.replace("Kuro", "José").replace("[aa]", "[tt]"), "cp1252")
    assert goishi("convert", "games.sgf", "games.sgf", "--encoding", "cp1252").status == 0
    text = Path("games.sgf").read_text("utf-8")
    assert all(part in text for part in ("José", "or here", "Other", "UTF-8"))


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("0.3", "0.4", None),
        ("jade #2", "my", "its name"),
        ("# measured", "", "its comments"),
        ("friction", "restitution", "its friction"),
    ],
)
def test_a_material_that_was_read_keeps_its_name_keys_and_comments(old, new, lost):
    find_material("my.toml")
    try:
        with written_whole(Path("my.toml")) as stream:
            stream.write(MATERIAL.replace(old, new).encode())
    except InputError as error:
        assert f"would lose {lost};" in str(error)
    assert Path("my.toml").read_text() == (MATERIAL if lost else MATERIAL.replace(old, new))


def test_a_material_in_a_legacy_encoding_may_be_saved_again_in_utf_8():
    Path("my.toml").write_text("# Mesuré à la règle, près de la fenêtre, en été\n" + MATERIAL, "cp1252")
    text = read_text(Path("my.toml"), 1000)
    with written_whole(Path("my.toml")) as stream:
        stream.write(text.encode())
    assert "Mesuré" in Path("my.toml").read_text("utf-8")


def test_a_sweep_replaces_only_its_own_files(goishi):
    parquet = pytest.importorskip("pyarrow.parquet")
    command = f"sweep {BRIEF} --jobs 1 --parquet -o ."
    parquet.write_table(sys.modules["pyarrow"].table({"trial": [1], "mine": [2]}), "trials.parquet")
    assert_refused(goishi, command, "trials.parquet would be lost")
    Path("trials.parquet").unlink()
    for name in ("trials.csv", "report.html", "experiment.json"):
        Path(name).write_text(NOTES)
        assert_refused(goishi, command, "choose another folder")
        assert Path(name).read_text() == NOTES
        Path(name).unlink()
    assert goishi(*command.split()).status == 0
    Path("report.html").chmod(0o600)
    assert (goishi(*command.split()).status, mode("report.html")) == (0, kept(0o600))
    Path("report.html").write_bytes(Path("report.html").read_bytes().replace(b"</h1>", b"</h1>My note"))
    assert_refused(goishi, command, "report.html would be lost")
    Path("report.html").write_text("<!doctype html><title>My own findings</title>")
    assert_refused(goishi, command, "report.html would be lost")


def test_an_unfinished_sweeps_table_that_was_edited_is_kept_aside(goishi):
    command = f"sweep {BRIEF} --solver exact --tilt 5,6 --jobs 1 -o .".split()
    goishi(*command)
    table = Path("trials.csv").read_bytes()
    edited = table.replace(b"\n", b",my note\n")
    Path("trials.csv").rename("trials.csv.partial").write_bytes(edited)
    assert goishi(*command).status == 0
    assert Path("trials.csv").read_bytes() == table
    assert Path("trials-edited.csv").read_bytes() == edited


def test_a_link_stays_and_its_file_is_replaced(goishi):
    Path("link.sgf").symlink_to("game.sgf")
    Path("game.sgf").chmod(0o600)
    assert goishi("convert", "games.sgf", "link.sgf", "--game", 2).status == 0
    assert Path("link.sgf").is_symlink()
    assert mode("game.sgf") == kept(0o600)
    assert "Other" in Path("game.sgf").read_text()


def test_a_device_is_written_to(goishi):
    assert goishi("drop", *BRIEF.split(), "--trace", os.devnull).status == 0
    assert Path(os.devnull).is_char_device()


def test_a_new_writer_is_safe_without_saying_anything():
    def write(name, data):
        with command_ledger([Path("named.bin")]), written_whole(Path(name)) as stream:
            stream.write(data)

    Path("named.bin").write_bytes(b"\1 of an unknown kind")
    before = contents()
    with pytest.raises(InputError, match="another kind"):
        write("named.bin", b"\2 of another")
    with pytest.raises(InputError, match="did not make it"):
        write("game.sgf", b"(;SZ[9])")
    assert contents() == before


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"# Blender 4.2\r\nmtllib a.mtl\r\no Cube\r\nv -1 0 0\r\n", Kind.OBJ),
        (b"\x64\x86\x05\x00 a compiler's object file", None),
        (b"solid cube\n  facet normal 0 0 1\n", Kind.STL),
        (b"solid, says its header".ljust(80) + b"\1\0\0\0" + bytes(50), Kind.STL),
        (b"\0\0\0\x14ftypqt  ", None),
        (b'<?xml version="1.0"?>\n<!-- Inkscape -->\n<svg>', Kind.SVG),
        (b"<!doctype html><title>Mine</title><svg>", None),
        (GAME.encode("utf-16"), Kind.SGF),
        (b"\xef\xbb\xbft_s;x_mm;y_mm;z_mm;qx;qy\r\n", Kind.TRACE),
        (b"X O .\n. . X\n", Kind.DIAGRAM),
        (b"X O .\n. . X\nBlack lives by playing at the 1-1 point.\n", None),
        (b"0.0 10.5\n0.1 9.5\n", None),
        (b"version = 1\nfriction = 0.3\n", Kind.MATERIAL),
        (b"version = 1\nfriction = [0.3, 0.4]\n", None),
    ],
)
def test_other_programs_files_are_known_by_their_content(data, kind):
    Path("file").write_bytes(data)
    assert kind_of(Path("file")) is kind


@pytest.mark.parametrize("request_name", SERVED_WRITERS)
def test_serve_replaces_only_its_own_kind_and_keeps_the_permissions(request_name):
    name, fields = SERVED_WRITERS[request_name]
    requests = {"cmd": "open", "path": "game.sgf"}, {"cmd": request_name, "path": name, **fields}
    Path(name).write_text(MATERIAL)
    assert "would be lost" in served(*requests)[-1]
    assert Path(name).read_text() == MATERIAL
    Path(name).write_text("")
    Path(name).chmod(0o600)
    assert (served(*requests, requests[-1]), mode(name)) == ([None] * 3, kept(0o600))


@pytest.mark.parametrize("name", ["game.sgf", "game.json"])
def test_serve_saves_an_opened_game_in_place_while_it_keeps_what_it_held(name):
    move = {"point": "E1"}
    if name == "game.json":
        pytest.importorskip("voronoi_go")
        shutil.copy(ROOT / "tests/game/saved_version_1.json", name)
        move = {"at_mm": [-40, 40]}
    save, undo = {"cmd": "save", "path": name}, {"cmd": "undo"}
    opening = {"cmd": "open", "path": name}
    *errors, last = served(opening, save, {"cmd": "play", **move}, save, undo, save, undo, save)
    assert errors == [None] * 7
    # SGF keeps a record's move that was undone. Voronoi Go has no variations to keep it in.
    assert last is None if name == "game.sgf" else "would lose moves" in last


def test_a_game_of_voronoi_go_is_not_saved_over_a_note_on_one_of_its_moves():
    pytest.importorskip("voronoi_go")
    game = json.loads((ROOT / "tests/game/saved_version_1.json").read_text())
    game["moves"][0]["note"] = "a fine move"
    Path("game.json").write_text(json.dumps(game))
    with pytest.raises(InputError, match="would lose its note"):
        library.Table.from_record("game.json").save("game.json")


def test_a_placeholder_under_the_right_suffix_is_replaced(goishi):
    for name in ("a.csv", "a.txt"):
        Path(name).write_text("to come")
    assert [goishi("drop", *BRIEF.split(), "--trace", name).status for name in ("a.csv", "a.txt")] == [0, 2]


def test_serve_and_the_library_keep_a_collections_other_games():
    assert "would lose games" in served(*({"cmd": cmd, "path": "games.sgf"} for cmd in ("open", "save")))[-1]
    with pytest.raises(InputError, match="would lose games"):
        library.write_record("games.sgf", library.read_record("games.sgf", game=2))
    with pytest.raises(InputError, match="would lose games"):
        library.Table.from_record(library.read_record("games.sgf", game=1)).save("games.sgf")
    assert Path("games.sgf").read_text() == COLLECTION


def test_the_library_replaces_its_own_kind_and_what_it_wrote_itself():
    with pytest.raises(InputError, match="it is a material file"):
        library.Table(5).save("my.toml")
    for record in (library.read_record("game.sgf"), library.read_record("games.sgf", game=2)):
        library.write_record("scratch.sgf", record)
        assert library.read_record("scratch.sgf").black_player == record.black_player
