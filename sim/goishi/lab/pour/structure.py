"""How the stones of a pile touch each other, and how their axes line up."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from goishi.equipment.stones import Stone
from goishi.physics.contact_forces import Contacts


def contacts_per_stone(stones: Sequence[Stone], contacts: Contacts) -> float:
    """Return the mean number of these contacts that each of the stones takes part in."""
    counts = Counter(end for contact in contacts for end in (contact.stone, contact.other))
    return sum(counts[stone.id] for stone in stones) / len(stones)


def nematic_order(stones: Sequence[Stone]) -> float:
    """Return the largest eigenvalue of the mean of (3·aaᵀ − 1)/2 over the stones' axes a.

    It is 1 if all are parallel. For n axes at random it is about 0.8/√n.
    """
    axes = np.array([stone.pose.axis for stone in stones])
    return float(1.5 * np.linalg.eigvalsh(axes.T @ axes / len(axes))[-1] - 0.5)
