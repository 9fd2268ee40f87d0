"""The sound of the simulation's own impacts."""
