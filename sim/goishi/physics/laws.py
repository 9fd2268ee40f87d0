"""What every solver takes as given, apart from the law of contact in `equipment/contact.py`."""

# A stone is at rest once it has been slower than both of these speeds for this long.
REST_SPEED_MM_S = 0.1
REST_SPIN_RAD_S = 0.05
REST_TIME_S = 0.2

# The hand pulls a held stone towards its path, at the speed that would close the distance in this time.
GRIP_LAG_S = 0.008
# The hand's greatest force along each axis, and the lever arm that turns that into its greatest torque.
GRIP_FORCE_IN_WEIGHTS = 5.0
GRIP_ARM_MM = 10.0

# A trial on a slope ends this far downhill. The stone would otherwise gather speed for ever.
RUNAWAY_MM = 1000.0
