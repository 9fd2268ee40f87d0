"""Whether a solid, as it is drawn, stands between the eye and a point."""

import numpy as np
from numpy.typing import NDArray

from goishi.appearance.divisions import DishDivisions
from goishi.appearance.faces import turned_divisions, vessel_profiles
from goishi.equipment.geometry import Array, Hollow, Plane, Profile, RoundedBox, Turned
from goishi.equipment.scene import Solid, own_axes

_CHORD_SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)
_GRAZE_MM = 0.01  # a line of sight may pass so far inside a box, on whose very top the grid's corners lie


def solid_hides(solid: Solid, eye_mm: Array, points_mm: Array) -> NDArray[np.bool_]:
    """Return whether the solid crosses the line from the eye to each of (n, 3) points."""
    is_hidden = np.zeros(len(points_mm), bool)
    geometry = solid.geometry
    if isinstance(geometry, Plane):  # of these only the floor is drawn, and everything is above it
        return is_hidden
    axes = own_axes(solid.pose)
    start_mm = axes @ (eye_mm - solid.pose.position_mm)
    sights_mm = (points_mm - eye_mm) @ axes.T
    if isinstance(geometry, RoundedBox):
        half_mm = np.array(geometry.half_sides_mm)
        enters, leaves = _span_in_box(-half_mm, half_mm, start_mm, sights_mm)
        # The solid all but fills its box, so a few points along each chord tell whether that passes an edge.
        for share in _CHORD_SHARES:
            unsure = np.flatnonzero((enters < leaves) & ~is_hidden)
            along = (1 - share) * enters[unsure, None] + share * leaves[unsure, None]
            is_hidden[unsure] = geometry.distances_mm(start_mm + along * sights_mm[unsure]) < -_GRAZE_MM
        return is_hidden
    profile_mm = _profile_mm(geometry)
    radius_mm, top_mm = profile_mm.max(axis=0)
    lowest_mm = np.array([-radius_mm, -radius_mm, profile_mm[:, 1].min()])
    enters, leaves = _span_in_box(lowest_mm, np.array([radius_mm, radius_mm, top_mm]), start_mm, sights_mm)
    is_near = enters < leaves
    is_hidden[is_near] = _crosses_turned(profile_mm, start_mm, sights_mm[is_near])
    return is_hidden


def _profile_mm(geometry: Hollow | Turned) -> Profile:
    """Return the whole profile of a turned solid, from its axis to its axis. A leg's creases are left out."""
    if isinstance(geometry, Hollow):
        profiles = vessel_profiles(geometry, DishDivisions())
        return np.vstack([profiles["foot"][:1], profiles["outside"], profiles["inside"][1:]])
    side_mm = turned_divisions(geometry, False, None).rings_mm[:, :2]
    return np.vstack([(0.0, side_mm[0, 1]), side_mm, (0.0, side_mm[-1, 1])])


def _span_in_box(
    lowest_mm: Array, highest_mm: Array, start_mm: Array, sights_mm: Array
) -> tuple[Array, Array]:
    """Return the shares of each line at which it enters and leaves a box. One that misses leaves first."""
    steps_mm = np.where(sights_mm == 0, 1e-12, sights_mm).T
    at_lowest = (lowest_mm - start_mm)[:, None] / steps_mm
    at_highest = (highest_mm - start_mm)[:, None] / steps_mm
    enters = np.minimum(at_lowest, at_highest).max(axis=0, initial=0.0)
    leaves = np.maximum(at_lowest, at_highest).min(axis=0, initial=1.0)
    return enters, leaves


def _crosses_turned(profile_mm: Profile, start_mm: Array, sights_mm: Array) -> NDArray[np.bool_]:
    """Return whether each line start + t·sight, for t from 0 to 1, crosses a surface of revolution about z.

    A piece of the profile that rises by Δz and widens by Δρ lies on the cone Δz·ρ = w, where
    w = Δz·ρ₀ + Δρ·(z − z₀). Along a line w is linear in t and ρ² is quadratic, so squaring gives a quadratic.
    """
    # ρ² = a·t² + 2·b·t + c
    a = np.sum(sights_mm[:, :2] ** 2, axis=1)
    b = sights_mm[:, :2] @ start_mm[:2]
    c = start_mm[:2] @ start_mm[:2]
    crosses = np.zeros(len(sights_mm), bool)
    for (rho, z), (widening, rise) in zip(profile_mm, np.diff(profile_mm, axis=0), strict=False):
        w_start = rise * rho + widening * (start_mm[2] - z)
        w_rate = widening * sights_mm[:, 2]
        # The discriminant, without its factor Δz², which is 0 for a level piece.
        reduced = rise**2 * (b * b - a * c) + a * w_start**2 - 2 * b * w_start * w_rate + c * w_rate**2
        with np.errstate(divide="ignore", invalid="ignore"):  # a line that misses the cone gives NaN
            root = rise * np.sqrt(reduced) * np.array([[-1], [1]])
            t = (w_start * w_rate - rise**2 * b + root) / (rise**2 * a - w_rate**2)
            at_rho, at_z = np.sqrt((a * t + 2 * b) * t + c), start_mm[2] + t * sights_mm[:, 2]
            along = ((at_rho - rho) * widening + (at_z - z) * rise) / (widening**2 + rise**2)
            is_on_cone = rise * (w_start + w_rate * t) >= 0  # squaring added the cone's mirror image
        crosses |= (is_on_cone & (t > 0) & (t < 1) & (along >= 0) & (along <= 1)).any(axis=0)
    return crosses
