"""Makes the many-body solver's tables, and lets them grow."""

import math
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from goishi.core.pose import ZERO, Pose
from goishi.equipment.contact import contact_law
from goishi.equipment.geometry import Ellipse, Geometry, Plane, RoundedBox
from goishi.equipment.materials import Material
from goishi.equipment.scene import Solid
from goishi.equipment.stones import StoneKind
from goishi.equipment.surfaces import Struck, Surface
from goishi.physics.exact import contacts as scratch
from goishi.physics.exact.lanes import WIDTH
from goishi.physics.exact.lone_model import lone_model_of
from goishi.physics.exact.model import Constants, Law, Model, Shape, law_number
from goishi.physics.exact.records import Numbers, Table, grown, new_table
from goishi.physics.exact.settings import Settings
from goishi.physics.exact.simulation import Counters, ImpactRecord, Recording, Simulation, Tally
from goishi.physics.exact.solid_gaps import ARC, BOX, PLANE, SEGMENT
from goishi.physics.exact.state import (
    POINTS_PER_PAIR,
    Activity,
    Body,
    Clock,
    Grid,
    Mover,
    Neighbours,
    Node,
    Pair,
    Place,
    Point,
    State,
)

STRUCK = list(Struck)

_Record = TypeVar("_Record")

# What the buffers start with. Each doubles when it is full.
_LINKS = 16
_PAIRS_PER_BODY = 4
_BATCHES = 32
_PATH_POSES = 1024
_SPARE_ROWS = 20_000
_SPARE_IMPACTS = 2_000


class Description(NamedTuple):
    """The records of the model for one body. Its substance is numbered by each world."""

    shape: Shape
    constants: Constants


def _record(kind: type[_Record], **values: Any) -> _Record:
    record = new_table(kind, 1)[0]
    for name, value in values.items():
        setattr(record, name, value)
    return record


@lru_cache(maxsize=1024)
def describe_stone(kind: StoneKind) -> Description:
    """Return the records that all stones of one kind share."""
    lone = lone_model_of(kind)
    angles = np.linspace(0, math.pi, 181)
    rho, z = kind.shape.outline_mm(angles)
    rounding_mm = max(kind.shape.bevel_radius_mm, 0.05 * kind.shape.width_mm)  # a sharp disc has no inside
    disc_z_mm = rounding_mm - kind.shape.rest_height_mm
    shape = _record(
        Shape,
        **lone.profile._asdict(),
        lever_mm=1.02 * np.abs(rho * np.cos(angles) - z * np.sin(angles)).max(),
        form=SEGMENT,
        rounding_mm=rounding_mm,
        dimensions=(0.0, disc_z_mm, kind.shape.width_mm / 2 - rounding_mm, disc_z_mm),
    )
    constants = _record(
        Constants,
        **lone.inertia._asdict(),
        radius_mm=1.001 * np.hypot(rho, z).max(),
        mass_g=kind.mass_g,
        struck=STRUCK.index(Struck.STONE),
        wobble_rad_s=lone.wobble_rad_s,
        profile=lone.profile,
    )
    return Description(shape, constants)


class SolidBodies(NamedTuple):
    """The first bodies of a world: body 0, which is nothing, and the pieces of the scene's solids."""

    shapes: Table[Shape]
    constants: Table[Constants]
    poses: list[Pose]
    surfaces: tuple[Surface, ...]  # by the number of their substance
    numbers: dict[str, range]  # the bodies of each solid


@lru_cache(maxsize=8)  # a game makes a world of the same solids for each move
def describe_solids(solids: tuple[Solid, ...]) -> SolidBodies:
    """Return the bodies that make up these solids."""
    pieces = [describe_pieces(solid.geometry, solid.surface.struck) for solid in solids]
    count = 1 + sum(map(len, pieces))
    surfaces = tuple(dict.fromkeys(solid.surface for solid in solids))
    bodies = SolidBodies(new_table(Shape, count), new_table(Constants, count), [Pose(ZERO)], surfaces, {})
    for solid, descriptions in zip(solids, pieces, strict=True):
        numbers = range(len(bodies.poses), len(bodies.poses) + len(descriptions))
        bodies.numbers[solid.name] = numbers
        for number, (shape, constants) in zip(numbers, descriptions, strict=True):
            bodies.shapes[number] = shape
            bodies.constants[number] = constants
            bodies.constants[number].substance = surfaces.index(solid.surface)
            bodies.poses.append(solid.pose)
    return bodies


