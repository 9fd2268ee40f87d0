"""The statics of stones, worked out from the rows of a contacts CSV alone."""

import numpy as np
import pandas

from goishi.core.pose import GRAVITY_MM_S2

PLACE = ["x_mm", "y_mm", "z_mm"]
NORMAL = ["nx", "ny", "nz"]
FORCE = ["fx_n", "fy_n", "fz_n"]
TORQUE = ["tx_n_mm", "ty_n_mm", "tz_n_mm"]


def weight_n(kind):
    return kind.mass_g / 1000 * GRAVITY_MM_S2 / 1000


def read_contacts(path):
    return pandas.read_csv(path, dtype={"other": str})


def imbalances(table, stones):
    """Each stone's net force in weights, and its net moment in weights times its radius."""
    forces = []
    moments = []
    for stone in stones:
        sign = 1.0 * (table["stone"] == stone.id) - (table["other"] == str(stone.id))
        rows = table[sign != 0]
        sign = sign[sign != 0].to_numpy()
        levers = rows[PLACE].to_numpy() - stone.pose.position_mm
        force = sign @ rows[FORCE].to_numpy() / weight_n(stone.kind) - (0, 0, 1)
        moment = sign @ (np.cross(levers, rows[FORCE]) + rows[TORQUE].to_numpy()) / weight_n(stone.kind)
        forces.append(np.linalg.norm(force))
        moments.append(np.linalg.norm(moment) / (stone.kind.shape.width_mm / 2))
    return np.array(forces), np.array(moments)


def friction_used(table):
    """Each contact's tangential force over its normal force."""
    normal_n = (table[FORCE].to_numpy() * table[NORMAL].to_numpy()).sum(axis=1)
    assert normal_n.min() > 0
    return np.linalg.norm(np.cross(table[FORCE], table[NORMAL]), axis=1) / normal_n
