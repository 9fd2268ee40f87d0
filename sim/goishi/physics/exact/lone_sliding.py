"""A lone stone that lies on its flat base, whose edge bears it evenly, and slides or spins there."""

import math

import numpy as np

from goishi.physics.exact.lanes import Vector
from goishi.physics.exact.lone_impacts import FLAT_MM
from goishi.physics.exact.lone_model import SLIP_MM_S, LoneModel, LoneState
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.vectors import horizontal

_EDGE_POINTS = 64  # over which friction is summed
_ANGLES = np.linspace(0, 2 * math.pi, _EDGE_POINTS, endpoint=False)
_COSINES = np.cos(_ANGLES)
_SINES = np.sin(_ANGLES)
_MOST_SLOWING = 0.05  # the share of its speed that the stone may lose in a step


@inlined
def lies_on_base(model: LoneModel, state: LoneState, axis: Vector, gap_mm: float) -> bool:
    """Return whether a stone lies level on a flat base, and will neither rock nor tip down a slope."""
    profile = model.profile
    if not (profile.flat_base and axis[2] > 0):
        return False
    _, _, velocity, spin = state
    # The rocking of a flat base grows endlessly quick as it dies, so its last micrometres are skipped.
    is_level = gap_mm + profile.rim_radius * horizontal(axis) < FLAT_MM
    rocking_mm_s = abs(velocity[2]) + profile.rim_radius * horizontal(spin)
    lean = min(horizontal(model.gravity) / -model.gravity[2], model.law.friction)
    topples = lean * (profile.bevel_radius - profile.rim_level) > profile.rim_radius
    return is_level and rocking_mm_s < model.law.bounce_threshold_mm_s and not topples


@compiled
def slide(model: LoneModel, state: LoneState, limit_s: float) -> tuple[LoneState, float]:
    """Return the next state of a stone that lies on its base, and the step that led to it."""
    x, y, _ = state[0]
    _, _, qz, qw = state[1]
    vx, vy, _ = state[2]
    spin = state[3][2]
    ax, ay, gz = model.gravity
    radius = model.profile.rim_radius
    grip = -model.law.friction * gz
    fastest_mm_s = math.hypot(vx, vy) + radius * abs(spin)
    h = limit_s
    torque = 0.0
    if fastest_mm_s >= SLIP_MM_S:
        if grip:
            h = min(h, _MOST_SLOWING * fastest_mm_s / grip)
        for index in range(_EDGE_POINTS):
            rx = radius * _COSINES[index]
            ry = radius * _SINES[index]
            ux = vx - spin * ry
            uy = vy + spin * rx
            scale = -grip / _EDGE_POINTS / (math.sqrt(ux * ux + uy * uy) + 1e-100)
            ax += scale * ux
            ay += scale * uy
            torque += scale * (rx * uy - ry * ux)
    elif horizontal(model.gravity) <= grip:  # friction holds it
        vx = vy = spin = ax = ay = 0.0
    else:  # it starts to slide downhill
        unresisted_share = 1 - grip / horizontal(model.gravity)
        ax *= unresisted_share
        ay *= unresisted_share
        spin = 0.0

    spin_rate = torque / model.inertia.axial
    half_yaw = math.atan2(qz, qw) + (spin + spin_rate * h / 2) * h / 2
    height_mm = model.profile.bevel_radius - model.profile.rim_level
    position = x + (vx + ax * h / 2) * h, y + (vy + ay * h / 2) * h, height_mm
    quaternion = 0.0, 0.0, math.sin(half_yaw), math.cos(half_yaw)
    velocity = vx + ax * h, vy + ay * h, 0.0
    return (position, quaternion, velocity, (0.0, 0.0, spin + spin_rate * h)), h
