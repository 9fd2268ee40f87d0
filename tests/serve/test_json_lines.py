import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from goishi import read_record
from goishi.serve.json_lines import MAX_LINE_BYTES, serve

MANUAL = Path(__file__).parents[2] / "docs/serve.md"
EVERY_REQUEST = Path(__file__).with_name("transcript.txt")


def transcript(file):
    """Return each request of a file, with its shortened answer."""
    return re.findall(r"^> (.*)\n< (.*)$", file.read_text("utf-8"), re.MULTILINE)


def is_shortened(shown, answer):
    if isinstance(shown, dict):
        return all(key in answer and is_shortened(value, answer[key]) for key, value in shown.items())
    if isinstance(shown, list):
        return len(shown) == len(answer) and all(map(is_shortened, shown, answer))
    if type(answer) is float:
        return answer == pytest.approx(shown, abs=0.15 if abs(shown) > 0.1 or not shown else 0)
    return shown == answer


def answers(*requests):
    lines = (r if isinstance(r, bytes) else json.dumps({"id": 1} | r).encode() for r in requests)
    serve(io.BytesIO(b"\n".join(lines)), output := io.BytesIO())
    return [json.loads(line) for line in output.getvalue().splitlines()]


def test_the_manuals_example_is_what_the_server_says():
    requests, shown = zip(*transcript(MANUAL), strict=True)
    for expected, answer in zip(shown, answers(*map(str.encode, requests)), strict=True):
        assert is_shortened(json.loads(expected), answer), answer