def describe_pieces(geometry: Geometry, struck: Struck) -> list[Description]:
    """Return the records of the pieces that make up a solid."""

    def piece(form: float, radius_mm: float, top_mm: float, **shape: Any) -> Description:
        constants = _record(Constants, radius_mm=radius_mm, top_mm=top_mm, struck=STRUCK.index(struck))
        return Description(_record(Shape, form=form, lever_mm=radius_mm, **shape), constants)

    if isinstance(geometry, Plane):
        return [piece(PLANE, 0.0, 0.0)]
    if isinstance(geometry, RoundedBox):
        core = {"dimensions": (*geometry.core_mm, 0.0), "rounding_mm": geometry.edge_radius_mm}
        return [piece(BOX, math.hypot(*geometry.half_sides_mm), geometry.half_sides_mm[2], **core)]
    pieces = []
    for line, rounding_mm in geometry.strokes:
        radius_mm = 1.01 * np.hypot(*line.points_mm().T).max() + rounding_mm
        shape = {"dimensions": (*line[0], *line[1]), "rounding_mm": rounding_mm}
        if isinstance(line, Ellipse):
            ends = [wave(angle) for angle in (line.start_rad, line.end_rad) for wave in (math.sin, math.cos)]
            pieces.append(piece(ARC, radius_mm, 0.0, arc_ends=ends, **shape))
        else:
            pieces.append(piece(SEGMENT, radius_mm, line.start_mm[1] + rounding_mm, **shape))
    return pieces


@lru_cache(maxsize=64)
def law_table(substances: tuple[Material | Surface, ...]) -> Table[Law]:
    """Return the law of each pair of these substances that includes a stone's material."""
    laws = new_table(Law, law_number(len(substances), 0))
    for number, material in enumerate(substances):
        for other_number, other in enumerate(substances if isinstance(material, Material) else ()):
            laws[law_number(number, other_number)] = _record(Law, **contact_law(material, other)._asdict())
    return laws


def new_simulation(settings: Settings, first_stone: int, room: int) -> Simulation:
    """Return empty tables, with room for so many bodies."""
    model = Model(new_table(Shape, room), new_table(Constants, room), new_table(Law, 1), first_stone)
    state = State(
        new_table(Clock, 1),
        new_table(Body, room),
        new_table(Place, room),
        new_table(Mover, room),
        new_table(Activity, room),
        np.empty((_PATH_POSES, 7)),
    )
    pairs = _PAIRS_PER_BODY * room
    neighbours = Neighbours(
        new_table(Grid, 1),
        new_table(Node, room),
        _buckets(room),
        np.zeros((room, _LINKS, 2), np.int32),
        new_table(Pair, pairs),
        np.zeros(pairs),
        new_table(Point, POINTS_PER_PAIR * pairs),
    )
    neighbours.grid[0].pair_count = 1
    contacts = scratch.Contacts(
        progress=new_table(scratch.Progress, 1),
        roles=new_table(scratch.Role, room),
        colours=np.zeros(room, np.int64),
        corrections=new_table(scratch.Correction, room),
        awake=np.zeros(room, np.int64),
        members=np.zeros(room + WIDTH, np.int64),
        near_pairs=np.zeros((2, pairs), np.int32),
        query=new_table(scratch.Query, 1),
        touches=new_table(scratch.Touch, POINTS_PER_PAIR * pairs),
        colour_ends=np.zeros(scratch.COLOURS, np.int32),
        batches=new_table(scratch.Batch, _BATCHES),
        strikes=new_table(scratch.Strike, _BATCHES),
        striking=np.zeros(_BATCHES, np.int32),
    )
    recording = Recording(new_table(Tally, 1), _rows(room), _impacts(_BATCHES))
    return Simulation(settings, model, state, neighbours, contacts, recording, new_table(Counters, 1))


