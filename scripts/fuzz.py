"""Give each of Goishi's parsers mutated samples, and print what it mishandles.

Usage, from the project's root: .venv/bin/python -m scripts.fuzz [SECONDS [SEED [PARSER ...]]]

A fault is any exception but an InputError or an EngineError, a failed round trip, or an input that takes too
long or too much memory. The shortest input for each fault is kept in a temporary folder. It needs Linux.
"""

import io
import json
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import av
import msgspec
import numpy as np

from goishi import Table, typed_values
from goishi.core.color import Color
from goishi.core.quantities import Quantity, fields_for
from goishi.equipment.goban import Goban, Point
from goishi.equipment.material_file import find_material, find_surface, write_material
from goishi.equipment.stones import StoneSpec
from goishi.errors import EngineError, InputError
from goishi.exporting.destination import FileForm
from goishi.exporting.manifest import write_manifest
from goishi.exporting.printing.settings import Printing
from goishi.exporting.spec import MODEL_PARAMETERS, Detail, Variety
from goishi.exporting.stone_list import read_stone_list
from goishi.files import require_replaceable
from goishi.files.kinds import kind_of
from goishi.files.losses import what_is_lost
from goishi.game.loading import load_config, load_game
from goishi.graphics.follower import Follower, Watched
from goishi.gtp.engine import GtpEngine
from goishi.gtp.server import GtpServer
from goishi.lab.fit.film.reel import Reel
from goishi.lab.fit.measurement import read_measurement
from goishi.lab.sweep.columns import COLUMNS
from goishi.lab.sweep.criterion import Criterion
from goishi.lab.sweep.experiment import read_experiment
from goishi.lab.sweep.folder import SweepFolder
from goishi.lab.sweep.plan import SWEEP_PARAMETERS, make_plan
from goishi.lab.sweep.record import SweepRecord
from goishi.lab.sweep.result import Sweep
from goishi.players.bots import RandomBot
from goishi.players.player import Situation
from goishi.records.nodes import read_markup
from goishi.records.reading import parse_any_record, read_any_record, read_record
from goishi.records.record import Record
from goishi.records.writing import write_record
from goishi.rules.go.config import GameConfig
from goishi.rules.go.steps import Move
from goishi.serve.json_lines import serve
from goishi.video.cameras import table_camera
from goishi.video.spec import PICTURE_PARAMETERS, Framing, Output
from goishi.viewer.games.recent import RecentGames
from goishi.viewer.settings import Settings, settings_path

ROOT = Path(__file__).resolve().parents[1]
RELEASED = ROOT / "tests/released"
MOST_SECONDS, MOST_GROWTH_KB, MOST_BYTES = 4, 200_000, 20_000
NUMBERS = b"0 -1 1 2 19 26 0.5 1e-9 1e-320 1e9 1e308 -1e308 1e999 nan inf 1_0 99999999999999999999999".split()
SIGNS = [*"\0\t\n\r\x0b\x1b\x85\u2028\ufeff\xa0 \"'\\[](){};:,.=#$|-²٣İſ碁"]
SIGNS += ["..", "null", "true", "[]", "{}", '""', "\\u0000", "\\ud800"]
TOKEN = re.compile(rb"-?[0-9][0-9.]*|[A-Za-z_]+|.", re.DOTALL)


def mutated(data: bytes, other: bytes, draw: random.Random) -> bytes:
    """The data with a few of its words or lines changed, removed, repeated or taken from the other."""
    for _ in range(draw.choice((1, 1, 2, 4))):
        split = TOKEN.findall if draw.random() < 0.8 else lambda text: text.splitlines(keepends=True)
        parts, foreign = split(data) or [b""], split(other) or [b""]
        at, start, span = draw.randrange(len(parts)), draw.randrange(len(foreign)), draw.choice((1, 1, 3, 9))
        match draw.randrange(12):
            case 0 | 1 | 2:
                numbers = [index for index, part in enumerate(parts) if part[-1:].isdigit()]
                parts[draw.choice(numbers or [at])] = draw.choice(NUMBERS)
            case 3 | 4:
                parts[at : at + draw.randrange(2)] = [draw.choice(SIGNS).encode()]
            case 5:
                parts[at] = draw.randbytes(1)
            case 9 if b'"' in parts:  # inside a quoted text, where the rest of the file stays well formed
                quotes = [index for index, part in enumerate(parts) if part == b'"']
                parts[draw.choice(quotes[::2])] += draw.choice(SIGNS).encode()
            case 6 | 7:
                del parts[at : at + span if draw.random() < 0.9 else None]
            case 8:
                parts[at : at + span] *= draw.choice((2, 2, 30, 1000))
            case _:
                parts[at : at + span * draw.randrange(2)] = foreign[start : start + span]
        data = b"".join(parts)[:MOST_BYTES]
    return data


