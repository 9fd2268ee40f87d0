"""The formats, and each one's own convention."""

import re
from typing import NamedTuple

from goishi_meshes.export.frame import Frame
from goishi_meshes.model import Model, Surface


class Request(NamedTuple):
    """What an encoder is to write."""

    model: Model
    stem: str  # of the file, for naming those that go with it
    frame: Frame
    textures: bool = True


class Encoded(NamedTuple):
    """What an encoder returns: a file's bytes, and those of the files that go with it."""

    data: bytes
    companions: dict[str, bytes]  # files that it refers to, by name, in the same folder


class Format(NamedTuple):
    """A format's usual units and axes, and whether it can share bodies, and hold textures and colliders."""

    frame: Frame = Frame()
    instances: bool = False
    textures: bool = False
    colliders: bool = False


FORMATS = {
    "obj": Format(textures=True, colliders=True),
    "stl": Format(),
    "ply": Format(),
    "glb": Format(Frame("m", "y"), instances=True, textures=True, colliders=True),
    "3mf": Format(instances=True),
    "urdf": Format(Frame("m", "z"), textures=True, colliders=True),
}


def as_word(name: str) -> str:
    """A name that an OBJ can refer to: it ends one at a space or a #."""
    return re.sub(r"[^\w.+-]", "_", name)


def library_name(stem: str) -> str:
    """The file name of the material library beside an OBJ."""
    return f"{as_word(stem)}.mtl"


def texture_name(surface: Surface) -> str:
    return f"goishi-{surface.name}-basecolor.png"


def urdf_mesh_stem(stem: str) -> str:
    """The stem of a URDF's OBJ. It is not that of a plain OBJ of the stone, which would be in millimetres."""
    return f"{as_word(stem)}-urdf"


def urdf_collider_name(stem: str) -> str:
    """The file name of the OBJ that a URDF collides, if that is not the one that it shows."""
    return f"{urdf_mesh_stem(stem)}-collider.obj"
