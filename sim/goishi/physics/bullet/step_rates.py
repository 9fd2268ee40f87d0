"""How many steps a second pybullet needs to keep a stone accurate."""

import math

from goishi.physics.theory import small_wobble_rad_s
from goishi_meshes import Shape, mass_properties

MAX_RATE_HZ = 64_000.0
FLIGHT_RATE_HZ = 16_000.0  # for a stone that is only just off the ground
FLIGHT_TURN_RAD = 0.001  # a free flight is put back on its parabola, so only its turn in a step matters
# pybullet finds one point of a flat base at each step, and the rest of the base sinks meanwhile.
FLAT_BASE_RATE_HZ = 16_000.0

# A stone sinks in for one step before it bounces, so the last moments of a fall get shorter steps.
LANDING_S = 0.00025
LANDING_REFINEMENT = 8
# A stone among neighbours may sink so far into the board as it lands, unless more stones than this are awake.
LANDING_STRIDE_MM = 0.03
FEW_STONES = 7

# Collisions lose far more energy than the step gains or drains, so all that matters is how deep hulls meet.
# A stride is the furthest that a stone may move in one step.
COLLISION_RATE_HZ = 1500.0
COLLISION_STRIDE_MM = 0.15
_MANY_STONES_STRIDE_MM = 0.35
_DISH_STRIDE_MM = 0.12  # a handful that tumbles into a lid is short-lived, and seen from close by

# A stone that has lain still for this long off the board only has to be shown to stay so.
STILL_AFTER_S = 0.04
STILL_RATE_HZ = 500.0

# Bullet's step is first order. For a wobble of frequency ω₀ it shortens the period by (ω₀·dt)²/24. It makes
# the energy drift in proportion to dt·E/k², where E is the energy above rest per unit mass and k the radius
# of gyration, and with a spin of ω also to dt·ω·(ω₀ + ω). These factors keep the gain near 1% in 3 s.
_STEPS_PER_WOBBLE_RADIAN = 16.0
_RATE_PER_ENERGY_S = 14.0
_RATE_PER_SPIN_S = 14.0
# Rolling presses a cap into the ground a little at each step. Undoing that much more slowly than this drains
# the wobble, and much more quickly feeds it.
_RECOVERY_WOBBLE_RADIANS = 0.2


def steps_for(span_s: float, rate_hz: float) -> int:
    """Return the number of steps that gives a span of time at least this rate."""
    return max(math.ceil(span_s * rate_hz - 1e-9), 1)


def affordable_rate_hz(stones: int, fastest_mm_s: float, fastest_in_dish_mm_s: float) -> float:
    """Return the highest rate for so many awake stones.

    They all share one step, so many stones cannot afford the rate that the liveliest would have alone.
    """
    return max(
        MAX_RATE_HZ / stones**2,
        COLLISION_RATE_HZ,
        fastest_mm_s / _MANY_STONES_STRIDE_MM,
        fastest_in_dish_mm_s / _DISH_STRIDE_MM,
    )


class WobbleRate:
    """The rate for one stone that meets nothing but the ground. It follows the stone's energy and spin."""

    def __init__(self, shape: Shape) -> None:
        self.wobble_rad_s = small_wobble_rad_s(shape)
        self.recovery_s = _RECOVERY_WOBBLE_RADIANS / self.wobble_rad_s
        self._least_rate_hz = _STEPS_PER_WOBBLE_RADIAN * self.wobble_rad_s
        self._rate_per_energy = _RATE_PER_ENERGY_S / mass_properties(shape).diametral_gyration_mm2
        self._rate_hz = 0.0

    def needed_hz(self, energy_mm2_s2: float, spin_rad_s: float) -> float:
        """Return the rate for this energy per unit mass, and this spin about the vertical."""
        for_energy = max(self._least_rate_hz, self._rate_per_energy * energy_mm2_s2)
        for_spin = _RATE_PER_SPIN_S * abs(spin_rad_s) * (self.wobble_rad_s + abs(spin_rad_s))
        return min(for_energy + for_spin, MAX_RATE_HZ)

    def steady_hz(self, energy_mm2_s2: float, spin_rad_s: float) -> float:
        """Return the last rate given, or the needed one if that has become very different."""
        needed_hz = self.needed_hz(energy_mm2_s2, spin_rad_s)
        # A rate that followed the energy's ripple would pump the wobble.
        if not 0.75 * self._rate_hz < needed_hz < 1.05 * self._rate_hz:
            self._rate_hz = needed_hz
        return self._rate_hz