def first_lines(data: bytes, count: int) -> bytes:
    return b"".join(data.splitlines(keepends=True)[:count])


def saved(data: bytes, name: str = "input") -> Path:
    (path := Path(name)).write_bytes(data)
    return path


def pasted(data: bytes) -> None:
    read = parse_any_record(data.decode(errors="surrogateescape"))
    load_game(read, load_config(read, id), None, id)


def record(data: bytes) -> None:
    read = read_any_record(saved(data))
    load_game(read, load_config(read, id), None, id)
    if not isinstance(read, Record):
        return
    for node in read.root.walk():
        read_markup(node, read.goban)
    for copy in map(Path, ("copy.sgf", "copy.txt")):
        copy.unlink(missing_ok=True)
        try:
            write_record(copy, read)
            again = read_record(copy)
        except InputError as error:
            raise AssertionError(f"{copy} cannot be read back") from error
        assert again.replay().stones == read.replay().stones, f"{copy} has another position"
        if copy.suffix == ".sgf":
            assert (again.steps, again.game_config) == (read.steps, read.game_config), "another game"


def stone_list(data: bytes) -> None:
    read_stone_list(saved(data), StoneSpec(), id)


def tracker_table(data: bytes) -> None:
    time_s, tilt_deg = read_measurement(saved(data), fps=240 if len(data) % 2 else None)
    assert np.isfinite([time_s, tilt_deg]).all()
    assert (np.diff(time_s) > 0).all()


def material(data: bytes) -> None:
    find_surface(path := saved(data))
    write_material(path, read := find_material(path))
    assert find_material(path) == read


def experiment(data: bytes) -> None:
    plan = read_experiment(saved(data), {})
    next(plan.cells(len(plan) - 1))
    SweepRecord.of(plan)


def sweep_record(data: bytes) -> None:
    read = SweepRecord.read(data.decode(errors="replace"))
    for plan in PLANS.values():
        with suppress(InputError):
            next(read.resuming(plan).cells(0))
            read.carried_on(1).write(saved(b"", "experiment.json"))


def trials(stored: str, data: bytes) -> None:
    """The table of one of the stored sweeps, taken first as an unfinished one and then as finished."""
    shutil.rmtree("sweep", ignore_errors=True)
    Path("sweep").mkdir()
    shutil.copy(RELEASED / stored / "experiment.json", "sweep")
    saved(data, "sweep/trials.csv.partial")
    folder = SweepFolder(Path("sweep"), PLANS[stored])
    with folder.claimed():
        saved(data, "sweep/trials.csv")
    with folder.claimed():
        assert Sweep([], folder.plan, folder.trials, {}).answer.findings
        folder.write_parquet()


def criterion(data: bytes) -> None:
    met = Criterion(data.decode(errors="surrogateescape"), COLUMNS).met(
        dict.fromkeys(COLUMNS, np.arange(3.0))
    )
    assert met.shape == (3,)


def typed(data: bytes) -> None:
    name, _, text = data.decode(errors="surrogateescape").partition(" ")
    if name in ("resolution", "move_range"):
        getattr(typed_values, name)(text)
    else:
        next(make_plan({name: text, "sample": 2 if len(data) % 3 == 0 else None}).cells(0))


def options(data: bytes, parameters: Mapping[str, Quantity]) -> dict[str, Any]:
    """The values of options that are given a line each, as a keyword and its typed text."""
    lines = data.decode(errors="surrogateescape").split("\n")
    return typed_values.read_values(dict(line.partition(" ")[::2] for line in lines if line), parameters)


