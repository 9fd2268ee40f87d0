"""A sweep's report: one page that needs nothing else."""

import math
from dataclasses import replace
from html import escape
from importlib.resources import files
from importlib.util import find_spec
from string import Template

import numpy as np
from matplotlib.figure import Figure

from goishi.core.quantities import quantities_of
from goishi.files import write_whole
from goishi.lab.ordinary import is_ordinary
from goishi.lab.plots import as_svg, label
from goishi.lab.solvers import run_drop
from goishi.lab.spec import Contact
from goishi.lab.sweep import figures, intervals, motion_figures
from goishi.lab.sweep.answer import Answer
from goishi.lab.sweep.columns import QUANTITIES
from goishi.lab.sweep.folder import SweepFolder
from goishi.lab.sweep.grid import spread, spread_settings
from goishi.lab.sweep.intervals import Estimate
from goishi.lab.sweep.plan import Plan, PourPlan
from goishi.lab.sweep.scatter import HAND
from goishi.lab.sweep.summary import SUCCESS, Summary
from goishi.lab.sweep.trends import trends
from goishi.lab.sweep.versions import versions
from goishi.lab.sweep.wording import as_text, html_list, html_table, joined, listed
from goishi.lab.toss import DRAWN, MOST_SPIN_RAD_S
from goishi.physics.solvers import PYBULLET, SOLVERS
from goishi_meshes.export.seal import BLANK_SEAL, sealed

_MOST_TABLE_ROWS = 200
_MOST_POURS = 40
_MOST_COMPARED = 4
_HELD = (
    "size",
    "material",
    "surface",
    "slope_deg",
    "tilt_deg",
    "gap_mm",
    "spin_rad_s",
    "count",
    "into",
    "rate",
    "fall_mm",
    "taps",
)


def write_report(folder: SweepFolder, answer: Answer) -> None:
    """Write the report.html of a finished sweep, which gave this answer."""
    plan = folder.plan
    summary = answer.summary
    of_pours = isinstance(plan, PourPlan)
    page = _template("report.html").substitute(
        title=escape(plan.question.title or f"How Go stones {'pile up' if of_pours else 'settle'}"),
        trials=f"{len(plan):,}",
        outcomes=listed(summary.outcomes),
        method=escape(
            " ".join(
                filter(
                    None,
                    (
                        _constants_note(summary),
                        _method(answer),
                        _format_note(summary),
                        _contacts_note(summary.plan),
                    ),
                )
            )
        ),
        success=_success(answer) if plan.question.success else "",
        measures="".join(_measure(answer, measure) for measure in summary.measures),
        table=_condition_table(answer),
        details=_pour_details(answer) if of_pours else _drop_details(answer),
        record=escape(folder.record_text()),
    )
    write_whole(folder.report, sealed(f"{page}<!-- {BLANK_SEAL} -->\n".encode()))


def _template(name: str) -> Template:
    return Template(files("goishi.lab.sweep").joinpath(name).read_text(encoding="utf-8"))


def _figure(figure: Figure | None, caption: str = "") -> str:
    return f"<figure>{as_svg(figure)}<figcaption>{escape(caption)}</figcaption></figure>" if figure else ""


def _constants_note(summary: Summary) -> str:
    """Return a sentence that lists the main parameters that did not vary."""
    plan = summary.plan
    held = []
    condition = plan.condition(0)
    varying = {*plan.varied, *(DRAWN if plan.tosses else ())}
    for name in (name for name in _HELD if name in condition and name not in varying):
        values = {row[name] for row in summary.sample} if condition[name] is None else {condition[name]}
        if len(values) == 1 and (value := values.pop()) is not None:
            text = QUANTITIES[name].amount(f"{value:g}") if isinstance(value, int | float) else value
            held.append(f"{QUANTITIES[name].title.lower()} {text}")
    return f"Held the same: {', '.join(held)}."