def with_room(sim: Simulation, room: int) -> Simulation:
    """Return the tables with room for more bodies. Call it only between runs."""
    model, state, neighbours, contacts = sim.model, sim.state, sim.neighbours, sim.contacts
    neighbours.grid[0].is_stale = True
    return sim._replace(
        model=model._replace(
            shapes=grown(model.shapes, Shape, room), constants=grown(model.constants, Constants, room)
        ),
        state=state._replace(
            bodies=grown(state.bodies, Body, room),
            places=grown(state.places, Place, room),
            movers=grown(state.movers, Mover, room),
            activity=grown(state.activity, Activity, room),
        ),
        neighbours=neighbours._replace(
            nodes=grown(neighbours.nodes, Node, room),
            buckets=_buckets(room),
            links=np.pad(neighbours.links, [(0, room - len(neighbours.links)), (0, 0), (0, 0)]),
        ),
        contacts=contacts._replace(
            roles=new_table(scratch.Role, room),
            colours=np.zeros(room, np.int64),
            corrections=new_table(scratch.Correction, room),
            awake=np.zeros(room, np.int64),
            members=np.zeros(room + WIDTH, np.int64),
        ),
        recording=sim.recording._replace(rows=_rows(room)),
    )


def with_full_buffers_grown(sim: Simulation) -> Simulation:
    """Return the tables with twice the room in any buffer that was full. Empty the recording first."""
    neighbours, contacts, recording = sim.neighbours, sim.contacts, sim.recording
    progress = contacts.progress[0]
    if progress.lacks_links:
        links = np.pad(neighbours.links, [(0, 0), (0, neighbours.links.shape[1]), (0, 0)])
        neighbours = neighbours._replace(links=links)
    if progress.lacks_pairs:
        pairs = 2 * len(neighbours.pairs)
        points = new_table(Point, POINTS_PER_PAIR * pairs)
        by_slot = cast(Numbers, points).view(np.uint8).reshape(POINTS_PER_PAIR, 2, -1)
        by_slot[:, 0] = cast(Numbers, neighbours.points).view(np.uint8).reshape(POINTS_PER_PAIR, -1)
        neighbours = neighbours._replace(
            pairs=grown(neighbours.pairs, Pair, pairs),
            clear_until_mm=np.pad(neighbours.clear_until_mm, (0, len(neighbours.pairs))),
            points=points,
        )
        contacts = contacts._replace(
            near_pairs=np.zeros((2, pairs), np.int32),
            touches=grown(contacts.touches, scratch.Touch, POINTS_PER_PAIR * pairs),
        )
    if progress.lacks_batches:
        batches = 2 * int(progress.batch_count)
        contacts = contacts._replace(
            batches=new_table(scratch.Batch, batches),
            strikes=new_table(scratch.Strike, batches),
            striking=np.zeros(batches, np.int32),
        )
        recording = recording._replace(impacts=_impacts(batches))
    sim.counters[0].buffers_grown += sum((progress.lacks_links, progress.lacks_pairs, progress.lacks_batches))
    progress.lacks_links = progress.lacks_pairs = progress.lacks_batches = False
    return sim._replace(neighbours=neighbours, contacts=contacts, recording=recording)


def _buckets(room: int) -> Numbers:
    return np.zeros(1 << (4 * room).bit_length(), np.int32)


def _rows(room: int) -> Numbers:
    return np.empty((_SPARE_ROWS + 3 * room, 15))


def _impacts(batches: int) -> Table[ImpactRecord]:
    return new_table(ImpactRecord, _SPARE_IMPACTS + 2 * WIDTH * batches)
