"""The library's experiments: `drop`, `pour`, `sweep` and `fit`. The commands of the same names call these."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goishi.core.argument_types import checked, require_type
from goishi.core.quantities import fields_for, idle_option, refuse_idle
from goishi.equipment.stones import STONE_PARAMETERS, StoneSpec
from goishi.errors import InputError
from goishi.files import require_distinct, require_replaceable
from goishi.files.kinds import Kind
from goishi.lab.drop import Trial
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.running import run_pour
from goishi.lab.pour.spec import POUR_PARAMETERS, TAPPED, make_pour
from goishi.lab.solvers import run_drop
from goishi.lab.spec import OTHER_STONES, PARAMETERS, make_drop, refuse_idle_inputs
from goishi.lab.sweep.experiment import read_experiment
from goishi.lab.sweep.plan import FRESH, SWEEP_PARAMETERS, Plan, PourPlan, make_plan
from goishi.lab.sweep.result import Sweep, require_plot
from goishi.lab.sweep.rows import read_rows, typed_rows
from goishi.library.arguments import taking
from goishi.physics.solvers import ABILITIES
from goishi.typed_values import given_values, read_values

if TYPE_CHECKING:
    from goishi.lab.fit.fitting import Fit

_File = str | os.PathLike[str]


@taking(PARAMETERS)
@checked
def drop(*, trace: _File | None = None, plot: _File | None = None, **parameters: Any) -> Trial:
    """Let one stone go over an endless board, and measure how it settles.

    `trace` names a CSV file for the motion, and `plot` a PNG, SVG or PDF file for a figure of it.
    Returns the Trial, which has each result and each input as an attribute.
    Raises InputError for an unknown keyword, a value that cannot be, or a file that cannot be written.
    """
    values = read_values(parameters, PARAMETERS)
    planned = make_drop(values)
    refuse_idle_inputs(values)
    _require_outputs(plot, trace, Kind.TRACE)
    trial = run_drop(planned)
    if trace:
        trial.trace.write_csv(Path(trace))
    if plot:
        from goishi.lab import plots

        plots.save(plots.trial_figure(trial), Path(plot))
    return trial


@taking(POUR_PARAMETERS)
@checked
def pour(
    *,
    contacts: _File | None = None,
    plot: _File | None = None,
    progress: Callable[[float], object] = lambda time_s: None,
    **parameters: Any,
) -> Pile:
    """Pour many stones on the board, or into a bowl or a box, and measure their pile.

    `contacts` names a CSV file for the contacts that bear a force, and `plot` a PNG, SVG or PDF file for a
    figure of the forces and the density. `progress` is called now and then with the simulated seconds.
    Returns the Pile, which has each result, the `stones` and the `contacts` as attributes. `render` and
    `export` take it.
    Raises InputError for an unknown keyword, a value that cannot be, or a file that cannot be written.
    """
    values = read_values(parameters, POUR_PARAMETERS)
    planned = make_pour(values)
    needs = {OTHER_STONES: planned.count > 1, TAPPED: planned.taps}
    refuse_idle(values, POUR_PARAMETERS, [need for need, is_met in needs.items() if is_met])
    if (contacts or plot) and not ABILITIES[planned.chosen_solver].gives_forces:
        raise idle_option("contacts" if contacts else "plot", "the exact solver, which gives the forces")
    _require_outputs(plot, contacts, Kind.CONTACTS)
    pile = run_pour(planned, progress)
    if contacts and pile.contacts is not None:
        pile.contacts.write_csv(contacts)
    if plot:
        from goishi.lab import plots
        from goishi.lab.pour.plot import pile_figure

        plots.save(pile_figure(pile), Path(plot))
    return pile


@taking(SWEEP_PARAMETERS)
@checked
def sweep(
    experiment: _File | None = None,
    *,
    folder: _File | None = None,
    plot: _File | None = None,
    parquet: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
    keep_rows: bool = True,
    **parameters: Any,
) -> Sweep:
    """Run a drop for every combination of the parameters' values, or for a random sample of them.

    A parameter takes one value, any sequence of them, or text such as "22..40", "5..20:5" or "slate,glass".
    The velocities, `duration_s`, `lossless` and `toss` take one value, for every trial.
    If `count`, `into` or another keyword that only `pour` has is given, the trials are pours.

    `success`, `level`, `along`, `measure`, `percentile` and `title` put a question to the trials, and `plot`
    names a PNG, SVG or PDF file for its answer. A finished folder answers another question as it stands.

    `experiment` names a TOML file of parameters, which the keywords override. A `folder` gets trials.csv,
    report.html and, if `parquet` is true, trials.parquet; a sweep that was stopped carries on in it.
    `jobs` is the number of processes, by default one for each core, and `scheduler` the address of a Dask
    scheduler to use instead. `progress` is called with the number of trials done and the total.
    With `keep_rows=False` the result holds only counts and files, so that memory stays flat.

    Returns the Sweep, in which a trial that fails or never settles is a row with a `reason`.
    Raises InputError for an unknown keyword, a value that no trial could use, or a folder that cannot be
    written or holds another experiment.
    """
    from goishi.lab.sweep.folder import SweepFolder
    from goishi.lab.sweep.running import lines_from

    require_type("title", parameters.get("title"), str | None)
    plan = read_experiment(Path(experiment), parameters) if experiment else make_plan(parameters)
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= 1024):
        raise InputError(f"`jobs` must be a whole number from 1 to 1024, not {jobs!r}")
    if jobs is not None and scheduler:
        raise idle_option("jobs", "this machine's processes, and `scheduler` runs the trials elsewhere")
    # A folder's experiment is carried on, or asked again, by the very keywords that began it.
    if folder is None or not SweepFolder(Path(folder), plan).record.exists():
        _refuse_idle_keywords(plan, given_values(parameters, SWEEP_PARAMETERS))
    require_plot(plot)
    if folder is None:
        if parquet or not keep_rows:
            raise InputError("`parquet` and `keep_rows=False` need a `folder`")
        header = ",".join(plan.columns).encode() + b"\n"
        table = b"".join([header, *lines_from(plan, 0, jobs, scheduler, progress)])
        rows = typed_rows(read_rows(table), plan.columns)
        result = Sweep(list(rows), plan, table, {})
    else:
        store = SweepFolder(Path(folder), plan)
        if parquet:
            store.require_parquet()
        with store.claimed() as done:
            for lines in lines_from(store.plan, done, jobs, scheduler, progress):
                store.append(lines)
            store.finish()
            from goishi.lab.sweep.report import write_report

            result = Sweep(
                [], store.plan, store.trials, {"trials_file": store.trials, "report": store.report}
            )
            write_report(store, result.answer)
            result.files.update({"parquet": store.write_parquet()} if parquet else {})
            result.rows.extend(sorted(store.rows(), key=lambda row: row["trial"]) if keep_rows else ())
    if plot:
        result.plot(plot)
        result.files["plot"] = Path(plot)
    return result


def _refuse_idle_keywords(plan: Plan, given: Collection[str]) -> None:
    """Raise InputError if a keyword that was given changes none of a sweep's trials."""
    is_random = plan.repeat > 1 or plan.sample or plan.tosses or isinstance(plan, PourPlan)
    if "seed" in given and plan.seed and not is_random:
        raise idle_option("seed", "a sweep that has a `repeat`, a `sample`, a `toss` or pours")
    if "releases" in given and (plan.repeat == 1 or (plan.releases != FRESH and not plan.paired)):
        raise idle_option("releases", "drops with a `repeat`, and no `sample`")
    if "clearance_mm" in given and not any(plan.axes.get("neighbours", ())):
        raise idle_option("clearance_mm", "drops with `neighbours`")
    if "tap_strength" in given and not any(plan.axes.get("taps", ())):
        raise idle_option("tap_strength", TAPPED)
    for name in given:
        if OTHER_STONES in SWEEP_PARAMETERS[name].needs and not plan.has_several_stones:
            raise idle_option(name, OTHER_STONES)


