"""The `World` that pybullet simulates. Start at `world.py`; only `engine.py` calls pybullet."""
