"""experiment.json: everything that decides a sweep's trials, and what ran them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import msgspec

from goishi.equipment.earlier_contacts import earlier_meanings, saved_material
from goishi.equipment.surfaces import BoardSurface
from goishi.errors import InputError
from goishi.files import write_whole
from goishi.lab.sweep.plan import (
    AXES,
    DEFAULTS,
    FRESH,
    POUR_AXES,
    POUR_DEFAULTS,
    SAME,
    SWEEP_PARAMETERS,
    Plan,
    PourPlan,
)
from goishi.lab.sweep.scatter import HAND
from goishi.lab.sweep.versions import versions
from goishi.physics.solvers import require_pybullet
from goishi.typed_values import Interval, read_value

FORMAT_VERSION = 4
# Format 1 left these unsaid. Its other defaults are today's.
_FIRST_DEFAULTS = {"bevel_mm": 1.5, "solver": "pybullet"}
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
    earlier_contacts: bool = True  # as in the formats before 4, which do not say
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
        constants = {"usual_bevel": "0.9 * height^2 / width", "usual_materials": plan.usual_materials}
        return cls(
            inputs=_Inputs(_by_option(axes), _by_option(plan.fixed), plan.repeat, plan.sample, plan.seed),
            releases=SAME if plan.paired else FRESH,
            earlier_contacts=plan.earlier_contacts,
            defaults=_by_option(plan.unasked),
            constants=_as_json(
                constants | ({"trial": "pour"} if isinstance(plan, PourPlan) else {"hand": HAND})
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
            record._complete_figures()
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError("holds an experiment.json that is not from a sweep") from error
        if record.format == 1:
            asked: dict[str, Any] = {name: [] for key, name in _KEYWORDS.items() if key in record.inputs.axes}
            first = cls.of(Plan(asked, defaults=DEFAULTS | _FIRST_DEFAULTS, earlier_contacts=True))
            record.defaults = first.defaults
            record.constants = first.constants
        record.format = FORMAT_VERSION
        return record

    def _complete_figures(self) -> None:
        """Give each stored material and surface every field. Raises ValidationError if one is damaged."""
        axes = self.inputs.axes
        if "material" in axes:
            materials = msgspec.convert(axes["material"], list[dict[str, Any]])
            axes["material"] = [_as_json(saved_material(fields)) for fields in materials]
        if "surface" in axes:
            axes["surface"] = [*map(_as_json, msgspec.convert(axes["surface"], list[BoardSurface]))]
        usual = msgspec.convert(self.constants.get("usual_materials", {}), dict[str, dict[str, Any]])
        self.constants["usual_materials"] = {color: _as_json(saved_material(usual[color])) for color in usual}

    def resuming(self, plan: Plan) -> Plan:
        """Return the plan under the defaults, releases and figures of contact that this record began with.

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
        if self.earlier_contacts:
            plan = self._with_earlier_contacts(plan)
        if self.of(plan)._identity() != self._identity():
            raise InputError("holds a different experiment")
        return plan

    def _with_earlier_contacts(self, plan: Plan) -> Plan:
        """Return the plan with each material and surface as its name or its file gave it to this record."""
        axes = dict(plan.axes)
        for name in axes.keys() & {"material", "surface"}:
            stored = self.inputs.axes.get(name, [])
            axes[name] = [
                next((meaning for meaning in earlier_meanings(level) if _as_json(meaning) in stored), level)
                for level in list[Any](axes[name])
            ]
        return replace(plan, axes=axes, earlier_contacts=True)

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
        # A record may be older than a parameter.
        defaults = _by_option(POUR_DEFAULTS | DEFAULTS) | self.defaults
        axes = {name: [value] for name, value in defaults.items()} | self.inputs.axes
        return msgspec.structs.replace(self.inputs, axes=axes), self.releases, self.constants


def _by_option(values: Mapping[str, object]) -> dict[str, Any]:
    """Return values that are given by keyword as JSON's types, under the names of their options."""
    return _as_json({SWEEP_PARAMETERS[name].option: value for name, value in values.items()})


def _as_json(value: object) -> dict[str, Any]:
    return dict(json.loads(json.dumps(value, default=asdict)))
