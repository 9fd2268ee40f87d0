"""The formats, and each one's own convention."""

from typing import NamedTuple

from goishi_meshes.export.frame import Frame
from goishi_meshes.model import Model


class Request(NamedTuple):
    model: Model
    stem: str  # of the file, for naming those that go with it
    frame: Frame
    textures: bool = True


class Encoded(NamedTuple):
    data: bytes
    companions: dict[str, bytes]  # files that it refers to, by name, in the same folder


class Format(NamedTuple):
    frame: Frame = Frame()
    instances: bool = False


FORMATS = {
    "obj": Format(),
    "stl": Format(),
    "ply": Format(),
    "glb": Format(Frame("m", "y"), instances=True),
    "3mf": Format(instances=True),
    "urdf": Format(Frame("m", "z")),
}
