"""The figure of a pile: its force chains, its density by height and its distribution of forces."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from numpy.typing import NDArray

from goishi.core.pose import GRAVITY_MM_S2
from goishi.equipment.stones import Stone
from goishi.lab.plots import label
from goishi.lab.pour.packing import Bulk, bulk_of, density_by_height
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.spec import BOWL
from goishi.physics.contact_forces import NEWTONS_PER_G_MM_S2, Contact

_SLICE_IN_WIDTHS = 2.0
_WIDE_SHAPE = 0.7  # a pile's height over its width
_WIDEST_LINE = 4.0
_LAYER_IN_HEIGHTS = 0.25  # the density's bins, which are thin enough to show the layers on a floor
_NEAR_IN_HEIGHT = 200  # the contacts over which a mean force is taken
_FORCE_BIN = 0.25
_Array = NDArray[np.float64]


def pile_figure(pile: Pile) -> Figure:
    """Return the figure of a pile that has contacts. Stones that were spilled are left out."""
    stones = pile.kept_stones or pile.stones
    ids = {stone.id for stone in stones}
    contacts = [contact for contact in pile.contacts or () if contact.stone in ids]
    figure, (chains, density, forces) = _panels(pile)
    figure.suptitle(_title(pile))
    _draw_chains(chains, pile, stones, contacts)
    _draw_density(density, pile, stones)
    _draw_forces(forces, [contact for contact in contacts if contact.other in ids])
    return figure


def _panels(pile: Pile) -> tuple[Figure, list[Axes]]:
    """Return a figure and its three panels. A low, wide pile has the first above the others."""
    across_mm = pile.pour.sides_mm[0] if pile.pour.sides_mm else 2 * pile.spread_mm
    shape = (pile.height_mm or 0) / max(across_mm, pile.pour.kind.shape.width_mm)
    if shape > _WIDE_SHAPE:
        figure = Figure((12, 6), layout="constrained")
        return figure, list(figure.subplots(1, 3, width_ratios=(1.5, 0.8, 1.1)))
    chains_in = max(8 * shape, 2.6)
    figure = Figure((10, chains_in + 4.5), layout="constrained")
    panels = figure.subplot_mosaic("AA;BC", height_ratios=(chains_in, 3.2))
    return figure, list(panels.values())


def _title(pile: Pile) -> str:
    pour = pile.pour
    shape = pour.kind.shape
    stones = "stones" if pour.count > 1 else "stone"
    title = (
        f"{pour.count:,} {pour.kind.material.name} {stones} of {shape.width_mm:g} × {shape.height_mm:g} mm"
    )
    if pour.taps:
        title += f", {pour.taps:,} tap{'s' * (pour.taps > 1)}"
    if pile.order is not None:
        title += (
            f"\nIn the bulk: packing fraction {pile.packing_fraction:.3f}, "
            f"{pile.contacts_per_stone:.2f} contacts per stone, order {pile.order:.2f}"
        )
    return title + ("" if pile.settled else " (still moving)")


def _normal_forces_n(contacts: Sequence[Contact]) -> _Array:
    return np.array([np.dot(contact.force_n, contact.normal) for contact in contacts], float)


def _middle_mm(pile: Pile, stones: Sequence[Stone]) -> _Array:
    """Return the point under the pile's middle on which it stands."""
    if pile.pour.sides_mm:
        return np.zeros(3)
    if pile.pour.into == BOWL:
        return np.array([*pile.pour.bowl.base_mm[:2], pile.pour.bowl.bed_z_mm])
    return np.array([*np.median([stone.pose.position_mm[:2] for stone in stones], axis=0), 0.0])


def _draw_chains(axes: Axes, pile: Pile, stones: Sequence[Stone], contacts: Sequence[Contact]) -> None:
    """Draw a slice through the pile from the side, with a line from each centre through each contact."""
    kind = pile.pour.kind
    middle = _middle_mm(pile, stones)
    half_mm = _SLICE_IN_WIDTHS * kind.shape.width_mm / 2
    sliced = {stone.id: stone for stone in stones if abs(stone.pose.position_mm[1] - middle[1]) <= half_mm}
    outlines = [_silhouette_mm(stone) - middle[::2] for stone in sliced.values()]
    axes.add_collection(PolyCollection(outlines, facecolor="0.5", edgecolor="0.2", alpha=0.1, linewidth=0.5))

    shown = [contact for contact in contacts if contact.stone in sliced or contact.other in sliced]
    weights = _normal_forces_n(shown) / (kind.mass_g * GRAVITY_MM_S2 * NEWTONS_PER_G_MM_S2)
    weakest_first = np.argsort(weights)
    most = float(np.quantile(weights, 0.99)) if shown else 1.0
    lines = LineCollection(
        [(_branches_mm(shown[index], sliced) - middle)[:, ::2] for index in weakest_first],
        array=weights[weakest_first],
        linewidths=0.2 + _WIDEST_LINE * np.minimum(weights[weakest_first] / most, 1),
        norm=Normalize(0, most),
        cmap="plasma_r",
        capstyle="round",
    )
    axes.add_collection(lines)
    axes.figure.colorbar(lines, ax=axes, label="Normal force (stone weights)", extend="max")
    axes.plot(*_container_mm(pile, outlines).T, color="black", linewidth=1)
    axes.set(xlabel="x from the middle (mm)", ylabel="Height (mm)")
    axes.set_title(f"Force chains in a slice {2 * half_mm:.0f} mm thick", fontsize="medium")
    axes.set_aspect("equal", adjustable="datalim")
    axes.grid(False)


