"""The options that describe a table and a window."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click

import goishi
from goishi.cli import reporting
from goishi.cli.bundles import (
    Decorator,
    bundle,
    choice_option,
    count_option,
    number_option,
    parameter_options,
    refuse_typed,
    stacked,
)
from goishi.cli.stone_options import StoneChoice, stone_options
from goishi.cli.values import PATH, RESOLUTION
from goishi.core.color import Color
from goishi.equipment.equipment import Equipment, matching_board
from goishi.equipment.goban import BOARD_STYLES
from goishi.errors import InputError, require_between
from goishi.hand.config import TableConfig
from goishi.hand.style import AIMED_MOVES, STYLES, Gesture, Style
from goishi.physics.solvers import AUTO, SOLVERS
from goishi.records.kinds import AnyRecord
from goishi.records.record import Record
from goishi.typed_values import read_value
from goishi.video.spec import PICTURE_PARAMETERS

if TYPE_CHECKING:
    from goishi.viewer.application import Application


@dataclass(frozen=True)
class TableChoice:
    """The options for the equipment and the hand. One that was not given is None."""

    stones: StoneChoice
    board_style: str | None
    floor_board: bool
    seed: int | None = None
    gesture: str | None = None
    style: str | None = None
    scatter: float | None = None
    reach_bias: float | None = None
    solver: str | None = None

    def __post_init__(self) -> None:
        if self.style and self.scatter is not None and self.reach_bias is not None:
            raise InputError("`scatter` and `reach_bias` together replace all of `style`; leave one out")

    def config(self, base: TableConfig) -> TableConfig:
        """Return the base configuration, changed only in what these options name."""
        board = base.equipment.goban
        equipment = Equipment(board, *(self.stones.altering(base.equipment.kind(color)) for color in Color))
        if equipment.black.shape != base.equipment.black.shape:
            board = matching_board(board, equipment.black)
        board = board.in_style(self.board_style or board.style)
        legs = self.floor_board or base.equipment.goban.legs_mm
        equipment = replace(equipment, goban=board.on_legs() if legs else board)
        style = Style.named(self.style) if self.style else base.style
        if self.scatter is not None:
            style = replace(style, scatter=self.scatter)
        if self.reach_bias is not None:
            style = replace(style, reach_bias=self.reach_bias)
        seed = base.seed if self.seed is None else self.seed
        return TableConfig(equipment, style, seed, self.solver or base.solver)

    def load(self, record: AnyRecord, warn: Callable[[str], object] = reporting.warn) -> "goishi.Table":
        """Return the record's table, with these options in place of what it was saved with."""
        if not isinstance(record, Record):
            refuse_typed(("style", "scatter", "reach_bias"), AIMED_MOVES)
        return goishi.Table.from_record(record, gesture=self.gesture, configure=self.config, warn=warn)


@dataclass(frozen=True)
class WindowChoice:
    """The options for a window. A resolution or a volume that was not given is None."""

    resolution: tuple[int, int] | None
    speed: float
    volume: float | None

    def __post_init__(self) -> None:
        require_between("volume", self.volume or 0, 0, 1)

    @contextmanager
    def opened(self) -> Iterator["Application"]:
        """Yield the application, for the block to show something in. Its window then runs until closed."""
        from goishi.viewer.application import application

        with application() as app:
            yield app
            for message in app.run(self.resolution, self.speed, self.volume):
                reporting.complain(message)


def _picture_option(name: str, keyword: str) -> Decorator:
    """Return one of a film's options for a window. The command gets its value, or its default, as `name`."""
    parameter = PICTURE_PARAMETERS[keyword]

    def read(**typed: str | None) -> object:
        return parameter.default if typed[keyword] is None else read_value(parameter, typed[keyword])

    return parameter_options(name, {keyword: parameter}, read)


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
move_option = count_option("--move", "Stop after this move.")
pace_option = _picture_option("pace", "pace_s")
window_options = stacked(
    _picture_option("speed", "speed"),
    bundle(
        "window",
        WindowChoice,
        click.option(
            "--resolution", type=RESOLUTION, help="In pixels.  [default: as the window last was, or 1280x720]"
        ),
        number_option("--volume", None, "0 to 1.  [default: as it last was, or 0.8]"),
    ),
)

board_look_options = stacked(
    choice_option("--board-style", BOARD_STYLES, "[default: to match the stones]"),
    click.option("--floor-board", is_flag=True, help="A thick board on legs."),
)
equipment_options = stacked(
    stone_options(color=False),
    bundle("table", TableChoice, board_look_options),
    count_option("--seed", "The same seed gives the same poses.  [default: 0]"),
)
table_options = stacked(
    equipment_options,
    choice_option("--gesture", Gesture, "How stones are played.  [default: set, or drop in Voronoi Go]"),
    choice_option("--style", STYLES, "How neatly they are aimed.  [default: natural]"),
    number_option("--scatter", "CELLS", "The aim's deviation, instead of the style's; 0 is none."),
    number_option("--reach-bias", "CELLS", "How far edge stones land towards the centre."),
    choice_option(
        "--solver", [AUTO, *SOLVERS], "For a game, auto is pybullet.  [default: a saved game's own, or auto]"
    ),
)


def output_option(help_: str, required: bool = True, metavar: str | None = None) -> Decorator:
    return click.option("-o", "--output", type=PATH, required=required, metavar=metavar, help=help_)
