"""Notes the stones' states and their impacts for Python."""

from goishi.physics.exact.lanes import Vector
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.simulation import Recording
from goishi.physics.exact.state import Body
from goishi.physics.exact.vectors import put


@compiled
def record_state(recording: Recording, stone: int, body: Body, sample: int) -> None:
    tally = recording.tally[0]
    if not tally.wants_tracks:
        return
    row = recording.rows[tally.row_count]
    tally.row_count += 1
    row[0] = stone
    row[1] = sample
    for k in range(3):
        row[2 + k] = body.position[k]
        row[9 + k] = body.velocity[k]
        row[12 + k] = body.spin[k]
    for k in range(4):
        row[5 + k] = body.quaternion[k]


@inlined
def record_impact(
    recording: Recording,
    time_s: float,
    stone: int,
    struck: int,
    impulse: float,
    rebounds: bool,
    place: Vector,
) -> None:
    """Note an impact. The caller has made sure that there is room."""
    tally = recording.tally[0]
    if not tally.wants_impacts:
        return
    impact = recording.impacts[tally.impact_count]
    tally.impact_count += 1
    impact.time_s = time_s
    impact.stone = stone
    impact.struck = struck
    impact.impulse_g_mm_s = impulse
    impact.rebounds = rebounds
    put(impact.place_mm, place)


@inlined
def has_room_for_impacts(recording: Recording, count: int) -> bool:
    return recording.tally[0].impact_count + count <= len(recording.impacts)
