"""How a player's hand behaves."""

from dataclasses import dataclass
from enum import StrEnum

from goishi.errors import InputError, require_between

PACE_S = 1.8  # from one move to the next, in a replay or a film
AIMED_MOVES = "Go on a grid; in Voronoi Go a stone falls where it is dropped"  # what a Style is for


class Gesture(StrEnum):
    """A way to play a stone."""

    SET = "set"  # let go at a small tilt, just above the board
    DROP = "drop"  # let fall from a finger's height
    SLIDE = "slide"  # put down nearby and slid in
    SNAP = "snap"  # struck down hard under a finger
    SPIN = "spin"  # twisted as it is let go
    SLAM = "slam"  # thrown down, with no room made for it

    @classmethod
    def named(cls, name: str) -> "Gesture":
        """Return the gesture of this name, in any letter case. Raises InputError if there is none."""
        try:
            return cls(name.lower())
        except ValueError:
            raise InputError(f"the gesture must be one of {', '.join(cls)}, not {name!r}") from None


@dataclass(frozen=True)
class Style:
    """How neatly a hand aims. Both figures are in units of the column spacing."""

    scatter: float = 0.07  # the standard deviation of the aim; Mattsson's figure
    reach_bias: float = 0.03  # how far a stone on the edge lands towards the centre; an estimate

    def __post_init__(self) -> None:
        require_between("scatter", self.scatter, 0, 0.2)
        require_between("reach bias", self.reach_bias, 0, 0.2)

    @classmethod
    def named(cls, name: str) -> "Style":
        """Return one of STYLES by its name, in any letter case. Raises InputError if there is none."""
        if name.lower() not in STYLES:
            raise InputError(f"the style must be one of {', '.join(STYLES)}, not {name!r}")
        return STYLES[name.lower()]


STYLES = {
    "exact": Style(0.0, 0.0),
    "neat": Style(0.035, 0.01),
    "natural": Style(),
    "casual": Style(0.1, 0.06),
}
