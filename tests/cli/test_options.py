"""Walks every command's options, so that a new one is held to the same rules as the others."""

import shutil
from pathlib import Path

import pytest

from goishi.cli.main import goishi as commands
from goishi.lab.sweep.plan import SWEEP_PARAMETERS
from goishi.library.exporting import EXPORT_PARAMETERS
from goishi.library.rendering import RENDER_PARAMETERS

# A value for each option that is not its default. A new option fails the tests until it has one.
VALUES = {
    "--size": "30", "--width": "20", "--height": "8", "--bevel": "1", "--color": "black",
    "--material": "glass", "--shape": "chinese", "--board": "4", "--board-style": "chinese", "--seed": "3",
    "--gesture": "slide", "--style": "casual", "--scatter": "0.2", "--reach-bias": "0.2", "--solver": "exact",
    "--move": "1", "--moves": "2..", "--game": "2", "--encoding": "utf-16", "--rules": "voronoi",
    "--komi": "3", "--handicap": "2", "--black": "random", "--white": "random", "--player": "random",
    "--think": "0.01", "--engine-timeout": "5", "--resolution": "32x32", "--speed": "2", "--volume": "0.1",
    "--tolerance": "0.4", "--triangles": "99", "--units": "in", "--up": "y", "--format": "stl", "--lods": "2",
    "--pin": "1", "--count": "2", "--grooves": "1", "--thickness": "9", "--tiles": "100",
    "--clearance": "0.4", "--contact-sheet": "out/sheet.png", "--item": "lid", "--output": "out/other.sgf",
    "--look": "1",
}  # fmt: skip


@pytest.fixture(autouse=True)
def records(goishi):
    Path("game.sgf").write_text("(;SZ[3];B[aa];W[bb])")
    Path("voronoi.json").write_bytes((Path(__file__).parents[1] / "released/voronoi.json").read_bytes())


def options_of(name):
    """Each option of a command as it is typed, and whether it takes a value."""
    options = (each for each in commands.commands[name].params if each.param_type_name == "option")
    return {(each.secondary_opts or each.opts)[-1]: not each.is_flag for each in options}


# Each line has the options whose effect its output cannot show.
@pytest.mark.parametrize(
    ("line", "unseen"),
    [
        ("show game.sgf", ""),
        ("convert game.sgf out/a.txt", ""),
        ("settle game.sgf --json", "--json --output"),
        # In Voronoi Go the seed matters only once a stone is dropped on another, or is captured.
        ("settle voronoi.json --json --move 1", "--json --output --move --rules --seed"),
        ("match --board 2 -o out/a.sgf", ""),
        ("mesh --item stone --format glb --no-textures --up z -o out", "--no-textures"),
        ("mesh --item board --board 3 --format glb --no-textures --up z -o out", "--no-textures"),
        # These stones are large enough for their set to need a larger bowl.
        ("mesh --item bowl --size 50 --format glb --no-textures --up z -o out", "--no-textures"),
    ],
)
def test_each_option_takes_effect_or_is_refused_in_one_line(goishi, monkeypatch, line, unseen):
    # One move is enough of a match.
    monkeypatch.setattr("goishi.game.match.play_match", lambda table, *_: table.play("A1"))

    def outcome(*more):
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        run = goishi(*line.split(), *more)
        if run.status:
            assert run.status == 2
            assert run.err.count("\n") == 1, more
            return None
        return run.out, {path.name: path.read_bytes() for path in Path("out").rglob("*.*") if path.is_file()}

    plain = outcome()
    assert plain
    assert outcome() == plain
    ignored = [
        flag
        for flag, takes_value in options_of(line.split()[0]).items()
        if flag not in unseen.split() and outcome(flag, *[VALUES[flag]] if takes_value else []) == plain
    ]
    assert not ignored, ignored


def test_an_engine_with_no_window_refuses_the_options_of_one(goishi):
    of_the_game = {"--player", "--think", "--board", "--rules", "--komi", "--seed", "--window"}
    for flag, takes_value in options_of("gtp").items():
        if flag not in of_the_game:
            run = goishi("gtp", flag, *[VALUES[flag]] if takes_value else [])
            assert run.status == 2, flag
            assert "does not apply" in run.err or "go together" in run.err


@pytest.mark.parametrize(
    "line",
    [
        "drop --clearance 1",
        "pour --camera overhead",
        "pour -o a.glb --resolution 64x64",
        "pour -o a.png --fps 10",
        "pour -o a.gif --annotations a.json",
        "pour -o a.png --triangles 99",
        "pour -o a.stl --collider",
        "pour --into bowl -o a.png --no-bowls",
        "pour --into bowl -o a.glb --no-bowls",
        "wobble --fps 10",
        "wobble --no-plot",
        "wobble --camera 0,45",
        "wobble -o a.gif --volume 0.1",
        "wobble -o a.gif --clearance 1",
        "wobble -o a.png --speed 2",
        "wobble -o a.glb --speed 2",
        "wobble -o a.glb --no-plot",
        "render game.sgf -o a.png --pace 1",
        "render game.sgf -o a.png --moves 1..2",
        "render game.sgf -o a.png --connections",
        "render voronoi.json -o a.png --coordinates",
        "play --free-handicap",
        "mesh -o a --shape chinese --halves --pin 1",
        "sweep -o a --seed 1",
    ],
)
def test_an_option_that_this_output_has_no_use_for_is_named(goishi, line):
    run = goishi(*line.split())
    last = next(word for word in reversed(line.split()) if word.startswith("--"))
    assert run.status == 2
    assert run.err.startswith(f"goishi: {last} does not apply here: it is for ")
    assert sorted(path.name for path in Path().iterdir()) == ["game.sgf", "voronoi.json"]


@pytest.mark.parametrize(
    ("line", "parameters"),
    [
        ("sweep -o a", SWEEP_PARAMETERS),
        ("mesh -o a", EXPORT_PARAMETERS),
        ("render game.sgf -o a.gif", RENDER_PARAMETERS),
    ],
)
def test_every_limit_names_the_number_as_it_was_typed(goishi, line, parameters):
    flags = options_of(line.split()[0])
    limited = {f"--{each.option.replace('_', '-')}": each for each in parameters.values() if each.limits}
    assert len(limited.keys() & flags) >= 3
    for flag in limited.keys() & flags:
        high = int(limited[flag].limits[1])
        typed = {int: f"{high + 1}", float: f"{high + 1}.0000001"}.get(limited[flag].type, f"{high}.0001,0,0")
        assert goishi(*line.split(), flag, typed).err.endswith(f", not {typed}\n")


@pytest.mark.parametrize(
    "line",
    [
        "drop --friction 2.0000001",
        "drop --width 22 --height 22.0000001",
        "mesh -o a --height 9 --width 1000001",
        "match -o a.sgf --komi 1000001",
        "settle game.sgf --scatter 0.2000001",
    ],
)
def test_a_limit_that_is_checked_further_in_keeps_every_digit(goishi, line):
    assert line.split()[-1] in goishi(*line.split()).err
