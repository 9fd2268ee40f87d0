"""Makes a `World` on a solver, which is loaded only when it is first used."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import NamedTuple

from goishi.equipment.scene import ENDLESS_BOARD, Scene
from goishi.equipment.stones import Stone
from goishi.errors import GoishiError, InputError
from goishi.physics.world import World

AUTO, PYBULLET, EXACT = "auto", "pybullet", "exact"


class Abilities(NamedTuple):
    """What a solver can do beyond what every `World` must. Callers ask this, and never test its name."""

    moves_solids: bool  # so it can carry and tip a bowl
    holds_heaps: bool  # it is quick and firm enough to simulate the stones in a full bowl
    gives_forces: bool  # of its contacts, for `World.contacts`
    solves_lone_drops: bool  # it has a quicker way than a `World` for one stone on an endless board


ABILITIES = {
    PYBULLET: Abilities(moves_solids=False, holds_heaps=False, gives_forces=False, solves_lone_drops=False),
    EXACT: Abilities(moves_solids=True, holds_heaps=True, gives_forces=True, solves_lone_drops=True),
}
SOLVERS = tuple(ABILITIES)


def solver_named(name: str, auto: str) -> str:
    """Return one of SOLVERS by its name in any letter case, where `auto` stands for the one given.

    Raises InputError for any other name.
    """
    name = str(name).strip().lower()
    if name not in (AUTO, *SOLVERS):
        raise InputError(f"the solver must be {AUTO}, {' or '.join(SOLVERS)}, not {name[:30]!r}")
    return auto if name == AUTO else name


def require_pybullet() -> None:
    """Raise GoishiError, with the cure, if pybullet is not installed."""
    if not find_spec("pybullet"):
        raise GoishiError(
            "this needs pybullet: `conda install -c conda-forge pybullet`, or `pip install pybullet`, which "
            "compiles it; in a clone, scripts/run installs it when it is first needed"
        )


def new_world(
    solver: str, resting: Iterable[Stone] = (), scene: Scene = ENDLESS_BOARD, refinement: int = 1
) -> World:
    """Return a world on one of SOLVERS, in which these stones lie at rest. `refinement` divides each step."""
    if solver == EXACT:
        from goishi.physics.exact.world import ExactWorld

        return ExactWorld(resting, scene, refinement)
    require_pybullet()
    from goishi.physics.bullet.world import BulletWorld

    return BulletWorld(resting, scene, refinement)
