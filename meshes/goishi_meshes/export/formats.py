"""The formats, and each one's own convention. trimesh is loaded only when a file is made."""

from importlib import import_module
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
    module: str
    frame: Frame = Frame()
    instances: bool = False


FORMATS = {
    "obj": Format("obj"),
    "stl": Format("solid"),
    "ply": Format("solid"),
    "glb": Format("glb", Frame("m", "y"), instances=True),
    "3mf": Format("solid", instances=True),
    "urdf": Format("urdf", Frame("m", "z")),
}


def encode(request: Request, format_: str) -> Encoded:
    module = import_module(f"goishi_meshes.export.{FORMATS[format_].module}")
    encoded: Encoded = getattr(module, f"to_{format_}")(request)
    return encoded
