class ShapeError(ValueError):
    """No stone, or no mesh of it, has the dimensions that were asked for."""
