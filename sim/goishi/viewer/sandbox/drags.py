"""What follows the pointer in the sandbox: a stone, the side of the hand, or a bowl."""

import math
from abc import ABC, abstractmethod

from goishi.core.pose import Place
from goishi.equipment.side_of_hand import sweeping_level_mm
from goishi.game.sandbox.sandbox import MAX_FLICK_MM_S
from goishi.graphics.camera import Ray
from goishi.viewer.sandbox.live import LiveSandbox
from goishi.viewer.sandbox.pointer import Stroke, limited, place_on_ray, pointed_stone

_LEAST_FLICK_MM_S = 100.0  # a slower stone would slide only a millimetre, and is set down instead
_LEAST_STROKE_MM = 8.0  # which shows the hand which way to face
_SWEEP_MM_S = 600.0  # the fastest that the hand follows the pointer


class Drag(ABC):
    """Something that follows the pointer. It notes every movement, and tells the sandbox once in a frame."""

    def __init__(self, live: LiveSandbox, ray: Ray) -> None:
        self._live = live
        self._ray = ray
        self._has_moved = False

    def move(self, ray: Ray, time_s: float) -> None:
        """Note where the pointer is at this time."""
        self._has_moved |= any(map(math.dist, ray, self._ray))
        self._ray = ray

    def follow(self) -> None:
        """Send the hand after the pointer, if that has moved."""
        if self._has_moved:
            self._has_moved = False
            self._follow()

    @abstractmethod
    def let_go(self, time_s: float) -> None: ...

    @abstractmethod
    def _follow(self) -> None: ...


class StoneDrag(Drag):
    """A stone that slides, or is lifted. It is flicked if it is let go on the move."""

    def __init__(self, live: LiveSandbox, ray: Ray, time_s: float, stone_id: int, lifts: bool) -> None:
        super().__init__(live, ray)
        self.stone_id = stone_id
        self.onto: int | None = None  # the stone under the pointer, while this one is lifted
        self._lifts = lifts
        x, y, z = live.seen.stones[stone_id].pose.position_mm
        self._z_mm = max(z, 0.0)  # of the plane in which the pointer is followed
        place_mm = limited((x, y))
        self._stroke = Stroke(time_s, place_on_ray(ray, self._z_mm) or place_mm)
        if lifts:
            live.touch().lift(stone_id)
        else:
            live.touch().drag(stone_id, *place_mm)

    def move(self, ray: Ray, time_s: float) -> None:
        super().move(ray, time_s)
        if place_mm := place_on_ray(ray, self._z_mm):
            self._stroke.add(time_s, place_mm)

    def let_go(self, time_s: float) -> None:
        velocity_mm_s = limited(self._stroke.velocity_mm_s(time_s), MAX_FLICK_MM_S)
        box = self._live.touch()
        if self.onto in self._live.seen.stones:
            box.set_on(self.stone_id, self.onto)
        elif math.hypot(*velocity_mm_s) > _LEAST_FLICK_MM_S:
            box.flick(self.stone_id, *velocity_mm_s)
        else:
            box.set_down(self.stone_id)

    def _follow(self) -> None:
        goal_mm = self._stroke.place_mm
        stones = self._live.seen.stones
        if self._lifts:
            self.onto = pointed_stone(
                self._ray, [stone for stone in stones.values() if stone.id != self.stone_id]
            )
            on_ground_mm = place_on_ray(self._ray, 0.0) or goal_mm
            goal_mm = on_ground_mm if self.onto is None else stones[self.onto].pose.position_mm[:2]
        self._live.touch().drag(self.stone_id, *goal_mm)


class SweepDrag(Drag):
    """The side of the hand. It comes down once the pointer has gone far enough to show the way."""

    def __init__(self, live: LiveSandbox, ray: Ray) -> None:
        super().__init__(live, ray)
        self._first_ray = ray
        self._z_mm: float | None = None  # of the board or the floor, once the hand is on it

    def let_go(self, time_s: float) -> None:
        if self._z_mm is not None:
            self._live.touch().lift_hand()

    def _follow(self) -> None:
        if self._z_mm is None:
            self._begin()
        elif place_mm := place_on_ray(self._ray, self._z_mm):
            self._live.touch().move_hand(*place_mm)

    def _begin(self) -> None:
        equipment = self._live.seen.equipment
        for z_mm in (0.0, equipment.floor_z_mm):  # the pointer may mean a place on either
            start_mm = place_on_ray(self._first_ray, z_mm)
            end_mm = place_on_ray(self._ray, z_mm)
            if not (start_mm and end_mm) or math.dist(start_mm, end_mm) < _LEAST_STROKE_MM:
                return
            level_mm = sweeping_level_mm(equipment, start_mm, end_mm)
            if level_mm >= z_mm:
                self._live.touch().sweep(start_mm, end_mm, _SWEEP_MM_S, hold=True)
                self._z_mm = level_mm
                return


class BowlDrag(Drag):
    """The bowl that is held. It goes as far as the pointer does, and stays in the air when that lets go."""

    def __init__(self, live: LiveSandbox, ray: Ray, middle_mm: tuple[float, float, float]) -> None:
        super().__init__(live, ray)
        x, y, self._z_mm = middle_mm
        from_x, from_y = place_on_ray(ray, self._z_mm) or (x, y)
        self._offset_mm: Place = x - from_x, y - from_y

    def let_go(self, time_s: float) -> None:
        pass

    def _follow(self) -> None:
        place_mm = place_on_ray(self._ray, self._z_mm)
        if place_mm and self._live.touch().carried_bowl:
            x, y = place_mm
            self._live.touch().carry_bowl(*limited((x + self._offset_mm[0], y + self._offset_mm[1])))
