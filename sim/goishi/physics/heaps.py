"""Settled heaps of stones in bowls. Each is simulated once, and then kept in memory and on disk."""

import hashlib
from contextlib import suppress
from dataclasses import astuple, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from goishi.core.color import Color
from goishi.core.pose import ZERO, Pose
from goishi.equipment.dishes import Dish
from goishi.equipment.gaps import Poses
from goishi.equipment.stones import Stone, StoneKind
from goishi.files.caches import read_cached, user_cache_folder, write_cached
from goishi.physics.filling import fill

SHIPPED = Path(__file__).with_name("settled")  # by scripts/make_heaps.py

_EDITION = 4  # raise it when heaps that were stored earlier would no longer be at rest, or in order


@lru_cache(maxsize=16)
def settled_heap(bowl: Dish, kind: StoneKind, count: int) -> tuple[Stone, ...]:
    """So many stones at rest in a bowl. Each can be lifted straight up once the later ones are gone.

    Their ids are negative: odd for black stones, and even for white. A heap that is not stored takes seconds,
    and loads the exact solver. Raises InputError if the bowl cannot hold the stones.
    """
    if not count:
        return ()
    name = heap_name(bowl, kind, count)
    if (poses := _stored(name)) is None:
        poses = fill(bowl, kind, count)
        with suppress(OSError):
            store(user_cache_folder("heaps") / name, poses)
    first_id, places = -1 if kind.color is Color.BLACK else -2, (poses[:, :3] + bowl.base_mm).tolist()
    return tuple(
        Stone(first_id - 2 * index, kind, Pose(tuple(place), tuple(turn)))
        for index, (place, turn) in enumerate(zip(places, poses[:, 3:].tolist(), strict=True))
    )


def is_stored(bowl: Dish, kind: StoneKind, count: int) -> bool:
    """Whether `settled_heap` would answer at once."""
    return not count or _stored(heap_name(bowl, kind, count)) is not None


def heap_name(bowl: Dish, kind: StoneKind, count: int) -> str:
    """The name of a heap's file, which changes with anything that the heap depends on."""
    form = replace(bowl, base_mm=ZERO), bowl.geometry.inner, bowl.geometry.half_wall_mm
    figures = [float(x) for x in (*astuple(kind.shape), *astuple(kind.material)) if not isinstance(x, str)]
    inputs = _EDITION, form, kind.shape.name, figures, count
    return f"{hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]}.heap"


def store(path: Path, poses: Poses) -> None:
    """Write a heap's file, which holds the poses as doubles. Raises OSError."""
    write_cached(path, poses.astype("<f8").tobytes())


def _stored(name: str) -> Poses | None:
    data = read_cached([SHIPPED / name, user_cache_folder("heaps") / name])
    return None if data is None else np.frombuffer(data, "<f8").reshape(-1, 7)
