"""`goishi drop` and `goishi wobble`."""

from pathlib import Path
from typing import Any

import click

import goishi
from goishi.cli.bundles import file_option, parameter_options, refuse_typed, value_options
from goishi.cli.reporting import print_fields, print_json
from goishi.cli.stone_options import StoneChoice, stone_options
from goishi.cli.table_options import WindowChoice, json_option, output_option, window_options
from goishi.core.quantities import among, values_of
from goishi.equipment.stones import STONE_PARAMETERS, shape_named
from goishi.exporting.destination import names_a_model
from goishi.lab.spec import PARAMETERS, make_drop, refuse_idle_inputs
from goishi.typed_values import read_values
from goishi.video.spec import OF_ANY_PICTURE, PICTURE_PARAMETERS

_PICTURE = "a picture or a film, which `output` names"


@click.command()
@parameter_options("typed", PARAMETERS)
@file_option("--trace", "FILE.csv", "Write the motion, 1,000 rows a second.")
@file_option("--plot", "FILE", "Draw it, as PNG, SVG or PDF.")
@output_option("Write it as an animation. For a table, see --trace.", required=False, metavar="FILE.glb")
@json_option
def drop(
    typed: dict[str, Any], trace: Path | None, plot: Path | None, output: Path | None, as_json: bool
) -> None:
    """Let one stone go, with no window, and measure how it settles."""
    if output:
        from goishi.exporting.scenes import require_animation_path
        from goishi.library.exporting import export

        require_animation_path(output)
    trial = goishi.drop(**typed, trace=trace, plot=plot)
    if output:
        export(trial, output)
    if as_json:
        print_json(trial.describe())
    else:
        print_fields(trial.results())


@click.command()
@stone_options()
@parameter_options("typed", {name: each for name, each in PARAMETERS.items() if name not in STONE_PARAMETERS})
@output_option("Film it to a PNG, GIF, MP4 or animated GLB instead.", required=False)
@window_options
@value_options("film", among(PICTURE_PARAMETERS, *OF_ANY_PICTURE, "fps", "plot"))
def wobble(
    stones: StoneChoice,
    typed: dict[str, Any],
    output: Path | None,
    window: WindowChoice,
    film: dict[str, Any],
) -> None:
    """Open the bench with one stone close up, or several side by side (--size 25,33,40).

    Unless --tilt or --toss is given, a Chinese stone starts on its dome.
    """
    values = read_values(typed, PARAMETERS)
    # A stone on its flat base would only fall flat.
    on_dome = {} if values.get("toss") else {"tilt_deg": 180 - PARAMETERS["tilt_deg"].default}
    inputs = [
        values_of(stone) | (on_dome if shape_named(stone.shape).has_flat_base else {}) | values
        for stone in stones.all()
    ]
    drops = [*map(make_drop, inputs)]
    if not output or names_a_model(output):
        refuse_typed(film, _PICTURE)
    if not output:
        from goishi.viewer.bench.throw import Throw

        named = {"material": stones.material_text, "surface": typed["surface"]}
        named |= {} if stones.names_a_color else {"color": None}  # so that slate can turn it black
        with window.opened() as app:
            app.bench.show_throws([Throw(each | named) for each in inputs])
        return
    refuse_typed(["volume"], "the window")
    refuse_idle_inputs(values)
    if names_a_model(output):
        refuse_typed(["resolution", "speed"], f"the window, or {_PICTURE}")
        from goishi.library.exporting import export

        export(drops, output)
    else:
        goishi.render(drops, output, resolution=window.resolution, speed=window.speed, **film)
    click.echo(output)
