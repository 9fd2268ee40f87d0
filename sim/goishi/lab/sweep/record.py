"""experiment.json: everything that decides a sweep's trials, and what ran them."""

import json
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Self

import msgspec

from goishi.equipment.materials import DEFAULT_MATERIALS
from goishi.errors import InputError
from goishi.files import write_whole
from goishi.lab.sweep.plan import (
    AXES,
    DEFAULTS,
    FRESH,
    POUR_AXES,
    SAME,
    SWEEP_PARAMETERS,
    Plan,
    PourPlan,
)
from goishi.lab.sweep.scatter import HAND
from goishi.lab.sweep.versions import versions
from goishi.physics.solvers import require_pybullet
from goishi.typed_values import Interval, read_value

FORMAT_VERSION = 3
# Format 1 left these unsaid. Its other defaults are today's.
_FIRST_DEFAULTS = {"bevel_mm": 1.5, "solver": "pybullet"}
_CONSTANTS = {"usual_bevel": "0.9 * height^2 / width", "usual_materials": DEFAULT_MATERIALS}
# The record names each parameter by its option.
_KEYWORDS = {axis.option: name for name, axis in (POUR_AXES | AXES).items()}


class _Inputs(msgspec.Struct):
    axes: dict[str, Any]
    fixed: dict[str, Any]
    repeat: int
    sample: int | None
    seed: int


class _EarlierRun(msgspec.Struct):
    until_trial: int
    versions: dict[str, str]


class SweepRecord(msgspec.Struct, kw_only=True):
    """The contents of experiment.json, which tell whether a folder holds a given plan's trials."""

    format: int = FORMAT_VERSION
    inputs: _Inputs  # as they were asked for
    releases: str = FRESH  # as in format 1, which does not say
    defaults: dict[str, Any] = {}  # of the parameters that were not asked for
    constants: dict[str, Any] = {}
    trials: int
    versions: dict[str, str]
    earlier_runs: list[_EarlierRun] = []  # if it was carried on under other versions

    @classmethod
    def of(cls, plan: Plan) -> Self:
        """Return the record of a plan that is about to run here.

        Raises GoishiError if the plan may need pybullet and that is missing, before anything is written.
        """
        if plan.may_use_pybullet:
            require_pybullet()
        axes = {
            name: levels._asdict() if isinstance(levels, Interval) else levels
            for name, levels in plan.axes.items()
        }
        return cls(
            inputs=_Inputs(_by_option(axes), _by_option(plan.fixed), plan.repeat, plan.sample, plan.seed),
            releases=SAME if plan.paired else FRESH,
            defaults=_by_option(plan.unasked),
            constants=_as_json(
                _CONSTANTS | ({"trial": "pour"} if isinstance(plan, PourPlan) else {"hand": HAND})
            ),
            trials=len(plan),
            versions=versions(),
        )

    @classmethod
    def read(cls, text: str) -> Self:
        """Return the record in the text of an experiment.json, of this format or an earlier one.

        Raises InputError if it is not one. The message is written to follow the folder's name.
        """
        try:
            stored = msgspec.json.decode(text, type=dict[str, Any])
            if isinstance(stored.get("format"), int) and stored["format"] > FORMAT_VERSION:
                raise InputError("was made by a later Goishi")
            record = msgspec.convert(stored, cls)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError("holds an experiment.json that is not from a sweep") from error
        if record.format == 1:
            asked: dict[str, Any] = {name: [] for key, name in _KEYWORDS.items() if key in record.inputs.axes}
            first = cls.of(Plan(asked, defaults=DEFAULTS | _FIRST_DEFAULTS))
            record.format = FORMAT_VERSION
            record.defaults = first.defaults
            record.constants = first.constants
        return record

    def resuming(self, plan: Plan) -> Plan:
        """Return the plan under the defaults and the releases that this record began with.

        Raises InputError if the plan is of a different experiment.
        """
        try:
            defaults = {
                _KEYWORDS[key]: None if value is None else read_value(SWEEP_PARAMETERS[_KEYWORDS[key]], value)
                for key, value in self.defaults.items()
            }
        except (KeyError, InputError) as error:
            raise InputError("holds a different experiment") from error
        plan = replace(plan, defaults={**plan.defaults, **defaults}, releases=plan.releases or self.releases)
        if self.of(plan)._identity() != self._identity():
            raise InputError("holds a different experiment")
        return plan

    def carried_on(self, done: int) -> Self:
        """Return the record as it must be once the trials after the first `done` are run here."""
        current = versions()
        earlier_runs = self.earlier_runs
        if done and self.versions != current:
            earlier_runs = [*earlier_runs, _EarlierRun(done, self.versions)]
        return msgspec.structs.replace(self, versions=current, earlier_runs=earlier_runs)

    def write(self, path: Path) -> None:
        write_whole(path, msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    def _identity(self) -> tuple[_Inputs, str, dict[str, Any]]:
        """Return all that decides the trials. A value counts the same whether it was asked for or not."""
        defaults = _by_option(DEFAULTS) | self.defaults  # a record may be older than a parameter
        axes = {name: [value] for name, value in defaults.items()} | self.inputs.axes
        return msgspec.structs.replace(self.inputs, axes=axes), self.releases, self.constants


def _by_option(values: Mapping[str, object]) -> dict[str, Any]:
    """Return values that are given by keyword as JSON's types, under the names of their options."""
    return _as_json({SWEEP_PARAMETERS[name].option: value for name, value in values.items()})


def _as_json(value: object) -> dict[str, Any]:
    return dict(json.loads(json.dumps(value, default=_fields_to_store)))


def _fields_to_store(value: Any) -> dict[str, Any]:
    """Return a material's or a surface's fields. Those at their defaults are left out, as in old records."""
    changed = (field.name for field in fields(value) if getattr(value, field.name) != field.default)
    return {name: getattr(value, name) for name in changed}
