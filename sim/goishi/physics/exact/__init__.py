"""The exact solver: rigid stones on their true shape, compiled by numba. `stepping.py` gives the outline."""
