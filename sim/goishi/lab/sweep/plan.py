"""A sweep's trials. Each is worked out from its number, so none has to be stored."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np

from goishi.core.color import Color
from goishi.core.quantities import Quantity, fields_for, quantities_of
from goishi.equipment.earlier_contacts import EARLIER_DISH_WOOD, EARLIER_MATERIALS, with_earlier_figures
from goishi.equipment.materials import DEFAULT_MATERIALS, Material
from goishi.equipment.stones import DEFAULT_SIZE, StoneKind
from goishi.errors import InputError
from goishi.lab.drop import Drop
from goishi.lab.pour.running import run_pour
from goishi.lab.pour.spec import POUR_PARAMETERS, Pour, make_pour
from goishi.lab.solvers import run_drop
from goishi.lab.spec import PARAMETERS, make_drop
from goishi.lab.sweep.columns import (
    ASKED,
    BOX_SIDES,
    COLUMNS,
    PILE_HEIGHT,
    POUR_COLUMNS,
    VECTORS,
    pour_column,
)
from goishi.lab.sweep.question import QUESTION_PARAMETERS, Question
from goishi.lab.sweep.scatter import scattered
from goishi.lab.toss import DRAWN
from goishi.physics.solvers import AUTO, PYBULLET
from goishi.typed_values import Interval, given_values, read_levels, read_value

MAX_TRIALS = 1_000_000
_SEED_MODULUS = 10**18 + 3  # a prime that keeps a toss's seed within its limit
# The parameters that can vary, in the order of their columns. The first changes most slowly.
AXES = {name: PARAMETERS[name] for name in COLUMNS if name in PARAMETERS and not PARAMETERS[name].fixed}
POUR_AXES = {name: parameter for name, parameter in POUR_PARAMETERS.items() if not parameter.fixed}
SAME = "same"
FRESH = "fresh"
# None leaves a value to the stone: its usual bevel and material, and that material's figures.
DEFAULTS = {name: axis.default for name, axis in AXES.items()} | {"size": DEFAULT_SIZE}
POUR_DEFAULTS = {name: axis.default for name, axis in POUR_AXES.items()} | {"size": DEFAULT_SIZE}


@dataclass(frozen=True)
class Plan:
    """The values that a sweep gives each parameter, by keyword, and how it combines them into drops."""

    columns: ClassVar[Mapping[str, type]] = COLUMNS
    measures: ClassVar[tuple[str, ...]] = (
        "settle_time_s",
        "drift_mm",
        "neighbour_shift_mm",
        "neighbour_tilt_deg",
    )
    make: ClassVar[Callable[[Mapping[str, Any]], object]] = make_drop
    # The values of `solver` under which a trial may run on pybullet.
    names_for_pybullet: ClassVar[tuple[str, ...]] = (PYBULLET, AUTO)

    axes: Mapping[str, list[Any] | Interval] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    repeat: Annotated[
        int,
        Quantity("Run each condition so many times, varied as a hand would.", (1, MAX_TRIALS), fixed=True),
    ] = 1
    sample: Annotated[
        int | None,
        Quantity(
            "Draw so many conditions at random. A range with no step is then continuous.",
            (1, MAX_TRIALS),
            fixed=True,
        ),
    ] = None
    seed: Annotated[int, Quantity("Seeds the sample, the hand, tosses and pours.", (0, 1e18), fixed=True)] = 0
    releases: Annotated[
        str | None,
        Quantity(
            "Whether every condition's repeats have the same releases, or fresh ones.",
            choices=(SAME, FRESH),
            usual="same, or as the folder began",
            fixed=True,
        ),
    ] = None
    defaults: Mapping[str, Any] = field(default_factory=DEFAULTS.copy)
    question: Question = field(default_factory=Question)
    earlier_contacts: bool = False  # whether it was begun under the figures of `earlier_contacts.py`

    def __len__(self) -> int:
        return self.count

    @property
    def count(self) -> int:
        """The number of trials, even if it is too large for `len`."""
        return (self.sample or math.prod(map(len, self.axes.values()))) * self.repeat

    @property
    def varied(self) -> list[str]:
        """The axes that have more than one value."""
        return [name for name, levels in self.axes.items() if len(levels) > 1]

    @property
    def paired(self) -> bool:
        """Whether the conditions share their repeats' releases. A sample's do not: that would bias it."""
        return self.repeat > 1 and not self.sample and self.releases != FRESH

    @property
    def tosses(self) -> bool:
        """Whether the trials are tosses."""
        return bool(self.fixed.get("toss"))

    @property
    def usual_axis(self) -> str:
        """The parameter to report along, if nothing varies."""
        return "gap_mm" if self.tosses else "tilt_deg"

    @property
    def may_use_pybullet(self) -> bool:
        """Whether any trial might run on pybullet."""
        solvers = self.axes.get("solver", [self.defaults["solver"]])
        return any(solver in self.names_for_pybullet for solver in solvers)

    @property
    def has_several_stones(self) -> bool:
        """Whether any trial has more than one stone."""
        return any(self.axes.get("neighbours", ()))

    @property
    def usual_materials(self) -> Mapping[Color, Material]:
        """Each colour's material, in a trial that names none."""
        return EARLIER_MATERIALS if self.earlier_contacts else DEFAULT_MATERIALS

    def _values(self, condition: Mapping[str, Any]) -> dict[str, Any]:
        """Return all of a condition's values by keyword, with its material."""
        material = condition["material"] or self.usual_materials[condition["color"]]
        return {**self.fixed, **condition, "material": material}

    def asking(self, keywords: Mapping[str, object]) -> Self:
        """Return the same trials with these keywords of the question changed.

        Raises InputError for an unknown keyword, or a value that cannot be.
        """
        given = given_values(keywords, QUESTION_PARAMETERS)
        return replace(self, question=self.question.changed(given, self.columns, self.varied))

    @cached_property
    def unasked(self) -> dict[str, Any]:
        """The defaults of the parameters that the axes do not set."""
        replaced = set(self.axes)
        if "width_mm" in replaced:
            replaced.add("size")
        return {name: value for name, value in self.defaults.items() if name not in replaced}

    def condition(self, trial: int) -> dict[str, Any]:
        """Return a trial's value on every axis, before a hand varies its release."""
        index = trial // self.repeat
        chosen = self.unasked.copy()
        random = np.random.default_rng([self.seed, 0, index]) if self.sample else None
        for name, levels in reversed(list(self.axes.items())):
            if random is None:
                index, level = divmod(index, len(levels))
                chosen[name] = levels[level]
            elif isinstance(levels, Interval):
                chosen[name] = round(random.uniform(*levels), 4)
            else:
                chosen[name] = levels[random.integers(len(levels))]
        return chosen

    def asked_cells(self, condition: Mapping[str, Any]) -> dict[str, Any]:
        """Return, by column, the values of a condition that a hand or the choice of a solver may change."""
        return {
            column: None if self.tosses and name in DRAWN else condition[name]
            for name, column in ASKED.items()
            if column in self.columns
        }

    def drop(self, trial: int, as_planned: bool = False) -> Drop:
        """Return a trial's drop. Under `repeat` a hand varies its release, unless it is wanted `as_planned`.

        Raises InputError if its condition is a combination that cannot be.
        """
        return self._drop(trial, self.condition(trial), as_planned)

    def _drop(self, trial: int, condition: Mapping[str, Any], as_planned: bool = False) -> Drop:
        drop = _planned_drop(tuple(self._values(condition).items()), self.earlier_contacts)
        draw = trial % self.repeat if self.paired else trial
        if self.repeat > 1 and not as_planned:
            drop = drop.with_release(scattered(drop.release, self.seed, draw))
        if self.tosses:
            # Each of the plan's seeds has its own block of tosses, so that two sweeps share none.
            drop = replace(drop, seed=(self.seed * MAX_TRIALS + draw) % _SEED_MODULUS)
        return drop

    def cells(self, trial: int) -> Iterator[dict[str, Any]]:
        """Yield a trial's cells by column: its condition, all its inputs, and then its results.

        Later cells replace earlier ones. A trial that fails raises its error after yielding what it can.
        """
        condition = self.condition(trial)
        yield condition | self.asked_cells(condition) | {"toss": self.tosses}
        drop = self._drop(trial, condition)
        inputs = drop.describe()
        for vector, names in VECTORS.items():
            inputs.update(zip(names, inputs[vector], strict=True))
        yield inputs
        yield run_drop(drop).results()

    def check(self) -> None:
        """Raise InputError for too many trials, or for a value that no trial could use.

        A combination of values that cannot be is not refused: it is only a failed trial.
        """
        if self.count > MAX_TRIALS:
            raise InputError(f"that is {self.count:,} trials; the limit is {MAX_TRIALS:,}")
        ends = {name: list(dict.fromkeys([levels[0], levels[-1]])) for name, levels in self.axes.items()}
        for name, levels in self.axes.items():
            for level in levels:
                self._require_a_trial(ends | {name: [level]})
        self._require_a_trial(ends)

    def _require_a_trial(self, axes: Mapping[str, list[Any]]) -> None:
        """Raise the first combination's error, unless some combination of these values gives a trial."""
        failure = None
        for values in product(*axes.values()):
            try:
                type(self).make({**self.fixed, **dict(zip(axes, values, strict=True))})
                return
            except InputError as error:
                failure = failure or error
        raise InputError(str(failure))


