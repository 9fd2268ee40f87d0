"""`goishi fit`."""

from pathlib import Path
from typing import Any

import click

import goishi
from goishi.cli.bundles import (
    file_option,
    number_option,
    parameter_options,
)
from goishi.cli.reporting import complain, in_options, print_fields, print_json, warn
from goishi.cli.table_options import json_option, output_option
from goishi.cli.values import PATH
from goishi.core.progress import advancing, progress
from goishi.equipment.stones import STONE_PARAMETERS


@click.command()
@click.argument("path", metavar="FILM|TABLE", type=PATH)
@output_option("Write a material file, or refit one.", required=False, metavar="FILE.toml")
@parameter_options("stone", STONE_PARAMETERS)
@number_option("--fps", "N", "The rate at which the frames were shot, whatever the file says.")
@click.option("--time-column", metavar="NAME|N", help="The column of times, if no heading says.")
@click.option("--tilt-column", metavar="NAME|N", help="The column of tilts, if no heading says.")
@click.option(
    "--tilt-unit", type=click.Choice(["deg", "rad"]), help="The tilt's unit, if its heading does not say."
)
@file_option("--plot", "FILE", "Draw the measurement, the fit and a film's outline.")
@json_option
def fit(path: Path, output: Path | None, stone: dict[str, Any], as_json: bool, **options: Any) -> None:
    """Fit the rolling resistance of a real stone, from a film of it rocking or a table of its tilt.

    A film, in any usual format, shows one stone from the side, against a plain background. It gives the
    stone's height and bevel, so give only the width. For a table of the tilt against time, give the size.
    """
    with progress("Watching", "frame") as bar:
        fitted = goishi.fit(path, **stone, **options, material_file=output, progress=advancing(bar))
    (print_json if as_json else print_fields)(fitted.describe())
    if fitted.misfit:
        verdict = f"the model does not explain {path}: {in_options(fitted.misfit)}"
        if output:
            complain(f"{verdict}; {output} is not written")
            raise SystemExit(1)
        warn(verdict)
