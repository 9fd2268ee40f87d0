"""The settling laboratory: sweeps, their reports, checks of the solvers, and fits to real stones."""
