"""Quads that are drawn once for each of some stones, by shaders that trace the stones' true shape."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from goishi.graphics.instances import RIM, Rows
from goishi.graphics.resources import Resources, set_uniforms
from goishi.graphics.units import Unit


class StoneQuads:
    """Draws rows of the stones' table with the shaders `name`.vert and `name`.frag, compiled when needed."""

    def __init__(self, resources: Resources, name: str, **uniforms: object) -> None:
        self._resources = resources
        self._name = name
        self._uniforms = {"stones": Unit.STONES, **uniforms}
        self._order = resources.keep(resources.context.buffer(reserve=4, dynamic=True))
        self._quads: dict[bool, moderngl.VertexArray] = {}

    def draw(self, rows: Rows, order: NDArray[np.intp], **uniforms: object) -> None:
        """Draw the rows that have these numbers, in this order."""
        if not len(order):
            return
        # Software runs both sides of a branch, so smooth rims get a program apart.
        is_smooth = bool(rows[:, RIM, 0].any())
        if is_smooth not in self._quads:
            preamble = "#define SMOOTH_RIMS" if is_smooth else ""
            program = self._resources.program(f"{self._name}.vert", f"{self._name}.frag", preamble)
            set_uniforms(program, **self._uniforms)
            self._quads[is_smooth] = self._resources.quad(program, self._order)
        quads = self._quads[is_smooth]
        set_uniforms(quads.program, **uniforms)
        self._order.orphan(4 * len(order))
        self._order.write(order.astype("i4"))
        quads.render(vertices=4, instances=len(order))