def _branches_mm(contact: Contact, stones: dict[int, Stone]) -> _Array:
    """Return the line through a contact between the centres of whichever of its stones are among these."""
    first, second = (
        stones[end].pose.position_mm if isinstance(end, int) and end in stones else contact.position_mm
        for end in (contact.stone, contact.other)
    )
    return np.array([first, contact.position_mm, second])


def _silhouette_mm(stone: Stone) -> _Array:
    """Return (n, 2): the x and z of a stone's outline, as seen along y."""
    angles = np.linspace(0, 2 * math.pi, 72)
    normals = np.column_stack([np.cos(angles), np.zeros_like(angles), np.sin(angles)])
    axis = np.array(stone.pose.axis)
    cosines = np.clip(normals @ axis, -1, 1)
    rho, z = stone.kind.shape.outline_mm(np.arccos(cosines))
    outward = normals - np.outer(cosines, axis)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-12
    points: _Array = stone.pose.position_mm + np.outer(z, axis) + rho[:, None] * outward
    return points[:, ::2]


def _container_mm(pile: Pile, outlines: Sequence[_Array]) -> _Array:
    """Return (n, 2): the section of what holds the pile, from the point under its middle."""
    pour = pile.pour
    if pour.into == BOWL:
        right: _Array = pour.bowl.inner_mm - (0, pour.bowl.inner_mm[0, 1])
    elif pour.sides_mm:
        right = np.array([(pour.sides_mm[0] / 2, 0), (pour.sides_mm[0] / 2, 1.03 * (pile.height_mm or 0))])
    else:
        right = np.array([(max((abs(each[:, 0]).max() for each in outlines), default=pile.spread_mm), 0)])
    return np.vstack([right[::-1] * (-1, 1), right])


def _draw_density(axes: Axes, pile: Pile, stones: Sequence[Stone]) -> None:
    pour = pile.pour
    shape = pour.kind.shape
    x_mm, y_mm, ground_mm = _middle_mm(pile, stones).tolist()
    bulk = bulk_of(pour, stones)
    if bulk:
        halves_mm = bulk.halves_mm
    elif pour.sides_mm:
        halves_mm = pour.sides_mm[0] / 2, pour.sides_mm[1] / 2
    else:
        radius_mm = pour.bowl.inner_mm[0, 0] if pour.into == BOWL else max(pile.spread_mm / 2, shape.width_mm)
        halves_mm = radius_mm, radius_mm
    top_mm = pile.height_mm or shape.height_mm
    column = Bulk((x_mm, y_mm), halves_mm, ground_mm, ground_mm + top_mm, round=not pour.sides_mm)
    fractions = density_by_height(stones, column, math.ceil(top_mm / (_LAYER_IN_HEIGHTS * shape.height_mm)))
    heights_mm = top_mm * (np.arange(len(fractions)) + 0.5) / len(fractions)
    axes.plot(fractions, heights_mm, linewidth=1.2, label="thin layers")
    if bulk and pile.packing_fraction:
        ends_mm = bulk.low_mm - ground_mm, bulk.high_mm - ground_mm
        axes.plot([pile.packing_fraction] * 2, ends_mm, "--", color="crimson", label="the bulk")
        axes.legend(loc="center left")
    axes.set(xlabel=label("packing_fraction"), ylabel="Height (mm)", xlim=(0, 1), ylim=(0, 1.05 * top_mm))
    across = f"{2 * halves_mm[0]:.0f}" + ("" if column.round else f" × {2 * halves_mm[1]:.0f}")
    axes.set_title(f"Density of the middle {across} mm", fontsize="medium")


def _draw_forces(axes: Axes, contacts: Sequence[Contact]) -> None:
    """Draw the distribution of normal forces. Depth adds load, so each is set against its own layer's."""
    axes.set(xlabel="f = normal force / mean at that height", ylabel="Probability density P(f)")
    axes.set_title(f"{len(contacts):,} contacts between stones", fontsize="medium")
    if not contacts:
        return
    forces_n = _normal_forces_n(sorted(contacts, key=lambda contact: contact.position_mm[2]))
    layers = np.array_split(forces_n, max(len(forces_n) // _NEAR_IN_HEIGHT, 1))
    shares = np.concatenate([layer / layer.mean() for layer in layers])
    counts, edges = np.histogram(shares, np.arange(0, shares.max() + 2 * _FORCE_BIN, _FORCE_BIN))
    middles = edges[:-1][counts > 0] + _FORCE_BIN / 2
    counts = counts[counts > 0]
    scale = 1 / (len(shares) * _FORCE_BIN)
    axes.errorbar(
        middles,
        scale * counts,
        scale * np.sqrt(counts),
        fmt="o",
        markersize=4,
        label="this pile, ± counting error",
    )
    axes.plot(edges, np.exp(-edges), "--", color="0.4", linewidth=1, label="exp(−f), as a guide")
    axes.set(yscale="log", xlim=(0, edges[-1]), ylim=(scale / 3, max(2, 1.5 * scale * counts.max())))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend()