def _method(answer: Answer) -> str:
    """Return sentences that say what each point of a plot stands for."""
    plan = answer.summary.plan
    grid = answer.grid
    if plan.sample:
        pooled, mixed = (
            joined([QUANTITIES[n].title.lower() for n in names]) for names in (grid.pooled, grid.mixed)
        )
        return (
            "The conditions were drawn at random. Each point is a bin of them, with a 95% interval."
            + f" No effect of the {pooled} was seen, so each bin takes in all values." * bool(pooled)
            + f" Each bin also mixes the {mixed}, which matters too; a larger sample would part it."
            * bool(mixed)
        )
    if plan.repeat == 1:
        return "Each point is one trial, so there are no intervals; repeats would give them."
    if isinstance(plan, PourPlan):
        return f"Each point is one condition, poured {plan.repeat:,} times, with a 95% interval."
    if plan.tosses:
        variation = (
            f"Each is a toss, with a random orientation and a spin of up to {MOST_SPIN_RAD_S:g} rad/s, and "
            f"its gap varies by about {HAND['gap_share']:.0%}"
        )
    else:
        variation = (
            f"A hand varies those by about {HAND['tilt_deg']:g}° of tilt, {HAND['direction_deg']:g}° of "
            f"direction, {HAND['gap_share']:.0%} of the gap and {HAND['spin_rad_s']:g} rad/s of spin"
        )
    return (
        f"Each point is one condition, with a 95% interval from its {plan.repeat:,} releases. {variation}, "
        + ("in the same way for every condition." if plan.paired else "afresh for each condition.")
    )


def _contacts_note(plan: Plan) -> str:
    if not plan.earlier_contacts:
        return ""
    return (
        "It was begun by Goishi 0.2 or earlier, and all its trials have that release's figures of contact: "
        "between two stones, a restitution of 0.6, a friction of at most 0.25 and no tangential restitution."
    )


def _format_note(summary: Summary) -> str:
    count = summary.first_format_rows
    if not count:
        return ""
    mixed = ", and the plot of frequencies leaves them out" * (count < len(summary.plan))
    return (
        f"The first {count:,} are of format 1, from Goishi 0.1: they have no stop time or peak tilt, may "
        f"count too few bounces, and may give a weak wobble too low a frequency{mixed}."
    )


def _success(answer: Answer) -> str:
    brackets = "In brackets are the nearest values tried at which the rate is clearly on each side."
    return (
        f"<h2>Success: <code>{escape(answer.question.success or '')}</code></h2>"
        + html_list(answer.findings)
        + f"<p class=note>{brackets}</p>"
        * any("(" in each for each in answer.findings if answer.has_boundary)
        + _figure(figures.success_figure(answer), _panels_note(answer))
        + _figure(
            figures.boundary_figure(answer),
            f"The first crossing, going up in {answer.grid.along.title}. A missing point never crosses.",
        )
        + _boundary_table(answer)
    )


def _panels_note(answer: Answer) -> str:
    if math.prod(answer.grid.settings[:-1]) <= figures.MOST_PANELS:
        return ""
    return f"These are some of {math.prod(answer.grid.settings[:-1]):,} panels, spread evenly among them."


def _measure(answer: Answer, measure: str) -> str:
    """Return a measure's section, with its trends and plots. A question of success leaves out the mean."""
    asked = answer.question.percentile
    if answer.question.success and not answer.question.measure:
        percents: list[float | None] = [*asked] if asked else [answer.deciding_percentile(measure)]
        findings = ""
        change = None
    else:
        percents = [None, *(asked or answer.percentiles[1:] * (not answer.question.measure))]
        findings = html_list(trends(answer.grid, measure))
        change = figures.change_figure(answer, measure)
    lacking = int((~np.isfinite(answer.summary.values[measure])).sum())
    notes = [
        _panels_note(answer),
        f"{lacking:,} trials have no such figure; a hollow point leaves some out." * bool(lacking),
    ]
    plots = [
        _figure(
            figures.measure_figure(answer, measure, percent),
            " ".join([*notes, _percentile_note(answer, percent)]),
        )
        for percent in percents
    ]
    paired = "Each release is set against itself, so the hand's scatter cancels. The scales differ."
    plots.insert(1, _figure(change, paired))
    quantity = QUANTITIES[measure]
    return f"<h2>{quantity.title}</h2><p class=note>{escape(quantity.help)}</p>{findings}{''.join(plots)}"


def _percentile_note(answer: Answer, percent: float | None) -> str:
    count = answer.grid.trials.shape[-1]
    if not percent or np.isfinite(intervals.percentile(np.zeros(count), percent, answer.grid.alike)).all():
        return ""
    return "There are too few trials to bound this percentile on both sides."


def _boundary_table(answer: Answer) -> str:
    grid = answer.grid
    rows = []
    if not (answer.has_boundary and grid.settings):
        return ""
    for setting in spread_settings(grid.settings, _MOST_TABLE_ROWS):
        found = answer.crossing(setting)
        rows.append([grid.words(setting), answer.place(found) if found and found.at is not None else "none"])
    table = html_table(["With", f"First crossing, by {grid.along.title}"], rows)
    return f"<details><summary>The boundary, in figures</summary>{table}</details>"


