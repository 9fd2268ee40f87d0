"""Makes the many-body solver's tables, and the record of a kind of stone."""

import math
from collections.abc import Collection
from functools import lru_cache

import numpy as np

from goishi.equipment.contact import contact_law
from goishi.equipment.stones import StoneKind
from goishi.equipment.surfaces import Struck
from goishi.physics.exact.model import model_of
from goishi.physics.exact.neighbours import SLACK_MM, UNLISTED
from goishi.physics.exact.scenery import STRUCK
from goishi.physics.exact.tables import BODY, CONTACT, PAIR, SLOTS, Form, Row, Table, Tables
from goishi_meshes import mass_properties

_ROWS, _IMPACTS = 20_000, 20_000


@lru_cache(maxsize=1024)
def stone_record(kind: StoneKind) -> Row:
    """The fields of a body that all stones of one kind share."""
    model, shape, mass = model_of(kind), kind.shape, kind.mass_g
    angles = np.linspace(0, math.pi, 181)
    rho, z = shape.outline_mm(angles)
    diametral, axial = model.inertia
    rounding_mm = max(shape.bevel_radius_mm, 0.05 * shape.width_mm)  # a disc with none has no inside
    disc_mm, disc_z_mm = shape.width_mm / 2 - rounding_mm, rounding_mm - shape.rest_height_mm
    values = {
        **model.profile._asdict(), **model.inertia._asdict(), **model.law._asdict(),
        "form": Form.STONE, "struck": STRUCK.index(Struck.STONE), "wobble_rad_s": model.wobble_rad_s,
        "mass": mass, "inverse_mass": 1 / mass, "across": 1 / (mass * diametral),
        "along": (1 / axial - 1 / diametral) / mass,
        "mutual_friction": math.sqrt(contact_law(kind.material, kind.material).friction),
        "radius": 1.001 * np.hypot(rho, z).max(),
        "lever": 1.02 * np.abs(rho * np.cos(angles) - z * np.sin(angles)).max(),
        # What `distance_to` takes a stone for.
        "figures": [0, disc_z_mm, disc_mm, disc_z_mm, 0, 0, 0, 0], "rounding": rounding_mm,
    }  # fmt: skip
    record = np.zeros((), BODY)
    for name in values.keys() & set(BODY.names or ()):
        record[name] = values[name]
    return record


def make_tables(totals: Table, bodies: Table, room: int, kinds: Collection[StoneKind]) -> Tables:
    """Tables with room for so many bodies of these kinds, which start with those given, in no pair."""
    radius_mm = max((float(stone_record(kind)["radius"]) for kind in kinds), default=1.0)
    least_mm3 = min((mass_properties(kind.shape).volume_mm3 for kind in kinds), default=1.0)
    # A stone's neighbours cannot outnumber those that would fill the sphere in which they lie.
    most = math.ceil(4.2 * (2 * radius_mm + 3 * SLACK_MM) ** 3 / least_mm3) + int(totals["parts"][0])
    links = min(most, room)
    pairs = room * links

    all_bodies = np.zeros(room, BODY)
    all_bodies[: len(bodies)] = bodies
    all_bodies["listed"], all_bodies["degree"] = UNLISTED, 0
    totals["cell_mm"] = 2 * (radius_mm + SLACK_MM)
    return Tables(
        totals=totals,
        bodies=all_bodies,
        pairs=np.empty(pairs, PAIR),
        forces=np.empty((SLOTS, pairs, 7)),
        contacts=np.empty(4 * SLOTS * room, CONTACT),
        cells=np.full(1 << (2 * room).bit_length(), -1, np.int64),
        links=np.empty((room, links, 2), np.int32),
        clear_until=np.full(pairs, math.nan),
        reach=all_bodies["odometer"].copy(),
        visited=np.zeros(room, np.int64),
        awake=np.empty(room, np.int64),
        crowd=np.empty(room, np.int64),
        paths=np.empty((0, 7)),
        rows=np.empty((_ROWS + 4 * room, 15)),
        impacts=np.empty((_IMPACTS, 8)),
    )
