"""The controls of a bowl that the user picks up, carries, tips and sets down."""

import math
from collections.abc import Callable
from functools import partial

from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.game.sandbox.sandbox import Sandbox
from goishi.viewer.controls import Control
from goishi.viewer.sandbox.live import LiveSandbox

TILT_STEP_DEG = 10.0

_MENU = "Sandbox/Bowl"
_HOME_MM = 40.0  # a bowl that is set down this near to its usual place goes there


class BowlControls:
    """Asks a live sandbox to move a bowl."""

    def __init__(self, live: LiveSandbox) -> None:
        self._live = live

    @property
    def held(self) -> Color | None:
        """The colour of the bowl that is in the hand."""
        return self._live.sandbox.carried_bowl if self._live.sandbox else None

    @property
    def tilt_deg(self) -> float:
        return self._live.sandbox.bowl_tilt_deg if self._live.sandbox else 0.0

    def controls(self, color: Color, pointer_mm: Callable[[], Place]) -> dict[str, Control]:
        """Return the controls by their short names. `color` says which bowl to pick up."""
        is_held = bool(self.held)
        away = [each for each in (self.held, color, color.opponent) if each in self._live.seen.lifted_bowls]
        tip = "Tip the bowl further", partial(self.tip_by, TILT_STEP_DEG), ("RIGHT",)
        right = "Tip the bowl less", partial(self.tip_by, -TILT_STEP_DEG), ("LEFT",)
        return {
            "Pick up": Control(
                _MENU, "Carry the bowl to the pointer", lambda: self.carry(color, pointer_mm()), ("G",)
            ),
            "Tip": Control(_MENU, *tip, enabled=is_held),
            "Right": Control(_MENU, *right, enabled=is_held),
            "Set down": Control(_MENU, "Set the bowl down", self.set_down, ("D",), enabled=is_held),
            "Put back": Control(
                _MENU,
                "Put the bowl back in its place",
                lambda: self.put_back(away[0]),
                ("HOME",),
                enabled=bool(away),
            ),
        }

    def carry(self, color: Color, place_mm: Place) -> None:
        """Take the bowl that is held over a place, or else pick this colour's up and take that."""
        self._live.ask(lambda box: _carry(box, color, place_mm))

    def tip_to(self, tilt_deg: float) -> None:
        self._live.ask(lambda box: box.tip_bowl(_possible_deg(tilt_deg)))

    def tip_by(self, more_deg: float) -> None:
        self._live.ask(lambda box: box.tip_bowl(_possible_deg(box.bowl_tilt_deg + more_deg)))

    def set_down(self, place_mm: Place | None = None) -> None:
        """Set the bowl that is held down at a place, or else where it is."""

        def set_down(box: Sandbox) -> None:
            if place_mm and box.carried_bowl:
                home_mm = box.equipment.bowls[box.carried_bowl].base_mm[:2]
                box.carry_bowl(*(home_mm if math.dist(place_mm, home_mm) < _HOME_MM else place_mm))
            box.set_bowl_down()

        self._live.ask(set_down)

    def put_back(self, color: Color) -> None:
        """Set a bowl down in its usual place. If another is held, that goes to its own."""

        def put_back(box: Sandbox) -> None:
            _carry(box, color, box.equipment.bowls[box.carried_bowl or color].base_mm[:2])
            box.set_bowl_down()

        self._live.ask(put_back)


def _carry(box: Sandbox, color: Color, place_mm: Place) -> None:
    if not box.carried_bowl:
        box.lift_bowl(color)
    box.carry_bowl(*place_mm)


def _possible_deg(tilt_deg: float) -> float:
    return min(max(tilt_deg, 0.0), 180.0)