def picture_options(data: bytes) -> None:
    values = options(data, PICTURE_PARAMETERS)
    output = Output(Path("picture.png"), **fields_for(Output, values))
    camera = table_camera(Framing(**fields_for(Framing, values)), FOLLOWER, Watched(), output)
    assert np.isfinite(camera.matrix(output.resolution)).all()


def model_options(data: bytes) -> None:
    values = options(data, MODEL_PARAMETERS)
    for owner in (FileForm, Detail, Variety, Printing):
        owner(**fields_for(owner, values))


def film(data: bytes) -> None:
    for picture in Reel(saved(data)).pictures():
        picture.reduced(2)


def gtp(data: bytes) -> None:
    server, replies = GtpServer(GameConfig(Goban(5, 5)), RandomBot()), io.StringIO()
    server.serve(io.StringIO(first_lines(data, 20).decode(errors="replace")), replies)
    assert all(reply[0] in "=?" for reply in replies.getvalue().split("\n\n")[:-1])


def requests(data: bytes) -> None:
    serve(io.BytesIO(first_lines(data, 20)), answers := io.BytesIO())
    for answer in map(json.loads, answers.getvalue().splitlines()):
        assert answer.get("kind") != "internal", answer["error"]


def engine_replies(data: bytes) -> None:
    """The stand-in engine prints these replies whatever it is asked, and ends."""
    config = GameConfig(Goban(5, 5))
    situation = Situation(config, (Move(Color.BLACK, Point(2, 2)),), Color.WHITE)
    engine = GtpEngine(["cat", str(saved(data))], timeout_s=MOST_SECONDS)
    try:
        engine.greet(config)
        assert engine.name.encode()
        choice = engine.choose(situation)
        if isinstance(choice, Point):
            assert choice in situation.game().neighbours.keys() - situation.game().stones.keys()
        assert (engine.dead_stones(situation) or set()) <= situation.game().stones.keys()
    finally:
        engine.close()


def settings(data: bytes) -> None:
    shutil.rmtree(settings_path().parent, ignore_errors=True)
    settings_path().parent.mkdir()
    settings_path().write_bytes(data)
    read = Settings.load()
    (read.new_game.board + read.new_game.komi).encode()  # Dear ImGui takes only valid Unicode
    read.muted = not read.muted
    read.save()
    assert Settings.load() == read or read.version > Settings().version


def recent_games(data: bytes) -> None:
    settings_path().parent.mkdir(exist_ok=True)
    settings_path().with_name("recent-games.json").write_bytes(data)
    recent = RecentGames()
    recent.note(Path("new.sgf"))
    assert recent.games[0].label == "new.sgf"
    for game in recent.games:
        with suppress(InputError):
            read_any_record(Path(game.path))


def boards(data: bytes) -> None:
    read_record(saved(data)).replay()


def manifest(data: bytes) -> None:
    write_manifest(saved(data, "manifest.csv"), [{"name": "new", "file": "new.stl"}])


def replaced(data: bytes) -> None:
    """A file that lies where an output is to go, and may have been an input."""
    kind = kind_of(saved(data))
    what_is_lost(kind, data, data)
    require_replaceable(Path("input"), kind)


def files(*patterns: str) -> list[bytes]:
    """The starts of the project's files that match, in whole lines."""
    paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file())
    return [first_lines(path.read_bytes(), 80) for path in paths]


def short_film(container: str, codec: str, pixels: str = "yuv420p") -> bytes:
    with av.open(data := io.BytesIO(), "w", container) as output:
        stream = output.add_stream(codec, 25, width=32, height=16, pix_fmt=pixels)
        for shade in range(0, 250, 50):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((16, 32, 3), shade, np.uint8))))
        output.mux(stream.encode())
    return data.getvalue()


def stacked_boards() -> bytes:
    np.save(data := io.BytesIO(), np.array([[[1, 0], [0, 0]], [[1, 0], [0, -1]]], np.int8))
    return data.getvalue()