def _condition_table(answer: Answer) -> str:
    grid = answer.grid
    statistics = answer.statistics().values()
    indices = spread(len(grid.along.levels), _MOST_TABLE_ROWS // 4)
    rows = []
    for setting in spread_settings(grid.settings, _MOST_TABLE_ROWS // len(indices)):
        estimates = [answer.estimate(measure, setting, percent) for measure, percent in statistics]
        for index in indices:
            levels = (axis.span(at, at) for axis, at in zip(grid.axes, (*setting, index), strict=True))
            count = (grid.trials[setting][index] >= 0).sum()
            rows.append([*levels, f"{count:,}", *(_cell(estimate, index) for estimate in estimates)])
    head = [
        "Success (%)" if measure == SUCCESS else f"{label(measure)}, {figures.statistic(percent)}"
        for measure, percent in statistics
    ]
    total = math.prod(grid.trials.shape[:-1])
    name = f"{len(rows)} of the {total:,} conditions" if len(rows) < total else "Each condition"
    table = html_table([*(QUANTITIES[axis.name].title for axis in grid.axes), "Trials", *head], rows)
    return f"<details><summary>{name}, in figures</summary>{table}</details>"


def _cell(estimate: Estimate, index: int) -> str:
    value, low, high = ("?" if np.isnan(each[index]) else f"{each[index]:.4g}" for each in estimate[:3])
    return "" if value == "?" else value if low == high else f"{value} ({low} to {high})"


def _drop_details(answer: Answer) -> str:
    examples = motion_figures.example_trials(answer)
    frequency = _figure(
        motion_figures.frequency_figure(answer.summary),
        "Trials that were let go on their caps, with no fall and little spin. The theory has no loss and no "
        "slip, which both matter more in the first swing as the tilt grows.",
    )
    resting = _figure(motion_figures.resting_figure(answer), "The cross is where they were let go.")
    return _template("drops.html").substitute(
        decay=_figure(motion_figures.decay_figure(examples) if examples else None) or "<p>No trial ran.</p>",
        frequency=frequency and f"<h2>Frequency</h2>{frequency}",
        resting=resting and f"<h2>Where the stones came to rest</h2>{resting}",
        estimates=_estimate_table(answer.summary),
        solvers=_solver_comparison(examples),
    )


def _pour_details(answer: Answer) -> str:
    summary = answer.summary
    columns = [*summary.plan.varied, "seed", "settled", *summary.plan.measures]
    cells = (map(row.get, columns) for row in summary.sample[:_MOST_POURS])
    return _template("pours.html").substitute(
        table=html_table([*map(label, columns)], ([*map(as_text, row)] for row in cells)),
        estimates=_estimate_table(summary),
    )


def _estimate_table(summary: Summary) -> str:
    """Return a table of the coefficients of contact that the trials used."""
    figures = {name: figure for name, figure in quantities_of(Contact).items() if name != "lossless"}
    acting = [name for name, figure in figures.items() if summary.plan.has_several_stones or not figure.needs]
    columns = [name for name in ("material", *acting) if name in summary.plan.columns]
    used = list(dict.fromkeys(tuple(as_text(row[name]) for name in columns) for row in summary.sample))
    return html_table([*map(label, columns)], (used[index] for index in spread(len(used), 12)))


def _solver_comparison(examples: motion_figures.Examples) -> str:
    """Return the section that sets the two solvers side by side, or nothing if pybullet is not installed."""
    # Its version is looked for first, since under scripts/run a search for the module itself compiles it.
    if "pybullet" not in versions() or not find_spec("pybullet"):
        return ""
    return _template("solvers.html").substitute(table=_solver_table(examples))


def _solver_table(examples: motion_figures.Examples) -> str:
    """Return a table of both solvers' results, for the examples that are within pybullet's limits."""
    named = [
        (f"{panel}, {name}".lstrip(", "), trial)
        for panel in examples
        for name, trial in examples[panel].items()
        if trial.solver == PYBULLET or is_ordinary(trial.drop.kind, trial.drop.release)
    ]
    rows = []
    for name, trial in (named[index] for index in spread(len(named), _MOST_COMPARED)):
        trials = (trial if s == trial.solver else run_drop(replace(trial.drop, solver=s)) for s in SOLVERS)
        results = [each.results() for each in trials]
        values = [result[key] for key in ("settle_time_s", "wobble_hz") for result in results]
        rows.append([name, *("" if value is None else f"{value:.3f}" for value in values)])
    head = [f"{measure}, {solver}" for measure in ("Settle time (s)", "Frequency (Hz)") for solver in SOLVERS]
    return html_table(["Condition", *head], rows) if rows else "<p>None here is an ordinary drop.</p>"
