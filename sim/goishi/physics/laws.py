"""What both solvers take as given."""

# A slower impact does not bounce.
BOUNCE_THRESHOLD_MM_S = 10.0

# At rest means slower than both of these for this long.
REST_SPEED_MM_S = 0.1
REST_SPIN_RAD_S = 0.05
REST_TIME_S = 0.2
