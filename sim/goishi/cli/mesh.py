"""`goishi mesh`."""

import warnings
from pathlib import Path
from typing import Any

import click

from goishi.cli import table_options as options
from goishi.cli.bundles import refuse_typed, value_options, was_typed
from goishi.cli.game_options import board_option
from goishi.cli.reporting import print_json, warn
from goishi.cli.stone_options import StoneChoice, stone_options
from goishi.cli.values import PATH, Parsed
from goishi.core.color import Color
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment, matching_board
from goishi.equipment.goban import Goban
from goishi.errors import InputError
from goishi.exporting.printing.settings import PRINTED_FORMATS
from goishi.exporting.spec import MODEL_PARAMETERS
from goishi.files.tables import cell_number

_ITEMS = ("stone", "board", "bowl", "lid")
_LARGE_BED_MM = 256


def _item_names(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    unknown = set(names) - {*_ITEMS, "all"}
    if unknown:
        raise InputError(f"{unknown.pop()!r} is not one of {', '.join(_ITEMS)} or all")
    return [name for name in _ITEMS if name in names or "all" in names]


@click.command()
@click.argument("listing", metavar="[STONES.csv]", type=PATH, required=False)
@options.output_option("A file for one model or a set of stones, or a folder.")
@stone_options()
@click.option(
    "--item",
    "items",
    type=Parsed("list", _item_names),
    help=f"{', '.join(_ITEMS)} or all, in both colours.  [default: stone, or board if one is described]",
)
@board_option
@options.board_look_options
@value_options("form", MODEL_PARAMETERS)
@options.json_option
def mesh(
    listing: Path | None,
    output: Path,
    stones: StoneChoice,
    items: list[str] | None,
    board: Goban,
    board_style: str | None,
    floor_board: bool,
    form: dict[str, Any],
    as_json: bool,
) -> None:
    """Write stones, boards, bowls and lids as OBJ, STL, PLY, GLB, 3MF or URDF.

    The stone's options take lists (30,33) and ranges (8..11:0.5), and `--size all` is the 14 catalogue sizes
    in both colours. Or list the stones in a CSV file, with columns named like those options.
    A folder also gets a manifest.csv.
    """
    from goishi.exporting.stone_list import read_stone_list
    from goishi.library.exporting import export

    if not items:
        has_several_stones = bool(listing or form.keys() & {"count", "halves"} or len(stones.all()) > 1)
        items = ["board" if _describes_a_board(has_several_stones) else "stone"]
    if listing and not listing.exists() and cell_number(listing.name) is not None:
        raise InputError(f"{listing} is not a file; a list of values has commas and no spaces: 30,33")
    _refuse_idle_options(items, stones, has_stones=bool(listing) or "stone" in items)
    pieces: list[Any] = []
    if listing:
        pieces += read_stone_list(listing, stones.one(), warn, form.pop("encoding", None))
    elif "stone" in items:
        pieces += stones.all(list(Color) if stones.whole_catalogue or items == [*_ITEMS] else None)
    if items != ["stone"]:
        pieces += _furniture(items, stones, board, board_style, floor_board)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: warn(str(message))
        files, rows = export(pieces, output, **form)
    if "tiles_mm" not in form:
        _warn_of_large_board(rows)
    if as_json:
        print_json(rows)
    else:
        click.echo("\n".join(map(str, files)))


def _describes_a_board(has_several_stones: bool) -> bool:
    """Return whether an option that was typed asks for a board."""
    if (
        was_typed("tiles_mm") and not has_several_stones
    ):  # a bed is for a board, unless there are stones to lay on it
        return True
    return any(map(was_typed, ("board", "board_style", "floor_board", "grooves_mm", "thickness_mm")))


def _refuse_idle_options(items: list[str], stones: StoneChoice, has_stones: bool) -> None:
    """Raise InputError for an option that describes nothing among the items.

    The stones' measures size a bowl and a lid, the board's lines size a bowl, and the stones' shape chooses
    the board's style.
    """
    if "board" not in items:
        refuse_typed(["board_style", "floor_board"], "a board, which `items` leaves out")
        if "bowl" not in items:
            refuse_typed(["board"], "a board or a bowl, which `items` leaves out")
    if has_stones:
        return
    stones.one()
    idle = ["color", "material"]
    if "bowl" not in items:
        idle.append("bevel_mm")
    if items == ["board"]:
        idle += ["size", "width_mm", "height_mm"]
        if was_typed("board_style"):
            idle.append("shape")
    refuse_typed(idle, "stones; add stone to `items`")


def _furniture(
    items: list[str], stones: StoneChoice, board: Goban, board_style: str | None, floor_board: bool
) -> list[Goban | Dish]:
    """Return those of the board, the bowl and the lid that are among the items, made to suit the stones."""
    black, white = (stones.all([color] if items == [*_ITEMS] else None)[0].kind() for color in Color)
    board = board.in_style(board_style) if board_style else matching_board(board, white)
    equipment = Equipment(board.on_legs() if floor_board else board, black, white)
    furniture: dict[str, Goban | Dish] = {
        "board": equipment.goban,
        "bowl": equipment.bowls[Color.BLACK],
        "lid": equipment.lids[Color.BLACK],
    }
    return [piece for name, piece in furniture.items() if name in items]


def _warn_of_large_board(rows: list[dict[str, Any]]) -> None:
    """Point to tiles if a manifest has a table board, in a format for printers, that few could print."""
    for row in rows:
        width, length = row["width_mm"], row.get("length_mm", 0)
        is_flat = row["height_mm"] < min(width, length) / 4
        is_printed = Path(row["file"]).suffix.lower()[1:] in PRINTED_FORMATS
        if is_printed and is_flat and max(width, length) > _LARGE_BED_MM:
            warn(
                f"few printers take a board of {width:g} × {length:g} mm; --tiles MM cuts it to fit your bed"
            )
