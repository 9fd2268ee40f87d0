"""Both solvers against exact mechanics, against each other, and against the real world."""

from collections.abc import Iterator

from goishi.lab.validation.check import Check
from goishi.lab.validation.many_stones import many_stone_checks
from goishi.lab.validation.one_stone import one_stone_checks
from goishi.lab.validation.real_world import real_world_checks
from goishi.lab.validation.slopes import slope_checks


def validate() -> Iterator[Check]:
    """Run every check."""
    yield from one_stone_checks()
    yield from slope_checks()
    yield from many_stone_checks()
    yield from real_world_checks()
