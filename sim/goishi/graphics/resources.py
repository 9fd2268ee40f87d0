"""OpenGL objects that live and die together."""

from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

import goishi_shaders

_Object = TypeVar("_Object")
SHARED_SHADERS = ("common.glsl", "light.glsl", "boxes.glsl", "shape.glsl", "stones.glsl")


class Resources:
    """Makes and keeps OpenGL objects, which `release` frees all at once."""

    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self._owned: list[Any] = []

    def keep(self, made: _Object) -> _Object:
        self._owned.append(made)
        return made

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()

    def program(self, vertex: str, fragment: str, preamble: str = "", **uniforms: object) -> moderngl.Program:
        vertex, fragment = (
            goishi_shaders.source(*SHARED_SHADERS, name, preamble=preamble) for name in (vertex, fragment)
        )
        program = self.keep(self.context.program(vertex, fragment))
        set_uniforms(program, **uniforms)
        return program

    def quad(
        self,
        program: moderngl.Program,
        instances: moderngl.Buffer | None = None,
        layout: tuple[str, ...] = ("i/i", "stone"),
    ) -> moderngl.VertexArray:
        """Two triangles, once or for each of a buffer's instances: by default, stones' row numbers."""
        corners = self.keep(self.context.buffer(np.array([-1, -1, 1, -1, -1, 1, 1, 1], "f4")))
        content = [(corners, "2f", "corner"), *([(instances, *layout)] if instances else [])]
        return self.keep(self.context.vertex_array(program, content, mode=moderngl.TRIANGLE_STRIP))

    def triangles(
        self, program: moderngl.Program, sheet: NDArray[np.float64], indices: NDArray[np.int32]
    ) -> moderngl.VertexArray:
        """The triangles of a sheet of vertices, each with its position, normal and uv, for solid.vert."""
        vertices = self.keep(self.context.buffer(sheet.astype("f4")))
        layout = [(vertices, "3f 3f 2f", "vertex", "vertex_normal", "vertex_uv")]
        order = self.keep(self.context.buffer(indices))
        return self.keep(self.context.vertex_array(program, layout, order, skip_errors=True))

    def texture(self, pixels: NDArray[np.uint8], repeats: bool = False) -> moderngl.Texture:
        """A mipmapped texture, from (rows, columns, channels) with the first row at the bottom."""
        rows, columns, channels = pixels.shape
        # Software drivers are far quicker with four channels.
        padded = np.zeros((rows, columns, 4), dtype=np.uint8)
        padded[..., :channels] = pixels
        texture = self.keep(self.context.texture((columns, rows), 4, padded))
        texture.repeat_x = texture.repeat_y = repeats
        texture.build_mipmaps()
        if not is_software(self.context):
            texture.anisotropy = 16
        return texture


def set_uniforms(program: moderngl.Program, **values: object) -> None:
    for name, value in values.items():
        program[name] = value


def blend_over(context: moderngl.Context, opaque: bool = True) -> None:
    """Lay colours over the target by their alpha, and leave it opaque, or else add to its cover."""
    cover = (moderngl.ZERO, moderngl.ONE) if opaque else (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA)
    factors: Any = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, *cover
    context.blend_func = factors  # moderngl's types know only the form with two


def is_software(context: moderngl.Context) -> bool:
    return any(
        word in context.info["GL_RENDERER"].lower()
        for word in ("llvmpipe", "softpipe", "swiftshader", "software")
    )
