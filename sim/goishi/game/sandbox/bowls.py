"""A sandbox's world, and the heaps in its bowls, which are filled again whenever they run out."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from goishi.core.color import Color
from goishi.core.pose import Pose, Vector
from goishi.equipment.equipment import Equipment, bowl_name
from goishi.equipment.gaps import highest_solid_mm
from goishi.equipment.scene import Scene
from goishi.equipment.side_of_hand import AWAY, hand_solids
from goishi.equipment.stones import Stone, StoneKind
from goishi.errors import InputError
from goishi.physics.heaps import settled_heap
from goishi.physics.solvers import ABILITIES, new_world

Heap = tuple[Stone, ...]  # lowest first


class Movement(NamedTuple):
    """The poses between which a bowl or the hand goes in the present frame."""

    before: Pose
    after: Pose


class LiftedBowl(NamedTuple):
    """A bowl in the air, and the function that picks out those of some stones which have not left it."""

    movement: Movement
    within: Callable[[Iterable[Stone]], list[Stone]]


def bowlful_task(equipment: Equipment, kind: StoneKind) -> Callable[[], Heap]:
    """Return a call, which any process can make, that settles a full bowl of this kind of stone.

    That is the board's set or, if these stones are larger than the bowl was made for, as many as fit.
    """
    bowl = equipment.bowls[kind.color]
    suited = replace(equipment, black=kind) if kind.color is Color.BLACK else replace(equipment, white=kind)
    share = min(bowl.scale / suited.bowls[kind.color].scale, 1.0) ** 3
    return partial(settled_heap, bowl, kind, max(int(equipment.set_count(kind.color) * share), 1))


class SandboxBowls:
    """A `world`, and the heaps in its bowls. A stone's id is negative until the hand draws it.

    If the solver can hold heaps, the bowls are open, and the heaps are stones of the world. Otherwise the
    bowls are covered, and the heaps lie still outside the world, as they do in a game.
    """

    def __init__(self, equipment: Equipment, solver: str) -> None:
        self.equipment = equipment
        self.solver = solver
        self.are_open = ABILITIES[solver].holds_heaps
        self.bowlfuls: dict[StoneKind, Heap] = {}  # the full heaps that have been settled so far
        self.standing = dict(equipment.bowls)  # each bowl where it stands, or last stood
        self._ids = count(-1, -1)
        heaps = {color: self._numbered(self.bowlful(equipment.kind(color))) for color in Color}
        if self.are_open:
            self.start_world([stone for heap in heaps.values() for stone in heap], {})
        else:
            self.start_world([], heaps)

    def start_world(self, resting: Iterable[Stone], still_heaps: Mapping[Color, Iterable[Stone]]) -> None:
        """Make a new `world` of these stones, with any heaps that lie outside it."""
        self.lifted: dict[Color, LiftedBowl] = {}  # one bowl at most, so that two never meet
        self.hand: Movement | None = None  # the side of the hand, while it sweeps
        # A stone that has not moved since it was last found in a heap is still the same object.
        self._found_in_heap: dict[int, Stone] = {}
        self._still = {color: list(heap) for color, heap in still_heaps.items()}
        self.world = new_world(self.solver, resting, self.with_hand(self.scene, AWAY))

    @property
    def scene(self) -> Scene:
        """The table's solids, with any lifted bowl where it is at the end of the present frame."""
        return self.scene_with({color: bowl.movement.after for color, bowl in self.lifted.items()})

    def scene_with(self, bowl_poses: Mapping[Color, Pose]) -> Scene:
        """Return the table's solids, with some bowls in these poses, and the others where they stand."""
        return self._moved(self.equipment.scene(open_bowls=self.are_open), bowl_poses)

    @property
    def open_scene(self) -> Scene:
        """The table's solids with the bowls where they stand, and with no covers."""
        return self._moved(self.equipment.scene(open_bowls=True), {})

    def with_hand(self, scene: Scene, pose: Pose) -> Scene:
        """Return a scene with the side of the hand added, if the solver could move that."""
        if not ABILITIES[self.solver].moves_solids:
            return scene
        return replace(scene, solids=scene.solids + hand_solids(pose))

    @property
    def set_elsewhere(self) -> dict[Color, Pose]:
        """The pose of the foot of each bowl that was last set down away from its usual place."""
        usual = self.equipment.bowls
        return {color: Pose(bowl.base_mm) for color, bowl in self.standing.items() if bowl != usual[color]}

    @property
    def carry_height_mm(self) -> float:
        """The height above which a stone can be carried anywhere, with the bowls where they stand."""
        return max(self.equipment.carry_height_mm, highest_solid_mm(self.open_scene, [(0.0, 0.0)], math.inf))

    @property
    def still_heaps(self) -> dict[Color, Heap]:
        """The heaps that lie outside the world."""
        return {color: tuple(heap) for color, heap in self._still.items()}

    @property
    def all_stones(self) -> list[Stone]:
        """The stones in the bowls, and all the others."""
        return [*self.world.stones.values(), *(stone for heap in self._still.values() for stone in heap)]

    @property
    def stones_outside(self) -> list[Stone]:
        """The world's stones, but for those in a standing bowl's heap or still inside a lifted bowl."""
        stones = self.world.stones.values()
        carried = {stone.id for bowl in self.lifted.values() for stone in bowl.within(stones)}
        return [
            stone
            for stone in stones
            if stone.id not in carried and (stone.kind.color in self.lifted or not self._is_in_heap(stone))
        ]

    def require_not_covered(self, position_mm: Vector) -> None:
        """Raise InputError for a position inside a bowl that is covered, and so is as good as solid."""
        for color, bowl in self.equipment.bowls.items():
            if not self.are_open and bowl.holds(position_mm) and position_mm[2] < bowl.lip_z_mm:
                raise InputError(f"on {self.solver}, no stone can be put inside the {bowl_name(color)}")

    def bowlful(self, kind: StoneKind) -> Heap:
        """Return a full heap of this kind. The first may take seconds. Raises InputError if none fits."""
        if kind not in self.bowlfuls:
            self.bowlfuls[kind] = bowlful_task(self.equipment, kind)()
        return self.bowlfuls[kind]

    def heap(self, color: Color) -> list[Stone]:
        """Return the stones in a standing bowl that were never drawn, lowest first."""
        if not self.are_open:
            return list(self._still[color])
        own = (stone for stone in self.world.stones.values() if stone.kind.color is color)
        lying = (stone for stone in own if self._is_in_heap(stone) and not self.world.state(stone.id).held)
        return sorted(lying, key=lambda stone: stone.pose.position_mm[2])

    def supply(self, kind: StoneKind) -> Iterator[None]:
        """Fill the bowl of this kind's colour if it is empty, or holds another kind. It yields as `fill`."""
        heap = self.heap(kind.color)
        if not heap or heap[0].kind != kind:
            shift = np.subtract(self.standing[kind.color].base_mm, self.equipment.bowls[kind.color].base_mm)
            moved = Pose(tuple(shift.tolist()))
            bowlful = [stone._replace(pose=moved.carrying(stone.pose)) for stone in self.bowlful(kind)]
            yield from self.fill(kind.color, bowlful)

    def fill(self, color: Color, heap: Iterable[Stone]) -> Iterator[None]:
        """Put a heap in place of whatever lies in a standing bowl. It yields while the hand is in there."""
        while any(self.world.state(stone.id).held for stone in self._stones_in(color)):
            yield
        if not self.are_open:
            self._still[color] = self._numbered(heap)
            return
        self._found_in_heap.clear()
        for stone in self._stones_in(color):
            self.world.remove(stone.id)
        for stone in self._numbered(heap):
            self.world.add(stone)

    def take_away(self, stone: Stone) -> None:
        """Remove one stone of a heap."""
        if self.are_open:
            self.world.remove(stone.id)
        else:
            self._still[stone.kind.color].remove(stone)

    def draw(self, stone: Stone, stone_id: int) -> None:
        """Make one stone of a heap an ordinary stone of the world, with this id, where it lies."""
        self.take_away(stone)
        self.world.add(stone._replace(id=stone_id))

    def _moved(self, scene: Scene, bowl_poses: Mapping[Color, Pose]) -> Scene:
        poses = {bowl_name(color): pose for color, pose in {**self.set_elsewhere, **bowl_poses}.items()}
        return scene.with_poses(poses) if poses else scene

    def _stones_in(self, color: Color) -> list[Stone]:
        return [stone for stone in self.world.stones.values() if self._is_in_bowl(stone, color)]

    def _is_in_bowl(self, stone: Stone, color: Color) -> bool:
        bowl = self.standing[color]
        position_mm = stone.pose.position_mm
        return bowl.holds(position_mm) and position_mm[2] < bowl.lip_z_mm + stone.kind.shape.width_mm

    def _is_in_heap(self, stone: Stone) -> bool:
        if self._found_in_heap.get(stone.id) is not stone:
            if stone.id >= 0 or not self._is_in_bowl(stone, stone.kind.color):
                return False
            self._found_in_heap[stone.id] = stone
        return True

    def _numbered(self, heap: Iterable[Stone]) -> list[Stone]:
        """Return a heap's stones with new, negative ids."""
        return [stone._replace(id=next(self._ids)) for stone in heap]
