"""Saves a table's configuration and its stones' poses in private SGF properties, as docs/records.md says."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace

from goishi.core.color import Color
from goishi.core.pose import Pose
from goishi.equipment.equipment import Equipment
from goishi.equipment.goban import Goban
from goishi.equipment.stones import Stone
from goishi.errors import InputError
from goishi.game.saved_config import config_fields, parse_config
from goishi.hand.change import Change, Spot
from goishi.hand.config import TableConfig
from goishi.hand.layout import LID_CAPACITY, Layout, Prisoners
from goishi.hand.spacing import require_fit
from goishi.hand.style import Gesture
from goishi.records.tree import Node

FORMAT_VERSION = 2  # in version 1, a material has no figures between stones
VERSION = "XGV"
CONFIG = "XGS"
GESTURE = "XGG"
POSES = "XGP"

# A saved pose beyond these limits is not one that the hand could have left.
_MOST_TILT_DEG = 12.0
_MOST_OVERLAP_MM = 0.3  # of the spheres that hold two stones
_MOST_GAP_MM = 0.05  # between a stone and the board
_MOST_ABOVE_LID_MM = 60.0


def write_config(root: Node, config: TableConfig) -> None:
    """Write a table's configuration, and the version of the format, into a game's root node."""
    root.set(VERSION, FORMAT_VERSION)
    root.set(CONFIG, json.dumps(config_fields(config), separators=(",", ":")))


def read_config(root: Node, goban: Goban) -> TableConfig | None:
    """Return the saved configuration, or None if Goishi did not save the game.

    Raises InputError if it is damaged, is of another version, or has stones that do not fit the board.
    """
    version = root.text(VERSION)
    if not version:
        return None
    if version not in ("1", str(FORMAT_VERSION)):
        raise InputError(
            f"its table is stored in version {version[:10]} of the format, which this Goishi cannot read"
        )
    config = parse_config(root.paragraphs(CONFIG), goban)
    require_fit(config.equipment)
    return config


def read_gesture(node: Node) -> Gesture | None:
    """Return the gesture that is saved in a node, or None if it has none that is known."""
    return next((gesture for gesture in Gesture if gesture == node.text(GESTURE)), None)


def forget(start: Node, gestures: bool = False) -> None:
    """Remove the saved poses, and if asked the gestures, from a node and all that follow it."""
    for node in start.walk():
        node.set(POSES)
        if gestures:
            node.set(GESTURE)


def write_poses(node: Node, before: Layout, after: Layout) -> None:
    """Write into a turn's node the poses of the stones that it moved, to the last digit."""
    earlier = {stone.id: stone for stone in before.stones}
    moved = [stone for stone in after.stones if earlier.get(stone.id) != stone]
    poses = [
        " ".join(map(repr, [stone.id, *stone.pose.position_mm, *stone.pose.quaternion])) for stone in moved
    ]
    node.set(POSES, *(poses or [""]))  # an empty value says that the turn was simulated, and moved nothing


def read_poses(node: Node, before: Layout, change: Change, equipment: Equipment) -> Layout | None:
    """Return the layout after a turn, or None if its poses were not saved.

    Raises InputError if the saved poses are damaged or physically impossible.
    """
    if POSES not in node.properties:
        moves_stones = change.cleared or change.placed or change.captured
        return None if moves_stones else before
    poses = dict(_parse_pose(value) for value in node.properties[POSES] if value)
    board = {spot: stone for spot, stone in before.board.items() if spot not in change.cleared}
    nowhere = Pose((math.inf,) * 3)  # a new stone that has no saved pose keeps this one, and is refused below
    for stone_id, (spot, color) in enumerate(change.placed, before.drawn):
        board[spot] = Stone(stone_id, equipment.kind(color), nowhere)
    captured = [board.pop(spot) for spot in change.captured]
    lids = _with_prisoners(before.lids, captured, poses, equipment)
    moved = [spot for spot, stone in board.items() if stone.id in poses or stone.id >= before.drawn]
    for spot in moved:
        stone = board[spot]
        board[spot] = stone._replace(pose=poses.get(stone.id, stone.pose))
    after = replace(before, board=board, lids=lids, drawn=before.drawn + len(change.placed))
    for spot in moved:
        _require_possible(after, spot, equipment.goban)
    return after


def _with_prisoners(
    lids: Mapping[Color, Prisoners], captured: list[Stone], poses: Mapping[int, Pose], equipment: Equipment
) -> dict[Color, Prisoners]:
    """Return the lids with the captured stones added. One that has no saved pose is only counted.

    Raises InputError if a saved pose is outside its lid, or the lid is too full to show it.
    """
    lids = dict(lids)
    by_id = {stone.id: stone for stone in captured}
    shown_ids = [stone_id for stone_id in poses if stone_id in by_id]  # in the order in which they were put
    for stone_id in [*shown_ids, *(by_id.keys() - poses.keys())]:
        stone = by_id[stone_id]
        captor = stone.kind.color.opponent
        shown, hidden = lids[captor]
        pose = poses.get(stone_id)
        if pose is None:
            lids[captor] = Prisoners(shown, hidden + 1)
            continue
        lid = equipment.lids[captor]
        is_inside = lid.holds(pose.position_mm) and pose.position_mm[2] <= lid.lip_z_mm + _MOST_ABOVE_LID_MM
        if not is_inside or len(shown) >= LID_CAPACITY:
            raise InputError("a captured stone is not in its lid")
        lids[captor] = Prisoners((*shown, stone._replace(pose=pose)), hidden)
    return lids


def _parse_pose(value: bytes) -> tuple[int, Pose]:
    """Return the stone's id and the pose in one saved value. Raises InputError if it is damaged."""
    try:
        stone_id, *numbers = value.split()
        x, y, z, qx, qy, qz, qw = map(float, numbers)
        if abs(math.hypot(qx, qy, qz, qw) - 1) < 1e-6 and math.isfinite(x + y + z):
            return int(stone_id), Pose((x, y, z), (qx, qy, qz, qw))
    except ValueError:
        pass
    raise InputError(f"{value.decode()[:30]!r} is not a pose")


def _require_possible(layout: Layout, spot: Spot, goban: Goban) -> None:
    """Raise InputError unless a spot's stone lies near it, on the board and clear of the other stones."""
    stone = layout.board[spot]
    pose = stone.pose
    x, y, z = pose.position_mm
    if not math.hypot(x - spot.x_mm, y - spot.y_mm) <= min(goban.spacing_mm) / 4:
        raise InputError(f"{spot.name} is not on its point")
    if pose.tilt_deg > _MOST_TILT_DEG or abs(z - stone.reach_mm(upwards=False)) > _MOST_GAP_MM:
        raise InputError(f"{spot.name} does not lie on the board")
    for other in layout.board.values():
        touch_mm = (stone.kind.shape.width_mm + other.kind.shape.width_mm) / 2
        overlap_mm = touch_mm - math.dist(pose.position_mm, other.pose.position_mm)
        if other is not stone and overlap_mm > _MOST_OVERLAP_MM:
            raise InputError(f"{spot.name} overlaps another stone")
