"""Games of Voronoi Go, as JSON. docs/voronoi.md describes the format."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, Struct

from goishi.core.pose import Place
from goishi.equipment.goban import Goban
from goishi.errors import InputError, in_file
from goishi.files import write_whole
from goishi.records.tree import printable
from goishi.rules.voronoi.config import VoronoiConfig

FORMAT = "goishi-voronoi"
FORMAT_VERSION = 2  # in version 1, a material has no figures between stones
MAX_MOVES = 10_000
SIGNATURE = re.compile(rf'\s*\{{.*"format"\s*:\s*"{FORMAT}"', re.DOTALL)


class Played(Struct, frozen=True):
    """One stone's move: where it was aimed, where it lies by the rules, and how it was played."""

    aim: Place
    spot: Place
    gesture: str = "drop"


class VoronoiRecord(Struct, frozen=True, kw_only=True):
    """A saved game of Voronoi Go."""

    format: str = FORMAT
    version: int = FORMAT_VERSION
    stones_across: int
    komi: float
    black_player: str | None = None
    white_player: str | None = None
    black_seat: str | None = None  # who last played the colour in the window, if that has been said
    white_seat: str | None = None
    date: str | None = None
    result: str | None = None
    table: dict[str, Any] | None = None  # the equipment and the seed
    steps: Annotated[tuple[Played | Literal["pass"], ...], Meta(max_length=MAX_MOVES)] = msgspec.field(
        default=(), name="moves"
    )

    @property
    def game_config(self) -> VoronoiConfig:
        return VoronoiConfig(self.stones_across, self.komi)

    @property
    def goban(self) -> Goban:
        return self.game_config.goban

    @property
    def moves(self) -> int:
        return len(self.steps)

    @property
    def warnings(self) -> tuple[str, ...]:
        return ()

    def until(self, move: int | None) -> Self:
        if move is None or move == self.moves:
            return self
        if not 0 <= move < self.moves:
            raise InputError(f"there is no move {move}: the record has {self.moves}")
        return msgspec.structs.replace(self, steps=self.steps[:move], result=None)

    def write(self, path: Path) -> None:
        if path.suffix.lower() != ".json":
            raise InputError(f"a game of Voronoi Go is saved as JSON, so {path} must end in .json")
        write_whole(path, msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")


class _Versioned(Struct):
    version: int


def parse_voronoi(text: str) -> VoronoiRecord:
    """The game in a JSON text. Raises InputError if it is damaged, or of a later version."""
    try:
        version = msgspec.json.decode(text, type=_Versioned, strict=False).version
        if version not in (1, FORMAT_VERSION):
            raise InputError(f"it is in version {version} of the format, which this Goishi cannot read")
        record = msgspec.json.decode(text, type=VoronoiRecord, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise in_file("it is a damaged game of Voronoi Go", error) from error
    side = record.game_config.side
    for number, step in enumerate(record.steps, 1):
        if isinstance(step, Played) and not all(0 <= along <= side for along in step.aim):
            raise InputError(f"move {number} is aimed off the board")
    names = "black_player", "white_player", "black_seat", "white_seat", "date", "result"
    texts = {name: getattr(record, name) for name in names}
    return msgspec.structs.replace(
        record, **{name: printable(text.encode()) for name, text in texts.items() if text}
    )
