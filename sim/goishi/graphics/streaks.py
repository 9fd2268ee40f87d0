"""Motion blur. A moving stone is shaded once, and its picture is swept through its poses in the exposure.

The picture follows the ellipse that outlines the stone, so it moves, tips and foreshortens as the stone does.
"""

import math
from collections.abc import Sequence
from itertools import compress

import moderngl
import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import axes_of
from goishi.equipment.gaps import reach_from_equator_mm
from goishi.equipment.stones import Stone
from goishi.graphics import regions
from goishi.graphics.camera import Camera, Size
from goishi.graphics.canvas import Canvas
from goishi.graphics.resources import Resources
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.units import Unit

# (instants, 6): in pixels an ellipse's centre, and xx, xy and yy of the matrix from a unit circle to it;
# and the depth of the stone's near side, in clip space.
Outlines = NDArray[np.float64]

_STRIDE_PX = 1.5  # between the copies of a stone's picture, in its layer's pixels
_PIXELS_FOR_A_STREAK, _FEWEST_AFFORDED = 1e6, 12  # a stone that fills the picture takes longer strides
_MOST_COPIES = 64  # more would be lost in the rounding of half floats
_MARGIN_WIDTHS, _MARGIN_PX = 0.075, 1.5  # a stone is fuller than an ellipsoid, and wider when out of focus


def sweeps(exposure: Sequence[Snapshot], camera: Camera, size: Size) -> dict[int, Outlines]:
    """By id, the outlines through an exposure of the stones that move in it, and are in the picture."""
    instants = [{stone.id: stone for stone in snapshot.stones} for snapshot in exposure]
    found = {}
    for stone_id, stone in instants[len(instants) // 2].items():
        poses = [instant.get(stone_id, stone) for instant in instants]
        if any(other.pose != stone.pose for other in poses):
            sweep = _outlines(poses, camera, size)
            if regions.merged(boxes([sweep]), size):
                found[stone_id] = sweep
    return found


class Streaks:
    """Sweeps stones over pictures of one size."""

    def __init__(self, resources: Resources, size: Size) -> None:
        self._context = context = resources.context
        self._size = size
        self._developed = resources.keep(context.framebuffer(resources.keep(context.texture(size, 4))))
        self._copies = resources.keep(context.buffer(reserve=4, dynamic=True))
        program = resources.program("streak.vert", "streak.frag", size=size, layer=Unit.FIRST_PICTURE)
        layout = "2f 3f 2f 3f f f/i", "drawn_centre", "drawn_shape", "centre", "shape", "depth", "share"
        self._sweep = resources.quad(program, self._copies, layout)
        self._develop = resources.quad(
            resources.program(
                "screen.vert", "exposure.frag", backdrop=Unit.SECOND_PICTURE, streaks=Unit.FIRST_PICTURE
            )
        )

    def over(
        self,
        backdrop: moderngl.Texture,
        layer: Canvas,
        light: Canvas,
        swept: Sequence[Outlines],
        region: regions.Region,
    ) -> bytes:
        """The pixels of one region of the backdrop, with the streaks of a layer's stones over them."""
        context, scissor = self._context, regions.as_scissor(region)
        scale, exposed = layer.picture.width / self._size[0], light.canvas
        near = regions.touching(boxes(swept), region)
        copies = np.vstack([_copies(sweep, scale) for sweep in compress(swept, near)])
        self._copies.orphan(4 * copies.size)
        self._copies.write(copies.astype("f4"))
        exposed.use()
        exposed.scissor = regions.as_scissor(
            regions.merged(scale * np.array([region]), layer.picture.size)[0]
        )
        exposed.clear(viewport=exposed.scissor)
        context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        context.blend_func = moderngl.ONE, moderngl.ONE
        layer.picture.use(Unit.FIRST_PICTURE)
        self._sweep.render(vertices=4, instances=len(copies))
        light.resolve()

        self._developed.use()
        self._developed.scissor = scissor
        context.enable_only(moderngl.NOTHING)
        backdrop.use(Unit.SECOND_PICTURE)
        light.picture.use(Unit.FIRST_PICTURE)
        self._develop.render()
        return self._developed.read(scissor, components=4)


def _outlines(poses: Sequence[Stone], camera: Camera, size: Size) -> Outlines:
    """The ellipses that outline one stone in these poses."""
    shape, centres = poses[0].kind.shape, np.array([stone.equator_centre_mm for stone in poses])
    axes = axes_of(np.array([stone.pose.quaternion for stone in poses]))
    local = (centres - camera.eye_mm) @ camera.basis.T
    depths = np.maximum(-local[:, 2], shape.width_mm)[:, None, None]
    # Pixels for each millimetre that a point moves from the centre, as (instants, 2, 3).
    slopes = (camera.basis[:2] + local[:, :2, None] / depths * camera.basis[2]) / depths
    slopes *= size[1] / (2 * camera.tangent)
    margin_mm = _MARGIN_WIDTHS * shape.width_mm
    radius_mm, half_height_mm = shape.width_mm / 2 + margin_mm, reach_from_equator_mm(shape) + margin_mm
    along = slopes @ axes[:, :, None]
    spreads = radius_mm**2 * slopes @ slopes.transpose(0, 2, 1)
    spreads -= (radius_mm**2 - half_height_mm**2) * along @ along.transpose(0, 2, 1)
    squares, turns = np.linalg.eigh(spreads)
    roots = turns * (np.sqrt(squares) + _MARGIN_PX)[:, None] @ turns.transpose(0, 2, 1)
    nearest = np.insert(centres + radius_mm * camera.basis[2], 3, 1, axis=1) @ camera.matrix(size).T
    depth = np.maximum(nearest[:, 2] / np.maximum(nearest[:, 3], 1e-6), -1)
    return np.column_stack([camera.project(centres, size), roots[:, [0, 0, 1], [0, 1, 1]], depth])


def length_px(sweep: Outlines) -> float:
    """About how far the fastest part of an outline travels."""
    steps = np.diff(sweep, axis=0)
    return float((np.hypot(*steps[:, :2].T) + np.abs(steps[:, 2:5]).max(axis=1)).sum())


def radius_px(sweep: Outlines) -> float:
    """About how large a stone looks."""
    return float(sweep[:, 2:5].max())


def boxes(swept: Sequence[Outlines]) -> regions.Boxes:
    """The rectangle that each sweep covers."""
    outlines = np.array(swept)
    centres, reach = outlines[..., :2], np.hypot(outlines[..., 2:4], outlines[..., 3:5])
    return np.hstack([(centres - reach).min(axis=1), (centres + reach).max(axis=1)])


def _copies(sweep: Outlines, scale: float) -> NDArray[np.float64]:
    """The rows that streak.vert reads, for copies of a stone at even times through the exposure."""
    drawn = sweep[len(sweep) // 2]
    afforded = max(_PIXELS_FOR_A_STREAK / (4 * scale**2 * drawn[2] * drawn[4]), _FEWEST_AFFORDED)
    count = math.ceil(min(scale * length_px(sweep) / _STRIDE_PX + 1, afforded, _MOST_COPIES))
    times = (np.arange(count) + 0.5) / count * (len(sweep) - 1)
    between = [np.interp(times, np.arange(len(sweep)), column) for column in sweep.T]
    return np.column_stack([np.tile(drawn[:5], (count, 1)), *between, np.full(count, 1 / count)])
