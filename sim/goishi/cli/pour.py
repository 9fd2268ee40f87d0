"""`goishi pour`."""

from pathlib import Path
from typing import Any

import click

import goishi
from goishi.cli.bundles import file_option, parameter_options, refuse_typed, value_options
from goishi.cli.reporting import print_fields, print_json, warn
from goishi.cli.table_options import json_option, output_option
from goishi.core.progress import progress
from goishi.core.quantities import among, fields_for, refuse_idle
from goishi.exporting.destination import names_a_model
from goishi.exporting.spec import MODEL_PARAMETERS
from goishi.lab.pour.packing import LEAST_PILE_IN_WIDTHS
from goishi.lab.pour.spec import BOARD, POUR_PARAMETERS, make_pour
from goishi.library import experiments
from goishi.typed_values import read_values
from goishi.video.spec import DISHES, FILM, OF_ANY_PICTURE, PICTURE_PARAMETERS, STILL, Output


@click.command()
@parameter_options("typed", POUR_PARAMETERS)
@file_option("--contacts", "FILE.csv", "Write each contact that bears a force.")
@file_option("--plot", "FILE", "Draw the force chains, the density and the forces, as PNG, SVG or PDF.")
@output_option(
    "A picture (PNG) or a model of the pile, or a film (GIF, MP4).", required=False, metavar="FILE"
)
@value_options("film", among(PICTURE_PARAMETERS, *OF_ANY_PICTURE, "resolution", "fps", "speed"))
@value_options("model", among(MODEL_PARAMETERS, "tolerance_mm", "triangles", "lods", "collider"))
@value_options("contents", among(PICTURE_PARAMETERS, "bowls"))
@json_option
def pour(
    typed: dict[str, Any],
    contacts: Path | None,
    plot: Path | None,
    output: Path | None,
    film: dict[str, Any],
    model: dict[str, Any],
    contents: dict[str, Any],
    as_json: bool,
) -> None:
    """Pour many stones on the board, or into a bowl or a box, with no window, and measure their pile."""
    # A large pour takes minutes, so a file that cannot be made is refused first.
    values = read_values(typed, POUR_PARAMETERS)
    planned = make_pour(values)
    if not output:
        refuse_typed(contents, "a picture, a film or a model, which `output` names")
    if not (output and names_a_model(output)):
        refuse_typed(model, "a model, which `output` names")
    if output and not names_a_model(output):
        is_still = Output(output, **fields_for(Output, film)).is_still
        met = [STILL if is_still else FILM, *[DISHES] * (planned.into == BOARD)]
        refuse_idle(film | contents, PICTURE_PARAMETERS, met)
    else:
        refuse_typed(film, "a picture or a film, which `output` names")
        if output:
            from goishi.library.exporting import pile_file

            pile_file(output, model | contents, planned)
    with progress("Pouring", "ms") as bar:
        pile = experiments.pour(
            **values,
            contacts=contacts,
            plot=plot,
            progress=lambda time_s: bar.update(round(1000 * time_s) - bar.n),
        )
    if output and names_a_model(output):
        goishi.export(pile, output, **model, **contents)
    elif output:
        goishi.render(pile, output, **film, **contents)
    if as_json:
        print_json(pile.describe())
    else:
        print_fields(pile.results())
        if planned.into != BOARD and pile.packing_fraction is None:
            wide_mm, deep_mm = (widths * planned.kind.shape.width_mm for widths in LEAST_PILE_IN_WIDTHS)
            warn(
                f"this pile is too small to measure its packing, which needs one at least {wide_mm:.0f} mm "
                f"wide and about {deep_mm:.0f} mm deep"
            )
