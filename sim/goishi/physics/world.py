"""The interface of every solver. tests/physics/test_world.py says what each must do."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S, Clip
from goishi.core.pose import GRAVITY_MM_S2, STILL, Motion, Pose, Vector, gravity_on_slope
from goishi.equipment.gaps import Poses, poses_of
from goishi.equipment.stones import Stone
from goishi.physics.contact_forces import Contacts

# (n, 7): the position and the quaternion that the hand has at the end of each coming frame of FRAME_S.
HandPath = NDArray[np.float64]


class StoneState(NamedTuple):
    """One stone of a `World` at one moment."""

    stone: Stone
    motion: Motion
    held: bool
    rest_since_s: float | None  # the world's time when it stopped, if it is at rest as `laws` defines it

    @property
    def at_rest(self) -> bool:
        return self.rest_since_s is not None


class World(ABC):
    """Stones in a scene. Callers name them by their ids, and get values back.

    A world is made from the stones that lie at rest in it, and its `Scene`. A stone at rest falls asleep,
    and costs nothing until another reaches it. The same calls give the same poses, whatever ran before.
    Close a world, or use it in a `with` block. An unknown id raises KeyError.
    """

    time_s = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None:
        """Free what the solver holds."""

    @property
    @abstractmethod
    def stones(self) -> Mapping[int, Stone]:
        """A live view of the stones that are not fixed, by id. One that never woke is the object given."""

    @property
    @abstractmethod
    def awake(self) -> Collection[int]:
        """The ids of the stones that move, are held, or may be about to be touched."""

    @property
    def is_compiled(self) -> bool:
        """Whether time can pass at once. If not, the first step compiles the solver, and stores it."""
        return True

    def positions_mm(self) -> NDArray[np.float64]:
        """Return (n, 3) positions, in the order of `stones`."""
        return np.reshape([stone.pose.position_mm for stone in self.stones.values()], (-1, 3))

    def poses(self) -> Poses:
        """Return (n, 7) positions and quaternions, in the order of `stones`."""
        return poses_of(self.stones.values())

    @abstractmethod
    def state(self, stone_id: int) -> StoneState:
        """Return where a stone is, how it moves, and whether it is held or at rest."""

    @abstractmethod
    def contacts(self, stone_ids: Iterable[int] | None = None, after_s: float = 0.0) -> Contacts:
        """Return the contacts that bear a force on these stones, or on any, now or a moment from now.

        The world does not change. An impact is no force, and is left out.
        Raises InputError on a solver whose abilities do not include `gives_forces`.
        """

    @abstractmethod
    def add(self, stone: Stone, motion: Motion = STILL) -> None:
        """Put a new stone in, awake."""

    @abstractmethod
    def remove(self, stone_id: int) -> None:
        """Take a stone out, and wake any that leant on it."""

    @abstractmethod
    def fix(self, stone_id: int) -> None:
        """Make a stone one of the scene's fixed stones, which never move."""

    @abstractmethod
    def set_motion(self, stone_id: int, motion: Motion) -> None:
        """Give a stone that is not held these velocities."""

    @abstractmethod
    def hold(self, stone_id: int, path: HandPath, collides: bool = False) -> None:
        """Pull a stone along a path with the hand's grip, and then keep it at the end.

        Unless it `collides`, its path is taken to be clear: it meets nothing, and nothing meets it.
        """

    @abstractmethod
    def release(self, stone_id: int) -> None:
        """Let go of a stone, which keeps its motion."""

    @abstractmethod
    def move_solid(self, name: str, path: HandPath) -> None:
        """Take a solid of the scene along a path of its poses. It pushes the stones that it meets.

        Raises InputError on a solver whose abilities do not include `moves_solids`.
        """

    def place_solid(self, name: str, pose: Pose) -> None:
        """Put a solid at rest somewhere else at once. It must touch no stone there, and none may lean on it.

        Only a solver that `moves_solids` can do this.
        """
        raise NotImplementedError

    def force_on_g_mm_s2(self, names: Collection[str]) -> NDArray[np.float64]:
        """Return the force with which the stones pushed on these solids in their last step.

        Only a solver that `moves_solids` can tell.
        """
        raise NotImplementedError

    @abstractmethod
    def accelerate(self, acceleration_mm_s2: Vector) -> None:
        """Accelerate the scene, and with it the frame of reference, until told otherwise."""

    def lean(self, slope_deg: float) -> None:
        """Lean the scene, and with it the frame of reference, downhill towards −y."""
        _, y, z = gravity_on_slope(slope_deg)
        self.accelerate((0.0, -y, -z - GRAVITY_MM_S2))

    @abstractmethod
    def advance(
        self,
        duration_s: float,
        sample_s: float = FRAME_S,
        until_rest: bool = False,
        tracks: bool = True,
        impacts: bool = True,
    ) -> Clip:
        """Let a whole number of samples pass or, `until_rest`, only those until some stone falls asleep.

        The clip is timed from this call. It has a track with motions for each interval in which a stone
        was awake, and the impacts. Either can be left out, which saves time.
        """
