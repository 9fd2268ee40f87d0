"""A whole fit, from a film or a table to the figure and the material file."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from goishi.equipment.material_file import file_values, stored_material, write_material
from goishi.equipment.materials import Material
from goishi.equipment.stones import STONE_PARAMETERS, StoneSpec
from goishi.errors import InputError, blaming, require_between
from goishi.lab.fit.film.opening import is_film
from goishi.lab.fit.fitting import FITTED_FIGURES, Fit, fit_rolling
from goishi.lab.fit.measurement import read_measurement
from goishi.lab.spec import kind_of

_MEASURED_IN_A_FILM = ("size", "height_mm", "bevel_mm")


def run_fit(
    path: Path,
    stone: Mapping[str, Any],
    *,
    fps: float | None,
    time_column: str | int | None,
    tilt_column: str | int | None,
    tilt_unit: str | None,
    material_file: Path | None,
    plot: Path | None,
    progress: Callable[[int, int], object],
) -> Fit:
    """Fit the wobble in a film or a table, write the files that are asked for, and return the Fit.

    `stone` holds those fields of a StoneSpec that the user gave, and the rest is as for `goishi.fit`.
    Raises InputError if the file cannot be used, or if a value does not apply to it.
    """
    if fps is not None:
        require_between("frame rate", fps, 1, 1e6, "frames a second")
        fps = float(fps)
    spec = StoneSpec(**stone)
    if material_file:
        spec = spec._replace(material=_material_to_refit(material_file, spec.material))

    fit: Fit
    filmed = None
    if is_film(path):
        from goishi.lab.fit.film.fitting import fit_film

        _require_options_of_a_film(
            stone, time_column=time_column, tilt_column=tilt_column, tilt_unit=tilt_unit
        )
        fit = filmed = fit_film(path, spec, stone.get("color"), fps, progress)
    else:
        kind = kind_of(spec)
        columns = (None if column is None else str(column) for column in (time_column, tilt_column))
        measurement = read_measurement(path, *columns, fps=fps, tilt_unit=tilt_unit)
        progress(len(measurement.time_s), len(measurement.time_s))
        with blaming(path):
            fit = fit_rolling(measurement, kind)

    if plot:
        from goishi.lab import plots
        from goishi.lab.fit.plot import fit_figure

        figure = fit_figure(fit)
        if filmed:
            from goishi.lab.fit.film.plot import add_frame

            add_frame(figure, filmed)
        plots.save(figure, plot)
    if material_file and fit.fits:
        write_material(material_file, replace(fit.material, name=material_file.stem), FITTED_FIGURES)
    return fit


def _material_to_refit(material_file: Path, given: Material | None) -> Material | None:
    """Return the material that is already in the file to be written, or else the given one.

    Raises InputError if there are both and they disagree, since the file keeps all but the fitted figures.
    """
    stored = stored_material(material_file)
    if stored and given:
        for key, value in file_values(stored).items():
            if key not in FITTED_FIGURES and value != file_values(given)[key]:
                raise InputError(
                    f"{material_file} keeps its own figures, and its {key} is not that of {given.name}; "
                    "leave out `material`, or write another file"
                )
    return stored or given


def _require_options_of_a_film(stone: Mapping[str, Any], **table_options: object) -> None:
    """Raise InputError for the first option that was given, and that only a table has a use for."""
    for keyword, value in table_options.items():
        if value is not None:
            raise InputError(f"`{keyword}` is for a table, not a film")
    for keyword in _MEASURED_IN_A_FILM:
        if STONE_PARAMETERS[keyword].field in stone:
            raise InputError(
                f"`{keyword}` is for a table: a film gives the height and bevel, and needs only `width_mm`"
            )
