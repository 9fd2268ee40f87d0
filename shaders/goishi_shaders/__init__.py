"""Goishi's GLSL, for OpenGL 3.3 core."""

from importlib.resources import files


def source(*names: str, preamble: str = "") -> str:
    """One shader, made of these files in order."""
    parts = (files(__name__).joinpath(name).read_text(encoding="utf-8") for name in names)
    return "\n".join(["#version 330 core", preamble, *parts])
