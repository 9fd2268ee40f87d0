"""The options that describe a table, a record and a window."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click

from goishi.cli.bundles import Command, bundle
from goishi.cli.reporting import warn
from goishi.cli.stone_options import StoneChoice, stone_options
from goishi.cli.values import NUMBER, RESOLUTION, Parsed, number
from goishi.errors import require_between
from goishi.go.notation import parse_board
from goishi.model.color import Color
from goishi.model.equipment import Equipment
from goishi.model.goban import Goban
from goishi.records.reading import read_record
from goishi.records.record import Record
from goishi.table.setting import Setting
from goishi.table.style import STYLES, Gesture, Style

if TYPE_CHECKING:
    from goishi.table.table import Table

DEFAULT_PACE_S = 1.8


@dataclass(frozen=True)
class TableChoice:
    stones: StoneChoice
    floor_board: bool
    seed: int
    gesture: str = Gesture.SET
    style: str = "natural"
    scatter: float | None = None
    reach_bias: float | None = None

    def setting(self, goban: Goban) -> Setting:
        black, white = (self.stones.one(color)[1] for color in Color)
        overrides = {"scatter": self.scatter, "reach_bias": self.reach_bias}
        style = replace(
            Style.named(self.style), **{key: value for key, value in overrides.items() if value is not None}
        )
        return Setting(
            Equipment(goban.on_legs() if self.floor_board else goban, black, white), style, self.seed
        )

    def table(self, record: Record) -> "Table":
        from goishi.table.table import Table

        setting = self.setting(record.goban)
        return Table.from_record(
            record, self.gesture, equipment=setting.equipment, style=setting.style, seed=self.seed
        )


@dataclass(frozen=True)
class WindowChoice:
    resolution: tuple[int, int]
    speed: float
    volume: float

    def __post_init__(self) -> None:
        require_between("speed", self.speed, 0.01, 16)
        require_between("volume", self.volume, 0, 1)


def _pace(text: str) -> float:
    require_between("pace", pace_s := number(text), 0.05, 60, "s")
    return pace_s


seed_option = click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", default=0, help="The same seed gives the same poses."
)
board_option = click.option(
    "--board", type=Parsed("size", parse_board), default="19", help="19, or columns by rows: 9x13."
)
encoding_option = click.option("--encoding", metavar="NAME", help="Of a record that does not name its own.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
move_option = click.option("--move", type=click.IntRange(min=0), metavar="N", help="Stop after this move.")
resolution_option = click.option("--resolution", type=RESOLUTION, default="1280x720", help="In pixels.")
speed_option = click.option("--speed", type=NUMBER, default=1.0, help="Of playback; 0.25 is slow motion.")
fps_option = click.option(
    "--fps", type=int, metavar="N", help="Frames a second.  [default: 60, or 25 for a GIF]"
)
pace_option = click.option(
    "--pace",
    type=Parsed("number", _pace),
    metavar="S",
    default=DEFAULT_PACE_S,
    help="Seconds from move to move.",
)
window_options = bundle(
    "window",
    WindowChoice,
    resolution_option,
    speed_option,
    click.option("--volume", type=NUMBER, default=0.8, help="0 to 1."),
)

_EQUIPMENT_OPTIONS = (click.option("--floor-board", is_flag=True, help="A thick board on legs."), seed_option)
_HAND_OPTIONS = (
    click.option(
        "--gesture",
        type=click.Choice([*map(str, Gesture)], False),
        default="set",
        help="How stones are played.",
    ),
    click.option(
        "--style", type=click.Choice([*STYLES], False), default="natural", help="How neatly they are aimed."
    ),
    click.option(
        "--scatter",
        type=NUMBER,
        metavar="CELLS",
        help="The aim's deviation, instead of the style's; 0 is none.",
    ),
    click.option(
        "--reach-bias",
        type=NUMBER,
        metavar="CELLS",
        help="Likewise, how far edge stones land towards the centre.",
    ),
)


def table_options(command: Command) -> Command:
    return stone_options(color=False)(
        bundle("table", TableChoice, *_EQUIPMENT_OPTIONS, *_HAND_OPTIONS)(command)
    )


def equipment_options(command: Command) -> Command:
    return stone_options(color=False)(bundle("table", TableChoice, *_EQUIPMENT_OPTIONS)(command))


def open_record(path: str, encoding: str | None, move: int | None = None) -> Record:
    """Read it as far as a move, and pass on what is doubtful about it."""
    record = read_record(path, encoding).until(move)
    for warning in record.warnings:
        warn(f"{path}: {warning}")
    record.replay(lambda warning: warn(f"{path}: {warning}"))
    return record