@pytest.mark.usefixtures("opengl")
def test_a_later_server_replaces_a_picture_and_its_annotations(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for width in (32, 48):
        picture = {"path": "a.png", "annotations": "a.json", "resolution": [width, 32], "draft": True}
        _, answer = answers({"cmd": "new", "board": 3}, {"cmd": "render", "game": 1, **picture})
        assert "error" not in answer
        assert json.loads(Path("a.json").read_text())["resolution"] == [width, 32]


@pytest.mark.usefixtures("opengl")
def test_the_process_answers_every_kind_of_request_line_by_line(tmp_path):
    command, pipe = [sys.executable, "-m", "goishi", "serve"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, cwd=tmp_path) as server:
        for request, shown in transcript(EVERY_REQUEST):
            print(request, file=server.stdin, flush=True)
            answer = json.loads(server.stdout.readline())
            assert is_shortened(json.loads(shown), answer), (request, answer)
            assert ("ok" in answer) != ("error" in answer)
        assert (*server.communicate(), server.returncode) == ("", "", 0)
    assert len(transcript(EVERY_REQUEST)) == 21
    assert Image.open(tmp_path / "game.png").size == (320, 180)


BAD = [
    b"{",
    b"[]",
    b"null",
    b"\xff\xfe",
    b"[" * 100_000,
    b'{"id":1,"x":' + b"[" * 100_000,
    b'{"cmd": "pass", "game": 1}',
    b'{"id": NaN, "cmd": "pass", "game": 1}',
    b'{"id": 1e999, "cmd": "pass", "game": 1}',
    b'{"id": "\\ud800"}',
    b'{"id": 1, "cmd": "pass", "game": 1' + b" " * 3 * MAX_LINE_BYTES + b"}",
    {"cmd": "juggle"},
    {"cmd": ["pass"]},
    {"cmd": "pass"},
    {"cmd": "pass", "game": 9},
    {"cmd": "pass", "game": True},
    {"cmd": "pass", "game": 1, "twice": True},
    {"cmd": "close", "game": 9},
    {"cmd": "undo", "game": 2},
    {"cmd": "play", "game": 1},
    {"cmd": "play", "game": 1, "point": "C3"},
    {"cmd": "play", "game": 1, "point": "Z9"},
    {"cmd": "play", "game": 1, "at_mm": [0, 0]},
    {"cmd": "play", "game": 1, "point": "A1", "gesture": "juggle"},
    {"cmd": "play", "game": 2, "point": "A1"},
    {"cmd": "play", "game": 2, "at_mm": [500, 0]},
    {"cmd": "play", "game": 2, "at_mm": [0]},
    {"cmd": "snap", "game": 2, "at_mm": [1e300, 0]},
    {"cmd": "score", "game": 1, "dead": ["A1"]},
    {"cmd": "score", "game": 2, "dead": ["1"]},
    {"cmd": "save", "game": 1, "path": ""},
    {"cmd": "save", "game": 1, "path": "a\0b"},
    {"cmd": "save", "game": 2, "path": "a.sgf"},
    {"cmd": "open", "path": "-"},
    {"cmd": "render", "game": 1, "path": "a.mp4"},
    {"cmd": "render", "game": 1, "path": "a.png", "resolution": [9**9, 9]},
    {"cmd": "new", "board": 99},
    {"cmd": "new", "board": "5x7", "rules": "voronoi"},
    {"cmd": "new", "seed": -1},
    {"cmd": "new", "handicap": 10**400},
    {"cmd": "new", "width_mm": 40, "height_mm": 9},
    {"cmd": "new", "material": "x" * 999},
    {"cmd": "drop", "tilt_deg": 999},
    {"cmd": "drop", "solver": "guess"},
    {"cmd": "drop", "width_mm": 22},
]


def test_each_bad_request_gets_an_error_and_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opening = [
        {"cmd": "new", "board": 5},
        {"cmd": "new", "board": 5, "rules": "voronoi"},
        {"cmd": "play", "game": 1, "point": "C3"},
    ]
    ending = [
        {"cmd": "play", "game": 1, "point": "C4"},
        {"cmd": "play", "game": 2, "at_mm": [5, 5]},
        {"cmd": "new"},
    ]
    replies, undisturbed = answers(*opening, *BAD, *ending), answers(*opening, *ending)
    assert replies[:3] + replies[-3:] == undisturbed
    for request, reply in zip(BAD, replies[3:-3], strict=True):
        assert reply.get("kind") in ("invalid", "illegal"), (str(request)[:80], reply)
    assert not list(tmp_path.iterdir())


def test_lines_as_windows_writes_them_and_blank_lines_are_taken():
    assert [
        reply["ok"] for reply in answers(b'\xef\xbb\xbf{"id":1,"cmd":"new"}\r', b"\r", b"", {"cmd": "new"})
    ] == [True] * 2


def test_a_trajectory_ends_at_the_resting_pose():
    _, played = answers(
        {"cmd": "new", "board": 5}, {"cmd": "play", "game": 1, "point": "C3", "trajectory": True}
    )
    (stone,), (track,) = played["stones"], played["trajectory"]["tracks"]
    assert track["frames"][-1] == pytest.approx(stone["position_mm"] + stone["quaternion"], abs=1e-6)
    assert played["trajectory"]["impacts"][0]["struck"] == "board"


def test_a_pour_is_that_of_the_command_and_has_its_contacts(goishi):
    request = {"cmd": "pour", "count": 2, "into": "box", "box_mm": [50, 50], "taps": 1, "contacts": True}
    (served,) = answers(request)
    printed = json.loads(
        goishi("pour", "--count", 2, "--into", "box", "--box", "50x50", "--taps", 1, "--json").out
    )
    assert printed.items() <= served.items()
    assert {contact["stone"] for contact in served["contacts"]} == {0, 1}


def test_a_drop_is_that_of_the_command(goishi):
    (served,) = answers({"cmd": "drop", "size": 30, "gap_mm": 5, "spin_rad_s": 9, "color": "black"})
    command = json.loads(
        goishi("drop", "--size", 30, "--gap", 5, "--spin", 9, "--color", "black", "--json").out
    )
    assert served == command | {"id": 1, "ok": True}


def test_a_move_that_was_undone_is_not_saved(tmp_path):
    moves = [{"cmd": "play", "game": 1, "point": point} for point in ("C3", "B2")]
    answers(
        {"cmd": "new", "board": 5},
        *moves,
        {"cmd": "undo", "game": 1},
        {"cmd": "save", "game": 1, "path": str(tmp_path / "a.sgf")},
    )
    assert read_record(tmp_path / "a.sgf").moves == 1