FILMS = [
    *(short_film(container, "libx264") for container in ("mp4", "matroska", "mpegts")),
    *(short_film("avi", "mpeg4"), short_film("gif", "gif", "rgb8")),
]
STONE_LISTS = [
    b"name,size,color,shape,material\na,30,black,chinese,glass\nb,36,white,,\n",
    b"My stones\n\nName;Width (cm);Thickness mm;bevel;grain\nx;2,2;9,5;1;7\n",
    b"size\twidth_mm\theight_mm\tgrain\n33\t21.8\t9.1\t3\n",
]
# The plans of the stored sweeps, by their folders.
PLANS = {
    "finished": read_experiment(RELEASED / "experiment.toml", {"success": "drift_mm < 0.4"}),
    "dropped-4": make_plan({"tilt_deg": "4,8", "repeat": 2, "duration_s": 0.05, "success": "settled"}),
    "poured": make_plan(
        {"count": 4, "into": "bowl", "color": "black,white", "friction": "0.1,0.5", "success": "spilled < 1"}
    ),
}
FOLLOWER = Follower(Table(9).equipment)
PICTURE_OPTIONS = [
    b"camera 30,45,900\nlook_at_mm 10,-20,5\nfov_deg 40\nlook 3\nresolution 640x480\n",
    b"camera -10,90\nannotations a.json\nbowls false\n",
    b"camera close\nfov_deg 20\nlook_at_mm 0,0,5\n",
    b"camera overhead\nfov_deg 100\nspeed 0.5\nfps 30\n",
]
MODEL_OPTIONS = [
    b"format glb\ntriangles 500\nlods 3\ncollider true\ncount 4\nseed 2\nunits m\nup z\n",
    b"tolerance_mm 0.1\npin_mm 2\ntiles_mm 220\ngrooves_mm 0.8\nthickness_mm 8\nclearance_mm 0.2\n",
]
CRITERIA = [
    b"face == up",
    b"drift_mm <= 5 and abs(rest_y) < 2",
    b"not settled or 1 < bounces != -3",
    b"settled == true",
]
TYPED = [
    *(f"{name} {text}".encode() for name in SWEEP_PARAMETERS for text in ("1", "2..8:3,1", "0,1,0", "60x60")),
    *(b"size all", b"material glass,slate", b"resolution 640x480", b"move_range 1..9"),
]
GTP = [
    b"1 boardsize 5\nkomi 6.5\nfixed_handicap 2\nplay w C3\ngenmove b\nundo\nshowboard\n",
    b"set_free_handicap A1 B2\ntime_settings 1 2 3\ntime_left b 1 1\nreg_genmove w # why\nquit\n",
    b"clear_board\nplace_free_handicap 3\nplay W pass\nfinal_score\nfinal_status_list dead\n",
]
# None has a path, so that no mutation writes a file.
REQUESTS = [
    b'{"id":1,"cmd":"new","board":5,"komi":0.5,"handicap":0,"seed":1,"size":30}\n'
    b'{"id":2,"cmd":"play","game":1,"point":"C3"}\n{"id":3,"cmd":"score","game":1,"dead":["C3"]}\n',
    b'{"id":1,"cmd":"new","board":5,"rules":"voronoi"}\n{"id":2,"cmd":"snap","game":1,"at_mm":[1,2]}\n'
    b'{"id":3,"cmd":"pass","game":1}\n{"id":4,"cmd":"undo","game":1}\n{"id":5,"cmd":"position","game":1}\n',
    b'{"id":"a","cmd":"drop","tilt_deg":5,"gap_mm":1,"width_mm":22,"height_mm":9,"duration_s":0.05}\n',
    b'{"id":1,"cmd":"drop","toss":true,"seed":1,"tangential_restitution":0.3,"duration_s":0.05}\n',
    b'{"id":1,"cmd":"pour","count":2,"into":"box","box_mm":[60,60],"rate":50,"fall_mm":5,"taps":1,'
    b'"tap_strength":2,"stone_friction":0.2,"stone_restitution":0.5,"patience_s":1,"contacts":true}\n',
]
REPLIES = [
    b"= 2\n\n= Stand-in\n\n= 1.0\n\n" + b"=\n\n" * 4 + b"= D4\n\n" + b"=\n\n" * 4 + b"= C3\nA1\n\n",
    b"Loading\r\n=1 2\r\n\r\n? unknown command\r\n\r\n" + b"= \r\n\r\n" * 4 + b"= resign\r\n\r\n= c3\r\n\r\n",
]
MATERIAL = b'version = 2\nbase = "glass"  # mine\ntangential_restitution = 0.1\nstone_friction = 0.3\n'
SETTINGS = json.dumps(msgspec.to_builtins(Settings(folder="games", engines={"A": "a --gtp"})), indent=2)
RECENT = b'{"version":1,"games":[{"path":"a.sgf","label":"You and A"},{"path":"b.json","label":"b"}]}'
PARSERS = {
    "sgf": (record, files("tests/records/samples/*.sgf")),
    "servers": (record, files("tests/records/samples/*.gib", "tests/records/samples/*.[nu]gf")),
    "diagrams": (record, files("tests/records/samples/*.txt")),
    "saved": (record, files("tests/game/saved_*", "tests/released/game.sgf", "tests/released/voronoi.json")),
    "pasted": (pasted, files("tests/records/samples/*.sgf", "tests/released/*/[cv]*.[sj][gs]*")),
    "boards": (boards, [stacked_boards()]),
    "stones": (stone_list, STONE_LISTS),
    "tracks": (tracker_table, files("tests/lab/tracks/*")),
    "material": (material, [MATERIAL, *files("tests/released/[ms]*.toml", "tests/released/*/*.toml")]),
    "experiment": (experiment, files("examples/*.toml")),
    "sweep": (sweep_record, files("tests/released/*/experiment.json")),
    **{
        f"trials-{stored}": (partial(trials, stored), files(f"tests/released/{stored}/trials.csv"))
        for stored in PLANS
    },
    "success": (criterion, CRITERIA),
    "typed": (typed, TYPED),
    "picture": (picture_options, PICTURE_OPTIONS),
    "model": (model_options, MODEL_OPTIONS),
    "film": (film, FILMS),
    "gtp": (gtp, GTP),
    "engine": (engine_replies, REPLIES),
    "serve": (requests, REQUESTS),
    "settings": (settings, [SETTINGS.encode()]),
    "recent": (recent_games, [RECENT]),
    "manifest": (manifest, files("tests/**/manifest.csv")),
    "replaced": (replaced, files("tests/released/**/*", "tests/records/samples/d*")),
}


