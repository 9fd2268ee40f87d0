"""What the renderer is given to draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from goishi.appearance.marks import Mark, TerritoryOverlay
from goishi.appearance.props import Prop
from goishi.core.color import Color
from goishi.core.pose import Pose
from goishi.equipment.stones import Stone


@dataclass(frozen=True)
class Snapshot:
    """What can change on a table, at one moment. Its stones include those in the bowls and the lids."""

    stones: Sequence[Stone] = ()
    preview: Stone | None = None  # drawn translucent
    marked: int | None = None  # the id of a stone to ring
    marks: tuple[Mark, ...] = ()
    overlay: TerritoryOverlay | None = None
    streaking: frozenset[int] = frozenset()  # the ids of stones that cast shadows, but are drawn apart
    coordinates: bool = False
    lifted_bowls: Mapping[Color, Pose] = field(default_factory=dict)
    props: tuple[Prop, ...] = ()  # solids that the equipment lacks, which may move from frame to frame
    faded: frozenset[int] = frozenset()  # the ids of stones to draw translucent, such as dead ones
    dishes: bool = True  # whether the bowls and the lids are there
