"""Sets poured piles beside published packings: `python -m scripts.compare_packings [POURS]`.

Silbert's spheres (2010) were jammed in a simulation with no gravity, and Donev's M&M's (2004) are real. The
piles here are poured under gravity, so they need not agree, and nothing is tuned to either. Both sets of
figures are second-hand.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

import goishi
from goishi.lab.sweep import intervals

# By the friction, the packing fraction and the contacts of each sphere.
_SILBERT = {
    0.0: (0.639, 5.96),
    0.1: (0.614, 5.17),
    0.2: (0.595, 4.60),
    0.5: (0.574, 4.22),
    1.0: (0.556, 3.98),
}
_CANDY_FRACTION = 0.68
_NO_RESISTANCE = {"stone_rolling_mm": 0, "stone_spinning_mm": 0}
# A sphere with no resistance may spin on for ever, so the pile is given a few seconds only.
_SPHERES = {"count": 1000, "box_mm": (180, 180), "width_mm": 20, "height_mm": 19.9, "patience_s": 2}
_CANDY = {"count": 600, "box_mm": (130, 130), "shape": "smooth", "width_mm": 21.9, "height_mm": 21.9 / 1.9}


def _measured(pours: int, **keywords: Any) -> str:
    """Return the means of so many pours into a box, each with half the width of its 95% interval."""
    trials = goishi.sweep(into="box", repeat=pours, jobs=1, **keywords)
    cells = []
    for name, digits in (("packing_fraction", 3), ("contacts_per_stone", 2), ("order", 2)):
        mean = intervals.mean(np.array(trials[name], float))
        cells.append(f"{name} {mean.value:.{digits}f} ± {mean.high - mean.value:.{digits}f}")
    return ", ".join(cells)


def compare(pours: int) -> Iterator[str]:
    """Yield a line for each comparison."""
    for friction, (fraction, contacts) in _SILBERT.items():
        ours = _measured(pours, friction=friction, stone_friction=friction, **_SPHERES, **_NO_RESISTANCE)
        yield f"near-spheres, friction {friction:g}: {ours}; Silbert has {fraction:.3f} and {contacts:.2f}"
    ways: dict[str, dict[str, Any]] = {
        "poured": {},
        "tapped 40 times": {"taps": 40},
        "poured with no friction": {"friction": 0, "stone_friction": 0, "patience_s": 2, **_NO_RESISTANCE},
    }
    for name, keywords in ways.items():
        ours = _measured(pours, **_CANDY, **keywords)
        yield f"stones of an M&M's proportions, {name}: {ours}; M&M's have {_CANDY_FRACTION}"


if __name__ == "__main__":
    for line in compare(int(sys.argv[1]) if sys.argv[1:] else 3):
        print(line, flush=True)
