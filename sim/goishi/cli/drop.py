"""`goishi drop` and `goishi wobble`."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goishi.cli.bundles import bundle
from goishi.cli.reporting import print_fields, print_json, progress
from goishi.cli.stone_options import StoneChoice, stone_options
from goishi.cli.table_options import WindowChoice, fps_option, json_option, window_options
from goishi.cli.values import NUMBER, VECTOR
from goishi.errors import InputError
from goishi.model.pose import Vector
from goishi.model.stones import StoneKind
from goishi.physics.release import Release

if TYPE_CHECKING:
    from goishi.experiments.drop import Drop
    from goishi.experiments.lineup import Lineup

_CONTACT_FIGURES = ("friction", "restitution", "rolling_mm", "spinning_mm")


@dataclass(frozen=True)
class DropChoice:
    tilt: float
    direction: float
    gap: float
    spin: float
    velocity: Vector | None
    angular_velocity: Vector | None
    friction: float | None
    restitution: float | None
    rolling_mm: float | None
    spinning_mm: float | None
    lossless: bool
    duration: float | None
    solver: str

    def drop(self, kind: StoneKind) -> "Drop":
        from goishi.experiments.drop import Drop

        overrides = {name: value for name in _CONTACT_FIGURES if (value := getattr(self, name)) is not None}
        if self.lossless and (self.gap or self.duration is None):
            raise InputError("--lossless needs --gap 0 and a --duration, since the stone never comes to rest")
        if self.lossless and overrides:
            raise InputError(f"--lossless sets --{next(iter(overrides)).replace('_', '-')} itself")
        material = kind.material.lossless() if self.lossless else replace(kind.material, **overrides)
        release = Release(
            self.tilt, self.direction, self.gap, self.spin, self.velocity, self.angular_velocity
        )
        return Drop(replace(kind, material=material), release, self.duration)


drop_options = bundle(
    "release",
    DropChoice,
    click.option(
        "--tilt", type=NUMBER, metavar="DEG", default=10.0, help="Of the axis from vertical, 0 to 180."
    ),
    click.option(
        "--direction", type=NUMBER, metavar="DEG", default=0.0, help="Where it leans, clockwise from +y."
    ),
    click.option("--gap", type=NUMBER, metavar="MM", default=0.0, help="From the lowest point to the board."),
    click.option("--spin", type=NUMBER, metavar="RAD_S", default=0.0, help="About the vertical."),
    click.option("--velocity", type=VECTOR, help="In mm/s.  [default: rolling if in contact, else none]"),
    click.option("--angular-velocity", type=VECTOR, help="In rad/s, instead of --spin."),
    click.option("--friction", type=NUMBER, help="Against the board, instead of the material's."),
    click.option("--restitution", type=NUMBER, help="Likewise."),
    click.option(
        "--rolling-mm", type=NUMBER, metavar="MM", help="Likewise: the lever arm of rolling resistance."
    ),
    click.option("--spinning-mm", type=NUMBER, metavar="MM", help="Likewise, of resistance to spin."),
    click.option("--lossless", is_flag=True, help="Friction 1 and no other resistance. Needs --duration."),
    click.option(
        "--duration",
        type=NUMBER,
        metavar="S",
        help="Run exactly this long.  [default: until at rest, 60 at most]",
    ),
    click.option("--solver", type=click.Choice(["pybullet"], False), default="pybullet"),
)


@click.command()
@stone_options()
@drop_options
@click.option(
    "--trace",
    type=click.Path(path_type=Path),
    metavar="FILE.csv",
    help="Write the motion, 1,000 rows a second.",
)
@json_option
def drop(stones: StoneChoice, release: DropChoice, trace: Path | None, as_json: bool) -> None:
    """Let one stone go, with no window, and measure how it settles."""
    from goishi.experiments.drop import run_drop

    size, kind = stones.one()
    trial = run_drop(release.drop(kind))
    if trace:
        trial.trace.write_csv(trace)
    if not as_json:
        print_fields(trial.results())
        return
    kind = trial.drop.kind
    inputs = {
        "size": size,
        **kind.describe(),
        **{name: getattr(kind.material, name) for name in ("density_g_cm3", *_CONTACT_FIGURES)},
        **asdict(trial.drop.release),
        **trial.drop.release.motion(kind.shape)._asdict(),
        "lossless": release.lossless,
        "duration_s": release.duration,
        "solver": release.solver,
    }
    print_json(trial.results() | inputs)


@click.command()
@stone_options()
@drop_options
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Film it to a PNG, GIF or MP4 instead.")
@window_options
@fps_option
@click.option("--plot/--no-plot", default=True, help="In a film, show the tilt against time.")
def wobble(
    stones: StoneChoice,
    release: DropChoice,
    output: Path | None,
    window: WindowChoice,
    fps: int | None,
    plot: bool,
) -> None:
    """Watch one stone close up, or several side by side (--size 25,33,40)."""

    def line_up() -> "Lineup":
        from goishi.experiments.lineup import Lineup

        chosen = stones.all()
        labels = [
            f"{kind.shape.height_mm:g} mm" if size is None else f"size {size:g}" for size, kind in chosen
        ]
        return Lineup([release.drop(kind) for _, kind in chosen], labels)

    if not output:
        from goishi.viewer.launch import run_window
        from goishi.viewer.wobble_mode import WobbleMode

        run_window(WobbleMode(line_up()), window.resolution, window.speed, window.volume)
        return

    from goishi.video.filming import Output, write_film, write_still
    from goishi.video.scripts import wobble_film, wobble_frames, wobble_still

    film, lineup = Output(output, window.resolution, fps, window.speed), line_up()
    if film.kind == "png":
        write_still(film, lineup.equipment, wobble_still(lineup, film, plot))
    else:
        moments = progress("Filming", "frame", wobble_film(lineup, film, plot), wobble_frames(lineup, film))
        write_film(film, lineup.equipment, moments)
    click.echo(output)
