"""What can be taken from the bench: a mesh, a film, the graph, and the command that repeats a trial."""

import csv
import io
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from imgui_bundle import imgui
from PIL import Image

import goishi
from goishi.errors import InputError
from goishi.files import write_whole
from goishi.files.tables import as_cell
from goishi.graphics.plot import Curves, curve_colour
from goishi.video.filming import Moment, write_output
from goishi.video.lineup import POISED_S, Lineup
from goishi.video.scripts import wobble_moments
from goishi.video.shutter import OPEN_SHARE
from goishi.video.spec import Framing, Output
from goishi.viewer.bench.bench import Bench
from goishi.viewer.bench.graph import Graph, Span
from goishi.viewer.bench.guides import GUIDES, Guides
from goishi.viewer.bench.pens import FilmPen
from goishi.viewer.bench.readings import MEASURES, Readings
from goishi.viewer.film_dialog import FilmDialog
from goishi.viewer.long_work import save_in_job
from goishi.viewer.shell import Shell
from goishi.viewer.shown_view import ShownView
from goishi_meshes.export.formats import FORMATS

_SUGGESTED_FILM_S = 10.0  # a spinning stone can go on for a minute
_GRAPH_SUFFIXES = (".png", ".svg", ".pdf")
_INK_ON_PAPER = 0.72  # of the curves' colours, which are made for a dark ground


def save_mesh(shell: Shell, bench: Bench) -> None:
    """Ask for a file, and write the chosen stone to it."""
    drop, suffixes = bench.throw.drop, [f".{name}" for name in FORMATS]
    shape = drop.kind.shape
    measure = f"size{drop.size:g}" if drop.size else f"{shape.width_mm:g}x{shape.height_mm:g}"
    write = partial(goishi.export, drop.kind)
    save_in_job(shell, "Save the stone as a mesh", suffixes, f"{drop.kind.color}-{measure}", write)


def copy_command(shell: Shell, bench: Bench, name: str) -> None:
    """Put the chosen stone's `goishi drop` or `goishi wobble` on the clipboard."""
    imgui.set_clipboard_text(command := bench.throw.command(name))
    shell.say(f"copied: {command}")


def save_film(shell: Shell, bench: Bench, graph: Graph) -> None:
    """Ask how to film the bench as the window now shows it, and for a file."""
    readings = _simulated(bench)
    settings = shell.settings
    film = BenchFilm(
        readings.lineup,
        shell.view,
        [guide for guide in GUIDES if getattr(settings, guide)],
        readings.curves(graph.measure) if settings.panel else None,
        settings.coordinates,
    )
    length_s = readings.lineup.clip.duration_s
    shell.dialog = FilmDialog(shell, "wobble", film.write, length_s=length_s, suggested_s=_SUGGESTED_FILM_S)


class BenchFilm(NamedTuple):
    """What the window showed of the bench, in a form that can go to another process."""

    lineup: Lineup
    view: ShownView
    guides: list[str]  # those of GUIDES that were on
    curves: Curves | None  # of the graph, if that was shown
    coordinates: bool

    def write(self, path: Path, **options: Any) -> None:
        """Write the film. The options are the keywords of `Output`."""
        output = Output(path, **options)
        write_output(output, self.lineup.equipment, self.moments(output))

    def moments(self, output: Output) -> Iterator[Moment]:
        framing = Framing(coordinates=self.coordinates, **self.view.framing_for(output.resolution))
        for frame, moment in enumerate(wobble_moments(self.lineup, framing, output)):
            inset = replace(moment.inset, curves=self.curves) if moment.inset and self.curves else None
            # A frame shows the middle of the time for which its shutter is open.
            time_s = (frame + OPEN_SHARE / 2 * (len(moment.exposure) > 1)) * output.frame_s
            draw_over = partial(self._draw_guides, moment, time_s - POISED_S)
            yield moment._replace(inset=inset, draw_over=draw_over)

    def _draw_guides(self, moment: Moment, time_s: float, image: Image.Image) -> None:
        pen = FilmPen(image.size)
        Guides(pen, moment.camera).draw(self.lineup, moment.snapshot.stones, time_s, self.guides)
        pen.lay_on(image)


def save_table(shell: Shell, bench: Bench) -> None:
    """Ask for a file, and write to it every quantity that the graph can show."""
    save_in_job(
        shell, "Save the graph's numbers", [".csv"], "wobble", partial(write_table, _simulated(bench))
    )


def write_table(readings: Readings, path: Path) -> None:
    """Write a CSV with a row for each sample of each stone. Raises InputError if it cannot be written."""
    _require_suffix(path, (".csv",))
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["stone", "label", "t_s", *(measure.column for measure in MEASURES.values())])
    for index, label in enumerate(readings.lineup.labels):
        columns = [readings.curves(name).values[index] for name in MEASURES]
        for row in np.column_stack([readings.lineup.traces[index].time_s, *columns]).tolist():
            numbers = ("" if math.isnan(number) else as_cell(number) for number in row)
            table.writerow([index + 1, as_cell(label), *numbers])
    write_whole(path, text.getvalue().encode())


def save_graph(shell: Shell, bench: Bench, graph: Graph) -> None:
    """Ask for a file, and draw in it the quantity and the span that the graph shows."""
    write = partial(write_graph, _simulated(bench).curves(graph.measure), graph.span_s)
    save_in_job(shell, "Save a picture of the graph", _GRAPH_SUFFIXES, "wobble-graph", write)


def write_graph(curves: Curves, span_s: Span, path: Path) -> None:
    """Write a figure of the curves within a span. Raises InputError if it cannot be written."""
    from goishi.lab import plots  # matplotlib is slow to load

    _require_suffix(path, _GRAPH_SUFFIXES)
    figure, (axes,) = plots.new_figure()
    lines = []
    for index, (time_s, values) in enumerate(zip(curves.time_s, curves.values, strict=True)):
        shown = (span_s[0] <= time_s) & (time_s <= span_s[1])
        red, green, blue = np.multiply(curve_colour(index, len(curves.labels)), _INK_ON_PAPER / 255)
        lines += axes.plot(time_s[shown], values[shown], color=(red, green, blue), linewidth=0.9)
    axes.set(xlim=span_s, xlabel="Time (s)", ylabel=f"{curves.title} ({curves.unit})")
    figure.legend(lines, curves.labels, loc="outside right upper")
    plots.save(figure, path)


def _simulated(bench: Bench) -> Readings:
    if not bench.readings:
        raise InputError(bench.failure or "the drop is still being simulated")
    return bench.readings


def _require_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path.name} must end in {' or '.join(suffixes)}")
