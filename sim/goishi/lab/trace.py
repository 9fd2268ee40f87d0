"""The history of one stone."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Motion, Pose, axis_of, gravity_on_slope
from goishi.equipment.stones import StoneKind
from goishi.files import written_whole
from goishi_meshes import mass_properties

SAMPLE_S = 0.001
COLUMNS = (
    "t_s,x_mm,y_mm,z_mm,qx,qy,qz,qw,vx_mm_s,vy_mm_s,vz_mm_s,wx_rad_s,wy_rad_s,wz_rad_s,tilt_deg,energy_j"
)
_JOULES_PER_G_MM2_S2 = 1e-9
_LEVEL_RAD = 1e-4

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """A stone's motion, evenly sampled: in a drop, 1,000 times a second. Each array has a row per sample."""

    kind: StoneKind
    rows: Array  # (n, 14): time, position, quaternion, velocity and angular velocity, in the board's frame
    slope_deg: float = 0.0  # of the board

    def __repr__(self) -> str:
        return f"<Trace of {len(self.rows):,} samples over {self.time_s[-1] - self.time_s[0]:g} s>"

    def part(self, first: int, end: int | None = None) -> "Trace":
        """Return the samples from `first` up to `end`, counted as in a slice."""
        return Trace(self.kind, self.rows[first:end], self.slope_deg)

    def state(self, sample: int) -> tuple[Pose, Motion]:
        """Return the stone's pose and motion at one sample, as `Sandbox.place` takes them."""
        _, x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz = self.rows[sample].tolist()
        return Pose((x, y, z), (qx, qy, qz, qw)), Motion((vx, vy, vz), (wx, wy, wz))

    @property
    def time_s(self) -> Array:
        return self.rows[:, 0]

    @property
    def position_mm(self) -> Array:
        return self.rows[:, 1:4]

    @property
    def quaternion(self) -> Array:
        return self.rows[:, 4:8]

    @property
    def velocity_mm_s(self) -> Array:
        return self.rows[:, 8:11]

    @property
    def angular_velocity_rad_s(self) -> Array:
        return self.rows[:, 11:14]

    @cached_property
    def axis(self) -> Array:
        """The unit vector along the stone's axis."""
        return np.array(axis_of(*self.quaternion.T.copy())).T  # each component is contiguous, for speed

    @cached_property
    def axis_z(self) -> Array:
        """The upright part of `axis`, which is quicker to find alone."""
        return 1 - 2 * (self.rows[:, 4] ** 2 + self.rows[:, 5] ** 2)

    @cached_property
    def tilt_deg(self) -> Array:
        """The lean of the stone's axis from the vertical, 0 to 90 whichever side is up."""
        return self.tilts_deg(0, None)

    def tilts_deg(self, first: int, end: int | None) -> Array:
        """Return `tilt_deg` for the samples from `first` up to `end` only, which is quicker."""
        tilts: Array = _tilt_deg(*np.square(self.rows[first:end, 4:8].T, order="C"))
        return tilts

    def tilt_deg_at(self, sample: int) -> float:
        """Return `tilt_deg` at one sample only, which is quicker."""
        return float(_tilt_deg(*np.square(self.rows[sample, 4:8]).tolist()))

    @cached_property
    def gap_mm(self) -> Array:
        """The height of the stone's lowest point above the board."""
        shape = self.kind.shape
        # The cosine of the angle between "down" and the pole of the lower cap.
        cosines = -self.axis_z if shape.has_flat_base else np.abs(self.axis_z)
        # Most samples are on a cap, whose reach takes a fraction of the work.
        reach_mm = shape.cap_radius_mm - shape.cap_offset_mm * cosines
        (off_cap,) = (cosines < math.cos(shape.bevel_tilt_rad)).nonzero()
        if len(off_cap):
            reach_mm[off_cap] = shape.supports_mm(-self.axis_z[off_cap])
        gap: Array = self.rows[:, 3] - reach_mm
        return gap

    @cached_property
    def lowest_mm(self) -> Array:
        """The stone's lowest point, which is its contact while it touches. A level base's is its middle."""
        rho, z = self.kind.shape.outline_mm(np.arccos(np.clip(-self.axis_z, -1, 1)))
        # The part of "down" that is square to the axis. Its length is the sine of the tilt.
        outward = self.axis * self.axis_z[:, None] - (0, 0, 1)
        sine = np.linalg.norm(outward, axis=1)
        share = np.divide(rho, sine, out=np.zeros_like(rho), where=sine > _LEVEL_RAD)
        lowest: Array = self.position_mm + z[:, None] * self.axis + share[:, None] * outward
        return lowest

    @cached_property
    def energy_j(self) -> Array:
        """The kinetic and potential energy, above that of the stone lying flat at the origin."""
        _, diametral, axial = mass_properties(self.kind.shape)
        spin = self.angular_velocity_rad_s
        turning = (
            diametral * (spin**2).sum(axis=1) + (axial - diametral) * (spin * self.axis).sum(axis=1) ** 2
        )
        kinetic = ((self.velocity_mm_s**2).sum(axis=1) + turning) / 2
        lift_mm = self.position_mm - (0, 0, self.kind.shape.rest_height_mm)
        potential = -lift_mm @ gravity_on_slope(self.slope_deg)
        energy: Array = (kinetic + potential) * self.kind.mass_g * _JOULES_PER_G_MM2_S2
        return energy

    @property
    def columns(self) -> dict[str, Array]:
        """The samples with their tilt and energy, by the CSV's headings. `pandas.DataFrame` takes them."""
        return dict(zip(COLUMNS.split(","), [*self.rows.T, self.tilt_deg, self.energy_j], strict=True))

    def write_csv(self, path: str | os.PathLike[str]) -> None:
        """Write the samples with their tilt and energy. Raises InputError if the file cannot be written."""
        write_columns(Path(path), self.columns)


def _tilt_deg(xx: Any, yy: Any, zz: Any, ww: Any) -> Any:
    """Return a quaternion's tilt, given the squares of its components as numbers or arrays."""
    # These are the squared sine and cosine of half the tilt. They swap if the stone is upside down.
    across = xx + yy
    along = zz + ww
    return np.arcsin((np.minimum(across, along) / (across + along)) ** 0.5) * (360 / math.pi)


def write_columns(path: Path, columns: Mapping[str, Array]) -> None:
    """Write columns of numbers as CSV, under their names. Raises InputError if the file cannot be written."""
    table = np.column_stack([*columns.values()])
    with written_whole(path) as stream:
        np.savetxt(stream, table, fmt="%.10g", delimiter=",", header=",".join(columns), comments="")