class TooSlow(BaseException):
    """An input has used up its time. No parser catches this."""


def _interrupt(*_: object) -> None:
    raise TooSlow


def fuzz(name: str, seconds: float, draw: random.Random) -> int:
    """Try one parser for so much processor time, print its faults, and return how many there are."""
    parse, samples = PARSERS[name]
    pool, places, faults = list(samples), set(), {}
    runs, taken, end = 0, 0, time.process_time() + seconds
    while time.process_time() < end:
        data = mutated(draw.choice(draw.choice((samples, pool))), draw.choice(samples), draw)
        runs, memory_kb = runs + 1, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        try:
            signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
            parse(data)
            assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < memory_kb + MOST_GROWTH_KB, "memory"
            taken += 1
            pool.append(data)
        except (Exception, TooSlow) as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            stack = traceback.extract_tb(error.__traceback__)
            frames = [f for f in stack if f.filename.startswith(str(ROOT)) and f.name != "_interrupt"]
            place = f"{type(error).__name__}-{Path(frames[-1].filename).stem}-{frames[-1].lineno}"
            if place not in places:  # an input that ends somewhere new is worth building on
                places.add(place)
                pool.append(data)
            is_refusal = isinstance(error, InputError | EngineError)
            if not is_refusal and len(data) < faults.get(place, (MOST_BYTES + 1,))[0]:
                faults[place] = len(data), saved(data, f"{name}-{place}"), str(error)[:150]
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{name}: {runs:,} inputs, {taken:,} taken, {len(faults)} faults", flush=True)
    for _, path, message in faults.values():
        print(f"  {path.absolute()}: {message!r}", flush=True)
    return len(faults)


if __name__ == "__main__":
    seconds, seed = float(sys.argv[1]) if sys.argv[1:] else 120, sys.argv[2] if sys.argv[2:] else "0"
    os.chdir(tempfile.mkdtemp(prefix="goishi-fuzz-"))
    os.environ["XDG_CONFIG_HOME"] = str(Path.cwd())  # so that the user's own settings are left alone
    signal.signal(signal.SIGPROF, _interrupt)
    warnings.simplefilter("error", RuntimeWarning)
    sys.exit(bool(sum(fuzz(name, seconds, random.Random(seed)) for name in sys.argv[3:] or PARSERS)))
