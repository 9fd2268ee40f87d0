"""The slow work that comes before a first sandbox. Any process can do it for all the others."""

from goishi.clips.clip import FRAME_S
from goishi.equipment.equipment import Equipment
from goishi.game.sandbox.sandbox import Sandbox
from goishi.physics.solvers import EXACT, new_world, solver_named


def is_compiled(solver: str) -> bool:
    """Return whether a sandbox's solver, given by its name, has nothing left to compile."""
    return solver_named(solver, EXACT) != EXACT or new_world(EXACT).is_compiled


def compile_solver() -> None:
    """Compile the exact solver, unless it is stored."""
    new_world(EXACT).advance(FRAME_S)


def settle_heaps(equipment: Equipment, solver: str) -> None:
    """Settle the heaps with which a sandbox starts, unless they are stored."""
    Sandbox(equipment, solver=solver).close()
