"""The bench's sliders and lists, each of which is one input of a drop."""

from typing import Any

from imgui_bundle import imgui

from goishi.core.color import Color
from goishi.core.quantities import respelled
from goishi.graphics.plot import FAINT, INK
from goishi.lab.crowd import MAX_NEIGHBOURS
from goishi.lab.spec import PARAMETERS
from goishi.lab.toss import DRAWN
from goishi.viewer import widgets
from goishi.viewer.bench.throw import BUILT_IN, FIGURES, Throw, bevels_mm, heights_mm
from goishi_meshes import SHAPES

_TITLES = {name: parameter.title for name, parameter in PARAMETERS.items()}
_TITLES |= {"height_mm": "Height", "color": "Colour"}
_TITLES |= {  # each stands under a heading that says between what
    "tangential_restitution": "Tangential",
    "rolling_mm": "Rolling",
    "rolling_mm_per_rad_s": "Fast rolling",
    "spinning_mm": "Spinning",
    "stone_friction": "Friction",
    "stone_restitution": "Restitution",
    "stone_tangential_restitution": "Tangential",
}
_NAME_EMS = 5.4


class Sliders:
    """Lays out a throw's inputs for one frame, and gathers in `changes` those that the user changed."""

    def __init__(self, throw: Throw) -> None:
        self._throw, self._inputs = throw, throw.drop.describe()
        self.changes: dict[str, Any] = {}

    def draw_stone(self) -> None:
        shape = self._throw.drop.kind.shape
        self._slider("size", 20, 50, 0)
        self._slider("width_mm", 16, 40, 1)
        self._slider("height_mm", *heights_mm(shape.width_mm, shape.has_flat_base), 1)
        self._slider("bevel_mm", *bevels_mm(shape), 1)
        self._list("shape", [*SHAPES])
        self._list("color", [*Color])
        self._list("material", [*BUILT_IN["material"]])

    def draw_release(self) -> None:
        self._slider("tilt_deg", 0, 180 if self._throw.drop.kind.shape.has_flat_base else 90, 0)
        self._slider("gap_mm", 0, 50, 1)
        self._slider("spin_rad_s", -100, 100, 0)

    def draw_board(self) -> None:
        self._list("surface", [*BUILT_IN["surface"]])
        self._slider("slope_deg", 0, 30, 1)

    def draw_contacts(self) -> None:
        widgets.text("Between the stone and the board", FAINT)
        self._slider("friction", 0, 1.5, 2)
        self._slider("restitution", 0, 1, 2)
        self._slider("tangential_restitution", 0, 1, 2)
        self._slider("rolling_mm", 0, 0.3, 3)
        self._slider("rolling_mm_per_rad_s", 0, 0.01, 4)
        self._slider("spinning_mm", 0, 0.6, 3)
        widgets.text("Between stones", FAINT)
        self._slider("neighbours", 0, MAX_NEIGHBOURS, 0)
        imgui.begin_disabled(not self._inputs["neighbours"])
        self._slider("stone_friction", 0, 1.5, 2)
        self._slider("stone_restitution", 0, 1, 2)
        self._slider("stone_tangential_restitution", 0, 1, 2)
        imgui.end_disabled()
        imgui.begin_disabled(not self._throw.values.keys() & FIGURES)
        if imgui.button("Back to the material's own values", (-1, 0)):
            self.changes |= dict.fromkeys(FIGURES)
        imgui.end_disabled()

    def _slider(self, name: str, low: float, high: float, decimals: int) -> None:
        value = self._inputs[name]
        shown = "none" if value is None else PARAMETERS[name].amount(f"{value:g}")
        if name == "rolling_mm_per_rad_s":
            shown = f"{value:g}"  # the tooltip has its long unit
        elif name in DRAWN and self._throw.drop.toss:
            shown = "tossed"
        old = low if value is None else value
        if (new := widgets.slider(_named(name), old, low, high, 10**-decimals, shown)) != old:
            self.changes[name] = new
        _explain(name)

    def _list(self, name: str, choices: list[str]) -> None:
        if (chosen := widgets.choice(_named(name), self._inputs[name], choices)) != self._inputs[name]:
            self.changes[name] = chosen
        _explain(name)


def _named(name: str) -> str:
    """Write an input's name, and return the label for its widget, which fills the rest of the line."""
    widgets.panel_field(_TITLES[name], INK, _NAME_EMS)
    return f"##{_TITLES[name]}##{name}"


def _explain(name: str) -> None:
    if name not in BUILT_IN and not imgui.is_item_active():  # their help tells of files
        parameter = PARAMETERS[name]
        explanation = respelled(parameter.help, {"height_mm": "its height"})
        imgui.set_item_tooltip(f"{parameter.label}. {explanation}" if name in FIGURES else explanation)
