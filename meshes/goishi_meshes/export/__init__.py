"""Models in file formats, through trimesh."""
