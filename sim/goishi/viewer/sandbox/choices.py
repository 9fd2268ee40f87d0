"""What the user has chosen in the sandbox: what the mouse does, and the next stones."""

from dataclasses import replace
from enum import StrEnum

from goishi.core.color import Color
from goishi.equipment.equipment import Equipment
from goishi.equipment.materials import MATERIALS, Material
from goishi.equipment.stones import CATALOGUE_MM, StoneKind, StoneSpec, sized_shape

SIZES = tuple(CATALOGUE_MM)


class Tool(StrEnum):
    """What a click does."""

    DROP = "Drop"
    POUR = "Pour"
    SPIN = "Spin"
    REMOVE = "Remove"
    ROW = "Row"


class DragTool(StrEnum):
    """What a drag does. Unless it turns the camera, one that starts on a bowl carries that."""

    SLIDE = "Slide"
    LIFT = "Lift"
    SWEEP = "Sweep"
    CAMERA = "Turn view"


class Choices:
    """The sandbox's tools, and each colour's next kind of stone."""

    def __init__(self, equipment: Equipment) -> None:
        self.tool = Tool.DROP
        self.drag = DragTool.SLIDE
        self.color = Color.WHITE
        self._kinds = {color: equipment.kind(color) for color in Color}
        # One from a file, or with values of its own, stays on offer.
        own = (kind.material for kind in self._kinds.values())
        self.materials = list(dict.fromkeys([*MATERIALS.values(), *own]))
        self.size = StoneSpec.of(equipment.white).size  # None for stones that were given by their measures

    @property
    def kind(self) -> StoneKind:
        """The kind of the next stone."""
        return self._kinds[self.color]

    @property
    def size_index(self) -> int:
        """Which of SIZES the next stones are nearest to."""
        height_mm, name = (shape := self._kinds[Color.WHITE].shape).height_mm, shape.name
        misses = [abs(sized_shape(size, Color.WHITE, 0, name).height_mm - height_mm) for size in SIZES]
        return misses.index(min(misses))

    def choose_size(self, index: int) -> None:
        """Give both colours one of SIZES, or the nearest to an index beyond them."""
        self.size = size = SIZES[min(max(index, 0), len(SIZES) - 1)]
        for color, kind in self._kinds.items():
            self._kinds[color] = replace(kind, shape=sized_shape(size, color, shape=kind.shape.name))

    def choose_material(self, material: Material) -> None:
        self._kinds[self.color] = replace(self.kind, material=material)

    def next_material(self) -> None:
        following = self.materials.index(self.kind.material) + 1
        self.choose_material(self.materials[following % len(self.materials)])

    def swap_color(self) -> None:
        self.color = self.color.opponent

    def swap_lifting(self) -> None:
        self.drag = DragTool.SLIDE if self.drag is DragTool.LIFT else DragTool.LIFT
