"""`goishi sweep` and `goishi validate`."""

from pathlib import Path
from typing import Any

import click

import goishi
from goishi.cli.bundles import parameter_options
from goishi.cli.reporting import print_fields, print_json
from goishi.cli.table_options import json_option, output_option
from goishi.cli.values import PATH
from goishi.core.progress import advancing, progress
from goishi.lab.sweep.plan import SWEEP_PARAMETERS
from goishi.lab.sweep.question import Question


@click.command()
@click.argument("experiment", type=PATH, required=False)
@output_option("A folder.")
@parameter_options("typed", SWEEP_PARAMETERS, lists=True)
@click.option("--plot", type=PATH, help="Draw the answer in this PNG, SVG or PDF file too.")
@click.option("--jobs", type=int, metavar="N", help="Processes to run; by default one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler instead.")
@click.option("--parquet", is_flag=True, help="Write trials.parquet too.")
@json_option
def sweep(output: Path, typed: dict[str, Any], as_json: bool, **options: Any) -> None:
    """Run many drops, or with --count or --into many pours, and write trials.csv and report.html.

    A LIST holds values (30,33) and ranges (22..40, 5..20:5), and `--size all` is the catalogue. It runs every
    combination of the lists, from the options or from an EXPERIMENT in TOML, which the options override.
    If it is stopped, the same command carries on. Once it is finished, the same command with another
    --success, --level, --along, --measure or --percentile answers from the trials that are there.
    """
    with progress("Sweeping", "trial") as bar:
        result = goishi.sweep(**typed, **options, folder=output, progress=advancing(bar), keep_rows=False)
    if as_json:
        print_json(result.describe())
        return
    print_fields({name: value for name, value in result.describe().items() if name != "findings"})
    for finding in result.answer.findings if result.plan.question != Question() else ():
        click.echo(finding)


@click.command()
@json_option
def validate(as_json: bool) -> None:
    """Measure both solvers against exact mechanics and real impacts. Exit with 1 if a figure is off."""
    from goishi.lab import validation

    checks = list(progress("Checking", "check", validation.validate()))
    if as_json:
        print_json([check._asdict() | {"passed": check.passed} for check in checks])
    for check in () if as_json else checks:
        bound = f"{'at least' if check.is_floor else 'at most'} {check.bound:g}"
        verdict = "ok" if check.passed else "FAILED"
        click.echo(f"{check.solver:9}{check.name:56}{check.value:10.3g}  {bound:15}{verdict}")
    if not all(check.passed for check in checks):
        raise SystemExit(1)
