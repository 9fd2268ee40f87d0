"""The pile that a pour leaves, and what is measured of it."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from goishi.core.notebook import ShownInNotebooks
from goishi.core.pose import axes_of
from goishi.core.quantities import Quantity, quantities_of, values_of
from goishi.equipment.gaps import poses_of
from goishi.equipment.stones import Stone
from goishi.lab.pour.packing import bulk_of, packing_fraction
from goishi.lab.pour.spec import BOWL, Pour
from goishi.lab.pour.structure import contacts_per_stone, nematic_order
from goishi.physics.contact_forces import Contacts


@dataclass(frozen=True, eq=False, repr=False)
class Pile(ShownInNotebooks):
    """A pour that has been simulated: its inputs in `pour`, where its `stones` ended, and its results.

    `contacts` has each contact that bears a force, with stones by their indices. On pybullet it is None.
    """

    pour: Pour
    stones: tuple[Stone, ...]
    contacts: Contacts | None
    settled: Annotated[bool, Quantity("Whether every stone ended at rest.")]
    simulated_s: Annotated[float, Quantity("The length of the run.", title="Length of the run")]
    solver: Annotated[str, Quantity("The solver that ran.")]
    spilled: Annotated[
        int, Quantity("How many ended off the board, or out of the bowl.", title="Stones spilled")
    ]
    height_mm: Annotated[
        float | None, Quantity("From what the pile stands on to its top.", title="Height of the pile")
    ]
    spread_mm: Annotated[float, Quantity("The radius about the stones' middle that holds nine in ten.")]
    packing_fraction: Annotated[float | None, Quantity("The share of the bulk that is stone.")]
    contacts_per_stone: Annotated[
        float | None, Quantity("The mean number of contacts that bear a force, for stones in the bulk.")
    ]
    order: Annotated[
        float | None,
        Quantity("Of the axes in the bulk: 0 if they are random, and 1 if parallel.", title="Nematic order"),
    ]

    @classmethod
    def measured(
        cls,
        pour: Pour,
        stones: tuple[Stone, ...],
        contacts: Contacts | None,
        settled: bool,
        simulated_s: float,
    ) -> "Pile":
        """Return the pile that these stones make."""
        kept = [stone for stone in stones if _is_kept(pour, stone)]
        poses = poses_of(kept)
        tops_mm = poses[:, 2] + pour.kind.shape.supports_mm(axes_of(poses[:, 3:])[:, 2])
        places = np.array([stone.pose.position_mm[:2] for stone in stones])
        bulk = bulk_of(pour, kept)
        inner = bulk.stones_within(kept) if bulk else []
        return cls(
            pour,
            stones,
            contacts,
            settled,
            round(simulated_s, 9),
            pour.chosen_solver,
            spilled=len(stones) - len(kept),
            height_mm=float(tops_mm.max()) - pour.ground_mm if kept else None,
            spread_mm=float(np.quantile(np.hypot(*(places - np.median(places, axis=0)).T), 0.9)),
            packing_fraction=packing_fraction(kept, bulk) if bulk else None,
            contacts_per_stone=contacts_per_stone(inner, contacts) if inner and contacts else None,
            order=nematic_order(inner) if inner else None,
        )

    @property
    def kept_stones(self) -> tuple[Stone, ...]:
        """The stones that were not spilled."""
        return tuple(stone for stone in self.stones if _is_kept(self.pour, stone))

    def results(self) -> dict[str, Any]:
        """The results by name, as `goishi pour` prints them. One that does not exist is None."""
        return values_of(self)

    def describe(self) -> dict[str, Any]:
        """The results, the `inputs` and the `stones`, as `goishi pour --json` prints them."""
        stones = [
            {"point": None, "spot_mm": None, **stone.kind.describe(), **stone.pose._asdict()}
            for stone in self.stones
        ]
        return self.results() | {"inputs": self.pour.describe(), "stones": stones}

    def __repr__(self) -> str:
        place = f"{'on' if self.pour.into == 'board' else 'in'} a {self.pour.into}"
        outcome = f"{'settled in' if self.settled else 'still moving after'} {self.simulated_s:.2f} s"
        packed = f", packed at {self.packing_fraction:.3f}" if self.packing_fraction else ""
        return f"<Pile of {len(self.stones):,} stones {place}: {outcome}, {self.spilled:,} spilled{packed}>"


def _is_kept(pour: Pour, stone: Stone) -> bool:
    x, y, z = stone.pose.position_mm
    if pour.sides_mm:
        return 2 * abs(x) < pour.sides_mm[0] and 2 * abs(y) < pour.sides_mm[1] and z > 0
    return pour.bowl.holds((x, y, z)) if pour.into == BOWL else pour.equipment.goban.covers(x, y) and z > 0


POUR_RESULTS = quantities_of(Pile)
