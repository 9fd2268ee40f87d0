from pathlib import Path

import click

from goishi.cli.reporting import print_json, progress
from goishi.cli.stone_options import StoneChoice, stone_options
from goishi.cli.table_options import json_option, output_option
from goishi.cli.values import NUMBER
from goishi.model.color import Color
from goishi_meshes.tessellate import DEFAULT_TOLERANCE_MM


@click.command()
@output_option("A file for one stone, or a folder.")
@stone_options()
@click.option(
    "--tolerance", type=NUMBER, metavar="MM", default=DEFAULT_TOLERANCE_MM, help="From the true surface."
)
@click.option("--format", type=click.Choice(["obj"], False), default="obj", expose_value=False)
@json_option
def mesh(output: Path, stones: StoneChoice, tolerance: float, as_json: bool) -> None:
    """Write stones as OBJ meshes, in millimetres.

    The size, width, height and bevel take lists (30,33) and ranges (8..11:0.5).
    `--size all` writes the 14 catalogue sizes in both colours.
    """
    from goishi.export.stone_files import plan_files

    files = plan_files(stones.all(list(Color) if stones.whole_catalogue else None), output, tolerance)
    for file in progress("Writing", "stone", files):
        file.write()
    if as_json:
        print_json([file.describe() for file in files])
    else:
        click.echo("\n".join(str(file.path) for file in files))
