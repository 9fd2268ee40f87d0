"""The heaps in a sandbox's bowls, which are filled again whenever they run out."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import count

from goishi.core.color import Color
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone, StoneKind
from goishi.physics.heaps import settled_heap
from goishi.physics.solvers import ABILITIES, new_world

Heap = tuple[Stone, ...]  # lowest first


def bowlful_task(equipment: Equipment, kind: StoneKind) -> Callable[[], Heap]:
    """A call, which any process can make, for a full bowl: the set, or as many as fit if they are larger."""
    bowl = equipment.bowls[kind.color]
    fitting = replace(equipment, **{kind.color.value: kind}).bowls[kind.color]  # type: ignore[arg-type]
    share = min(bowl.scale / fitting.scale, 1.0) ** 3
    return partial(settled_heap, bowl, kind, max(int(equipment.set_count(kind.color) * share), 1))


class SandboxBowls:
    """A new world, and its bowls' heaps. A stone's id is negative until the hand draws it.

    On the exact solver the bowls are open, and the heaps are stones of the world. pybullet is too slow for
    that, so there they lie still, outside the world, as in a game.
    """

    def __init__(self, equipment: Equipment, solver: str) -> None:
        self._equipment, self._solver, self.are_open = equipment, solver, ABILITIES[solver].holds_heaps
        self.bowlfuls: dict[StoneKind, Heap] = {}
        self._ids = count(-1, -1)
        self._seen_in_heap: dict[int, Stone] = {}  # a stone that has not moved since is the same object
        heaps = {color: self._numbered(self.bowlful(equipment.kind(color))) for color in Color}
        if self.are_open:
            self.start_world([stone for heap in heaps.values() for stone in heap], {})
        else:
            self.start_world([], heaps)

    def start_world(self, resting: Iterable[Stone], still_heaps: Mapping[Color, Iterable[Stone]]) -> None:
        """Make a new `world` of these stones, with any heaps that lie outside it."""
        self._seen_in_heap.clear()
        self._still = {color: list(heap) for color, heap in still_heaps.items()}
        self.world = new_world(self._solver, resting, self._equipment.scene(open_bowls=self.are_open))

    @property
    def still_heaps(self) -> dict[Color, Heap]:
        """The heaps that lie outside the world."""
        return {color: tuple(heap) for color, heap in self._still.items()}

    @property
    def all_stones(self) -> list[Stone]:
        """The stones in the bowls, and all the others."""
        return [*self.world.stones.values(), *(stone for heap in self._still.values() for stone in heap)]

    def bowlful(self, kind: StoneKind) -> Heap:
        """A full bowl of this kind. The first may take seconds. Raises InputError if none fits the bowl."""
        if kind not in self.bowlfuls:
            self.bowlfuls[kind] = bowlful_task(self._equipment, kind)()
        return self.bowlfuls[kind]

    def heap(self, color: Color) -> list[Stone]:
        """The stones in a standing bowl that were never drawn, lowest first."""
        if not self.are_open:
            return self._still[color]
        own = (stone for stone in self.world.stones.values() if stone.kind.color is color)
        lying = (stone for stone in filter(self._is_in_heap, own) if not self.world.state(stone.id).held)
        return sorted(lying, key=lambda stone: stone.pose.position_mm[2])

    def beyond_heaps(self, lifted: Container[Color]) -> dict[int, Stone]:
        """The world's stones by id, without the heaps of the bowls that are standing, and not `lifted`."""
        return {
            stone.id: stone
            for stone in self.world.stones.values()
            if stone.kind.color in lifted or not self._is_in_heap(stone)
        }

    def supply(self, kind: StoneKind) -> Iterator[None]:
        """Fill the bowl of this kind's colour if it is empty, or holds another kind."""
        if not (heap := self.heap(kind.color)) or heap[0].kind != kind:
            yield from self.fill(kind.color, self.bowlful(kind))

    def fill(self, color: Color, heap: Iterable[Stone]) -> Iterator[None]:
        """Wait until the hand is out of a standing bowl, and put this heap in place of what lies there."""
        while any(self.world.state(stone.id).held for stone in self._stones_in(color)):
            yield
        if not self.are_open:
            self._still[color] = self._numbered(heap)
            return
        self._seen_in_heap.clear()
        for stone in self._stones_in(color):
            self.world.remove(stone.id)
        for stone in self._numbered(heap):
            self.world.add(stone)

    def draw(self, stone: Stone, stone_id: int) -> None:
        """Make one of a heap's stones a stone of the world with this id, where it lies."""
        if self.are_open:
            self.world.remove(stone.id)
        else:
            self._still[stone.kind.color].remove(stone)
        self.world.add(stone._replace(id=stone_id))

    def _stones_in(self, color: Color) -> list[Stone]:
        return [stone for stone in self.world.stones.values() if self._is_in_bowl(stone, color)]

    def _is_in_bowl(self, stone: Stone, color: Color) -> bool:
        bowl, at = self._equipment.bowls[color], stone.pose.position_mm
        return bowl.holds(at) and at[2] < bowl.lip_z_mm + stone.kind.shape.width_mm

    def _is_in_heap(self, stone: Stone) -> bool:
        if self._seen_in_heap.get(stone.id) is not stone:
            if stone.id >= 0 or not self._is_in_bowl(stone, stone.kind.color):
                return False
            self._seen_in_heap[stone.id] = stone
        return True

    def _numbered(self, heap: Iterable[Stone]) -> list[Stone]:
        return [stone._replace(id=next(self._ids)) for stone in heap]
