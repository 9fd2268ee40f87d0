"""How finely a stone must be stepped."""

from goishi.physics.theory import small_wobble_rad_s
from goishi_meshes import Biconvex, mass_properties

MAX_RATE_HZ = 64_000.0
CARRIED_RATE_HZ = 500.0
FLIGHT_RATE_HZ = 16_000.0  # a flight of t seconds loses dt/t of its height
# A stone sinks in for one step before it bounces, so the last moments of a fall get shorter steps.
LANDING_REFINEMENT = 8
# Collisions lose far more energy than the step gains or drains. All that matters is how deep hulls meet.
COLLISION_STRIDE_MM = 0.15

# Bullet's step is first order. It leaves a ripple of ω₀·dt/2 in the energy of a wobble of frequency ω₀,
# and makes the energy drift by about dt·E/k² each second, where E is the energy above rest per unit
# mass and k the radius of gyration. These two factors hold their sum near one percent.
_STEPS_PER_WOBBLE_RADIAN = 30.0
_RATE_PER_ENERGY_S = 36.0
# Rolling presses a cap into the ground a little at each step. Undoing that much more slowly drains the
# wobble, and much more quickly feeds it.
_RECOVERY_WOBBLE_RADIANS = 0.2


class Pacing:
    def __init__(self, shape: Biconvex) -> None:
        wobble_rad_s = small_wobble_rad_s(shape)
        self.least_rate_hz = _STEPS_PER_WOBBLE_RADIAN * wobble_rad_s
        self.recovery_s = _RECOVERY_WOBBLE_RADIANS / wobble_rad_s
        self._rate_per_energy = _RATE_PER_ENERGY_S / mass_properties(shape).diametral_gyration_mm2
        self._rate_hz = 0.0

    def free_rate_hz(self, energy_mm2_s2: float) -> float:
        """For a stone that meets nothing but the ground."""
        needed = min(self.least_rate_hz + self._rate_per_energy * energy_mm2_s2, MAX_RATE_HZ)
        # A rate that followed the energy's ripple would pump the wobble.
        if not 0.75 * self._rate_hz < needed < 1.05 * self._rate_hz:
            self._rate_hz = needed
        return self._rate_hz
