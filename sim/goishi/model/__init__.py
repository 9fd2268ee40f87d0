"""Plain descriptions of things: equipment, materials, poses and clips."""
