"""`goishi settle` and `goishi render`: records with physical stones and no window."""

import math
import statistics
from pathlib import Path
from typing import Any

import click

import goishi
from goishi.cli import table_options as options
from goishi.cli.bundles import refuse_typed, value_options
from goishi.cli.game_options import RecordChoice, any_record_options
from goishi.cli.reporting import print_fields, print_json
from goishi.cli.table_options import TableChoice
from goishi.cli.values import MOVE_RANGE
from goishi.core.color import Color
from goishi.core.progress import progress
from goishi.core.quantities import among
from goishi.errors import InputError
from goishi.exporting.destination import names_a_model
from goishi.exporting.spec import MODEL_PARAMETERS
from goishi.hand.layout import describe_stone
from goishi.video.spec import FILM, OF_ANY_PICTURE, PICTURE_PARAMETERS


def _opened(
    path: str,
    source: RecordChoice,
    table: TableChoice,
    move: int | None,
    moves: tuple[int, int | None] | None,
) -> tuple["goishi.Table", int]:
    """Return an empty table whose turns end at the last move asked for, and the turn of the first."""
    if moves and move is not None:
        raise InputError("give --move or --moves, not both")
    first, last = moves or (1, move)
    record = source.open_any(path, last)
    if first > max(record.moves, 1):
        raise InputError(f"there is no move {first}: the record has {record.moves}")
    return table.load(record), len(record.until(first - 1).steps) + 1


def _span(played: "goishi.Table", first_turn: int, moves: object) -> dict[str, Any]:
    """Return the keyword that makes `render` or `export` go to the table's last turn."""
    return {"turns": (first_turn, None)} if moves else {"turn": played.turns}


@click.command()
@click.argument("path", metavar="RECORD")
@options.move_option
@options.output_option("Write the whole table as GLB, OBJ, STL, PLY or 3MF.", required=False, metavar="FILE")
@click.option("--moves", type=MOVE_RANGE, help="Animate these moves, in a GLB; 1.. is all of them.")
@value_options(
    "form",
    among(
        MODEL_PARAMETERS,
        "tolerance_mm",
        "triangles",
        "lods",
        "collider",
        "units",
        "up",
        "textures",
    ),
)
@options.table_options
@any_record_options
@options.json_option
@click.option(
    "--bowls/--no-bowls",
    default=None,
    help="--bowls makes --json list the stones in the bowls too. "
    "--no-bowls leaves bowls and lids out of a model.",
)
def settle(
    path: str,
    move: int | None,
    output: Path | None,
    moves: tuple[int, int | None] | None,
    table: TableChoice,
    source: RecordChoice,
    as_json: bool,
    bowls: bool | None,
    form: dict[str, Any],
) -> None:
    """Play a record with physical stones and no window, and report where each lies."""
    if bowls and not as_json:
        raise InputError("--bowls goes with --json")
    if bowls is False:
        form["bowls"] = False
    if not output:
        refuse_typed([*form, "moves"], "a model, which `output` names")
    played, first_turn = _opened(path, source, table, move, moves)
    durations_s: list[float] = []
    if output:
        from goishi.library.exporting import export

        span = _span(played, first_turn, moves)
        files, _ = export(
            played, output, on_turn=lambda clip: durations_s.append(clip.duration_s), **span, **form
        )
        played.jump(played.turns)
    else:
        durations_s = [played.redo().duration_s for _ in progress("Playing", "move", range(played.turns))]
    simulated_s = round(math.fsum(durations_s), 6)
    goban = played.equipment.goban
    board = sorted(played.layout.board.items(), key=lambda item: item[0][1:])
    if as_json:
        stones = [describe_stone(spot, stone) for spot, stone in board]
        size = [goban.columns, goban.rows]
        report = {"size": size, "spacing_mm": goban.spacing_mm, "simulated_s": simulated_s, "stones": stones}
        heaps = {color: played.bowl(color) for color in Color if bowls}
        in_bowls = {color: [describe_stone(None, stone) for stone in heap] for color, heap in heaps.items()}
        print_json(report | ({"bowls": in_bowls} if bowls else {}))
        return
    if output:
        print_fields({"file": " ".join(map(str, files)), "stones": len(board), "simulated_s": simulated_s})
        return
    click.echo("point  color      x_mm      y_mm  offset_mm  tilt_deg")
    offsets_mm: list[float] = []
    for spot, stone in board:
        x, y, _ = stone.pose.position_mm
        tilt = stone.pose.tilt_deg
        offset = x - spot.x_mm, y - spot.y_mm
        offsets_mm += offset
        offset_mm = math.hypot(*offset)
        click.echo(f"{spot.name:5}  {stone.kind.color:5}  {x:8.2f}  {y:8.2f}  {offset_mm:9.2f}  {tilt:8.2f}")
    scatter_mm = statistics.pstdev(offsets_mm) if offsets_mm else None
    click.echo()
    print_fields({"stones": len(board), "scatter_mm": scatter_mm, "simulated_s": simulated_s})


@click.command()
@click.argument("path", metavar="RECORD")
@options.output_option("A PNG, GIF or MP4.")
@options.move_option
@click.option("--moves", type=MOVE_RANGE, help="Film only these moves.")
@value_options(
    "picture",
    among(
        PICTURE_PARAMETERS,
        *OF_ANY_PICTURE,
        "bowls",
        "coordinates",
        "mark_last",
        "connections",
        "resolution",
        "pace_s",
        "speed",
        "fps",
    ),
)
@options.table_options
@any_record_options
def render(
    path: str,
    output: Path,
    move: int | None,
    moves: tuple[int, int | None] | None,
    table: TableChoice,
    source: RecordChoice,
    picture: dict[str, Any],
) -> None:
    """Photograph or film a record, with no display."""
    if names_a_model(output):
        raise InputError(
            f"`goishi settle RECORD -o {output.name}` writes a 3D model, and --moves animates it"
        )
    if output.suffix.lower() == ".png":
        refuse_typed(["moves"], FILM)
    played, first_turn = _opened(path, source, table, move, moves)
    click.echo(goishi.render(played, output, **_span(played, first_turn, moves), **picture))
