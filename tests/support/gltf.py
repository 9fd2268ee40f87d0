"""A small reader of binary glTF, written from the specification."""

import io
import json
import struct

import numpy as np
from PIL import Image


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        magic, version, length, text_length = struct.unpack_from("<4sIII", data)
        assert (magic, version, length) == (b"glTF", 2, len(data))
        self.tree, self._binary = json.loads(data[20 : 20 + text_length]), data[28 + text_length :]
        self.nodes = {node["name"]: node for node in self.tree["nodes"]}

    def channels(self, name):
        """The times and the values of each animated property of a node."""
        (animation,), index = self.tree["animations"], list(self.nodes).index(name)
        return {
            channel["target"]["path"]: [
                self._floats(animation["samplers"][channel["sampler"]][end]) for end in ("input", "output")
            ]
            for channel in animation["channels"]
            if channel["target"]["node"] == index
        }

    def attribute(self, primitive, name):
        return self._floats(primitive["attributes"][name])

    def faces(self, primitive):
        return self._floats(primitive["indices"]).view("<u4").reshape(-1, 3)

    def triangles(self, node):
        """How many triangles a node shows."""
        return sum(len(self.faces(each)) for each in self.tree["meshes"][node["mesh"]]["primitives"])

    def texels(self, reference):
        """The picture that a material refers to, from 0 to 1 and from its top row."""
        image = self.tree["images"][self.tree["textures"][reference["index"]]["source"]]
        view = self.tree["bufferViews"][image["bufferView"]]
        data = self._binary[view["byteOffset"] :][: view["byteLength"]]
        return np.asarray(Image.open(io.BytesIO(data)).convert("RGB")) / 255

    def _floats(self, index):
        accessor = self.tree["accessors"][index]
        view = self.tree["bufferViews"][accessor["bufferView"]]
        values = np.frombuffer(self._binary, "<f4", view["byteLength"] // 4, view["byteOffset"])
        return values if accessor["type"] == "SCALAR" else values.reshape(accessor["count"], -1)


def from_gltf(metres):
    """To millimetres with z up."""
    return np.asarray(metres)[..., [0, 2, 1]] * (1000, -1000, 1000)