@taking(STONE_PARAMETERS)
@checked
def fit(
    path: _File,
    *,
    fps: float | None = None,
    time_column: str | int | None = None,
    tilt_column: str | int | None = None,
    tilt_unit: str | None = None,
    material_file: _File | None = None,
    plot: _File | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
    **parameters: Any,
) -> "Fit":
    """Fit a real stone's rolling resistance to a film of it rocking, or a table of its tilt against time.

    The parameters describe the stone. A film gives its height, its bevel and, unless that is given, its
    colour, so with a film `width_mm` stands alone. `fps` is the rate at which the frames were shot, whatever
    the file says. `progress` is called with the number of frames that are done, and their total.
    A table's columns, by name or by number from 1, and `tilt_unit`, "deg" or "rad", are needed only if the
    headings do not say. `plot` names a PNG, SVG or PDF file for a figure of the fit. `material_file` names a
    TOML file for the fitted material, which is written only if the model explains the wobble. If that file
    exists, the fit uses its other figures, and changes only the rolling resistance.

    Returns the Fit, whose `fits` says whether the model does, and whose `material` `drop` accepts. For a film
    it also has the measured `height_mm` and `bevel_mm`, and the `stone` that has them.
    Raises InputError if the file cannot be read or holds no wobble of this stone, if a keyword does not apply
    to it, or if a file cannot be written.
    """
    from goishi.lab.fit.running import run_fit

    given = fields_for(StoneSpec, read_values(parameters, STONE_PARAMETERS))
    material_path = None if material_file is None else Path(material_file)
    plot_path = None if plot is None else Path(plot)
    if material_path and material_path.suffix.lower() != ".toml":
        raise InputError(f"{material_path} must end in .toml")
    _require_outputs(plot_path, material_path)
    return run_fit(
        Path(path),
        given,
        fps=fps,
        time_column=time_column,
        tilt_column=tilt_column,
        tilt_unit=tilt_unit,
        material_file=material_path,
        plot=plot_path,
        progress=progress,
    )


def _require_outputs(plot: _File | None, other: _File | None, kind: Kind | None = None) -> None:
    """Refuse a plot, or the other output, that could not be written once the work is done."""
    require_plot(plot)
    require_distinct(Path(path) for path in (plot, other) if path)
    if other:
        require_replaceable(Path(other), kind)