@lru_cache(maxsize=1)  # a condition's repeats run one after another
def _planned_drop(values: tuple[tuple[str, Any], ...], earlier_contacts: bool) -> Drop:
    drop = make_drop(dict(values))
    return replace(drop, kind=_earlier_kind(drop.kind)) if earlier_contacts else drop


def _earlier_kind(kind: StoneKind) -> StoneKind:
    """Return a trial's kind of stone under the earlier figures, some of which follow the trial's friction."""
    return replace(kind, material=with_earlier_figures(kind.material))


@dataclass(frozen=True)
class PourPlan(Plan):
    """A plan whose trials are pours. Each condition's repeats count their seeds from the plan's."""

    columns = POUR_COLUMNS
    measures = (
        PILE_HEIGHT,
        "packing_fraction",
        "contacts_per_stone",
        "order",
        "spread_mm",
        "spilled",
        "simulated_s",
    )
    make = make_pour
    names_for_pybullet = (PYBULLET,)

    defaults: Mapping[str, Any] = field(default_factory=POUR_DEFAULTS.copy)

    @property
    def paired(self) -> bool:
        """Pours are never paired: they are chaotic, so two from one seed have nothing in common."""
        return False

    @property
    def usual_axis(self) -> str:
        return "count"

    @property
    def has_several_stones(self) -> bool:
        return any(count > 1 for count in self.axes.get("count", [self.defaults["count"]]))

    def pour(self, trial: int) -> Pour:
        """Return a trial's pour. Raises InputError if its condition is a combination that cannot be."""
        pour = make_pour(self._values(self.condition(trial)) | {"seed": self.seed + trial % self.repeat})
        if self.earlier_contacts:
            return replace(pour, kind=_earlier_kind(pour.kind), dish_surface=EARLIER_DISH_WOOD)
        return pour

    def cells(self, trial: int) -> Iterator[dict[str, Any]]:
        yield self.condition(trial)
        pour = self.pour(trial)
        yield pour.describe() | dict(zip(BOX_SIDES, pour.sides_mm or (), strict=False))
        pile = run_pour(pour)
        yield {pour_column(name): value for name, value in pile.results().items()}
        yield {"reason": None if pile.settled else f"still moving after {pile.simulated_s:g} s"}


