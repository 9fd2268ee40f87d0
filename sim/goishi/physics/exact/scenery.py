"""The scene as the exact solver's parts: planes, rounded boxes, and surfaces of revolution."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from goishi.equipment.geometry import Plane, RoundedBox, Segment
from goishi.equipment.scene import Solid
from goishi.equipment.surfaces import Struck
from goishi.physics.exact.tables import BODY, Form, Mode, Row, Table

STRUCK = list(Struck)


@lru_cache(maxsize=8)
def scenery_parts(solids: tuple[Solid, ...]) -> tuple[Table, dict[str, slice]]:
    """The parts' records, and which of them make up each solid."""
    parts: list[Row] = []
    places = {}
    for solid in solids:
        first, geometry = len(parts), solid.geometry
        if isinstance(geometry, Plane):
            parts.append(_part(Form.PLANE, solid))
        elif isinstance(geometry, RoundedBox):
            parts.append(_part(Form.BOX, solid, geometry.core_mm, geometry.edge_radius_mm))
        else:
            for line, radius_mm in geometry.strokes:
                if isinstance(line, Segment):
                    parts.append(_part(Form.SEGMENT, solid, (*line[0], *line[1]), radius_mm))
                else:
                    ends = [wave(angle) for angle in line[2:] for wave in (math.sin, math.cos)]
                    parts.append(_part(Form.ARC, solid, (*line[0], *line[1], *ends), radius_mm))
                parts[-1]["lever"] = math.hypot(geometry.radius_mm, geometry.heights_mm[1])
        places[solid.name] = slice(first, len(parts))
    return np.array(parts, BODY), places


def _part(form: Form, solid: Solid, figures: Sequence[float] = (), rounding: float = 0.0) -> Row:
    part, (_, _, pose, surface) = np.zeros((), BODY), solid
    values = {
        "mode": Mode.FIXED, "form": form, "position": pose.position_mm, "quaternion": pose.quaternion,
        "axis": pose.axis, "figures": [*figures, *[0] * (8 - len(figures))], "rounding": rounding,
        "diametral": 1, "axial": 1, "struck": STRUCK.index(surface.struck),
        "bounce": surface.restitution_share, "extra_resistance": surface.extra_resistance_mm,
    }  # fmt: skip
    for name, value in values.items():
        part[name] = value
    return part
