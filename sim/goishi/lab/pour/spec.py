"""The specification of a pour. Its options, keywords, columns and labels follow from POUR_PARAMETERS."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from goishi.core.quantities import Quantity, fields_for, idle_option, quantities_of, require_limits, values_of
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment, bowl_name, matching_board
from goishi.equipment.goban import Goban
from goishi.equipment.scene import Scene, Solid, box_scene
from goishi.equipment.stones import StoneKind, StoneSpec, sized_stone
from goishi.equipment.surfaces import DISH_WOOD, Surface
from goishi.errors import InputError
from goishi.lab.pour.flow import LEAST_LANES, MAX_FALL_MM, PITCH_IN_WIDTHS, Flow, metered_flow, open_sides_mm
from goishi.lab.spec import Contact, kind_of
from goishi.physics.solvers import ABILITIES, AUTO, EXACT, SOLVERS, solver_named

MAX_COUNT = 5000
BOWLFUL = 181
BOARD, BOWL, BOX, STREAM = "board", "bowl", "box", "stream"
TAPPED = "a pour with `taps`"

_USUAL_BOX_MM = (110.0, 110.0)
_LONGEST_SIDE_MM = 2000.0


@dataclass(frozen=True)
class Pour:
    """What decides a pour: the stones, what they fall into, and how that is simulated.

    A value that is out of its limits raises InputError.
    """

    kind: StoneKind = field(default_factory=sized_stone)
    count: Annotated[int, Quantity("How many stones to pour.", (1, MAX_COUNT), title="Stones poured")] = 180
    into: Annotated[str, Quantity("What they are poured into.", choices=(BOARD, BOWL, BOX))] = BOARD
    box_mm: Annotated[
        tuple[float, float] | None, Quantity("The sides of the box.", usual="110x110", fixed=True)
    ] = None
    source: Annotated[
        str,
        Quantity(
            f"Auto tips a bowl for up to {BOWLFUL} stones on the board, and is otherwise a falling stream.",
            choices=(AUTO, BOWL, STREAM),
        ),
    ] = AUTO
    patience_s: Annotated[
        float,
        Quantity("How long to wait for rest, once all are poured and after each tap.", (1, 600), fixed=True),
    ] = 20.0
    solver: Annotated[str, Quantity("Auto is exact.", choices=(AUTO, *SOLVERS))] = AUTO
    seed: Annotated[int, Quantity("The same seed gives the same poses.", (0, 2e18), fixed=True)] = 0
    size: float | None = None  # the number by which the stone was asked for, which is only reported
    dish_surface: Surface = DISH_WOOD  # of the bowls and the lids
    rate: Annotated[
        float | None,
        Quantity(
            "A stream's stones a second.", (1, 10_000), usual="as fast as they clear", title="Stones a second"
        ),
    ] = None
    fall_mm: Annotated[
        float | None,
        Quantity("A stream's height above the top of the pile.", (0, MAX_FALL_MM), usual="about 40"),
    ] = None
    taps: Annotated[
        int, Quantity("How often to tap the box or the bowl. The pile rests before each.", (0, 1000))
    ] = 0
    tap_strength: Annotated[
        float, Quantity("A tap's peak acceleration, over that of gravity.", (0.1, 10), needs=(TAPPED,))
    ] = 3.0

    def __post_init__(self) -> None:
        require_limits(self)
        if self.box_mm and self.into != BOX:
            raise InputError(f"`box_mm` needs `into` {BOX}")
        least_mm = 1.1 * self.kind.shape.width_mm
        if self.sides_mm and not all(least_mm <= side <= _LONGEST_SIDE_MM for side in self.sides_mm):
            raise InputError(
                f"each side of `box_mm` must be {least_mm:g} to {_LONGEST_SIDE_MM:g} mm for this stone"
            )
        for name in ("rate", "fall_mm"):
            if self.source == BOWL and getattr(self, name) is not None:
                raise idle_option(name, f"a stream, and `source` is {BOWL}")
        if self.taps and self.into == BOARD:
            raise InputError(f"`taps` needs `into` {BOX} or {BOWL}")
        if self.taps and not ABILITIES[self.chosen_solver].moves_solids:
            raise InputError(
                f"`taps` needs the exact solver, since {self.chosen_solver} cannot move a {self.into}"
            )
        flow = self.flow  # which refuses a rate that cannot pass
        if flow and self.into == BOARD and flow.sides_mm[0] > 2 * min(self.equipment.goban.half_outline_mm):
            raise InputError("this `rate` needs a stream wider than the board; lower it, or raise `fall_mm`")
        if self.source == BOWL and not self._can_tip:
            raise InputError(
                f"`source` {BOWL} pours up to {BOWLFUL} stones, on the board, on the exact solver"
            )

    @property
    def chosen_solver(self) -> str:
        return solver_named(self.solver, EXACT)

    @property
    def tips_a_bowl(self) -> bool:
        return self.source != STREAM and self._can_tip and not self.flow

    @property
    def _can_tip(self) -> bool:
        return self.into == BOARD and self.count <= BOWLFUL and ABILITIES[self.chosen_solver].moves_solids

    @property
    def sides_mm(self) -> tuple[float, float] | None:
        """The sides of the box, if there is one."""
        return (self.box_mm or _USUAL_BOX_MM) if self.into == BOX else None

    @cached_property
    def flow(self) -> Flow | None:
        """How the stream is metered, if it was given a rate or a fall."""
        if self.rate is None and self.fall_mm is None:
            return None
        pitch_mm = PITCH_IN_WIDTHS * self.kind.shape.width_mm
        sides_mm = open_sides_mm(LEAST_LANES, pitch_mm) if self.into == BOWL else self.sides_mm
        return metered_flow(self.rate, self.fall_mm, pitch_mm, sides_mm)

    @cached_property
    def equipment(self) -> Equipment:
        """The table. A box stands on an endless board, which is shown as a bare one that is wide enough."""
        goban = matching_board(Goban(), self.kind)
        if self.sides_mm:
            goban = goban.unlined(max(22.0, 1.2 * max(self.sides_mm) / goban.columns))
        return Equipment(goban, self.kind, self.kind)

    @property
    def scene(self) -> Scene:
        """The solids that the stones can meet: a box, or else the table with its bowls open."""
        if self.sides_mm:
            return box_scene(self.sides_mm)
        return Scene(
            tuple(
                solid._replace(surface=self.dish_surface) if solid.surface == DISH_WOOD else solid
                for solid in self.equipment.solids
            )
        )

    @property
    def bowl(self) -> Dish:
        """The bowl that is filled, or tipped."""
        return self.equipment.bowls[self.kind.color]

    @property
    def ground_mm(self) -> float:
        """The height of what the pile stands on."""
        return self.bowl.bed_z_mm if self.into == BOWL else 0.0

    @property
    def container(self) -> tuple[Solid, ...]:
        """The solids that a tap moves: the box's floor and walls, or the bowl."""
        return self.scene.solids if self.sides_mm else (self.scene.solid(bowl_name(self.kind.color)),)

    def describe(self) -> dict[str, Any]:
        """The pour's inputs by keyword, with the values that its defaults stand for."""
        return {
            "size": self.size,
            **self.kind.describe(),
            **{name: getattr(self.kind.material, name) for name in (*_FIGURES, "density_g_cm3")},
            **values_of(self),
            "box_mm": self.sides_mm,
            "rate": self.flow.rate if self.flow else None,
            "fall_mm": self.flow.fall_mm if self.flow else None,
            "source": BOWL if self.tips_a_bowl else STREAM,
            "solver": self.chosen_solver,
        }


_FIGURES = {
    name: figure for name, figure in quantities_of(Contact).items() if name not in ("lossless", "surface")
}
POUR_PARAMETERS = quantities_of(Pour) | quantities_of(StoneSpec) | _FIGURES


def make_pour(values: Mapping[str, Any]) -> Pour:
    """The pour that has these typed values, by keyword. Raises InputError if there can be none."""
    stone, contact = StoneSpec(**fields_for(StoneSpec, values)), Contact(**fields_for(Contact, values))
    return Pour(kind_of(stone, contact), **fields_for(Pour, values), size=stone.size_number)