_OF_POURS = {name: each for name, each in POUR_PARAMETERS.items() if name not in (*PARAMETERS, "seed")}
SWEEP_PARAMETERS = PARAMETERS | _OF_POURS | quantities_of(Plan) | QUESTION_PARAMETERS


def make_plan(keywords: Mapping[str, object], folders: Mapping[str, Path] | None = None) -> Plan:
    """Return the plan for values as users give them, by keyword.

    `folders` says, by keyword, where to look for a material's or a surface's file, if not here. Raises
    InputError for an unknown keyword, too many trials, or a value that no trial could use.
    """
    given = given_values(keywords, SWEEP_PARAMETERS)
    asked = {name: given.pop(name) for name in QUESTION_PARAMETERS if name in given}
    of_pours = given.keys() & _OF_POURS
    of_drops = given.keys() & PARAMETERS.keys() - POUR_PARAMETERS.keys()
    if of_pours and of_drops:
        raise InputError(
            f"`{min(of_pours)}` is for pours, and `{min(of_drops)}` for drops; a sweep runs one kind"
        )
    axes = POUR_AXES if of_pours else AXES
    single = {name: read_value(SWEEP_PARAMETERS[name], given[name]) for name in given if name not in axes}
    sampled = "sample" in given
    folders = folders or {}
    levels = {
        name: read_levels(axes[name], given[name], sampled, folders.get(name, Path()))
        for name in axes
        if name in given
    }
    fixed = {name: single[name] for name in PARAMETERS | _OF_POURS if name in single and name != "seed"}
    plan = (PourPlan if of_pours else Plan)(levels, fixed, **fields_for(Plan, single))
    plan.check()
    return plan.asking(asked)
