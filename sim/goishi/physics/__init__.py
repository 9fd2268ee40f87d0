"""Rigid-body stones. Only `engine` speaks to pybullet."""
