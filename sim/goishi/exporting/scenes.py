"""A whole table as a model: at rest, or moving as it was simulated."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from goishi.clips.clip import Clip, Track
from goishi.core.color import Color
from goishi.core.pose import Pose
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.goban import Goban
from goishi.equipment.stones import Stone, StoneKind
from goishi.errors import InputError
from goishi.exporting.bodies import (
    level_tolerances_mm,
    stone_body,
    table_model,
    with_board_collider,
    with_grain,
)
from goishi.exporting.destination import FileForm, level_paths
from goishi.exporting.furniture import require_tolerance, tolerance_beside_stones
from goishi.exporting.grains import grains_apart
from goishi.exporting.spec import UNSHARED_TOLERANCE_MM, Detail
from goishi.exporting.surfaces import stone_surface
from goishi.files import require_replaceable
from goishi_meshes import ShapeError, tolerance_for
from goishi_meshes.export.formats import FORMATS
from goishi_meshes.model import Body, Movement, Placed, Surface
from goishi_meshes.tessellate import DEFAULT_TOLERANCE_MM


class SceneFile:
    """The file for a scene, or one for each level of detail. Without `bowls` it has no bowls or lids.

    Making one raises InputError at once if that file cannot hold the scene.
    """

    def __init__(
        self, path: Path, form: FileForm, animated: bool, detail: Detail, bowls: bool = True
    ) -> None:
        if animated:
            require_animation_path(path)
        self.paths = level_paths(path, detail.lods)
        self.bowls = bowls
        self._form = form.of_file(path)
        self._detail = detail
        if self._form.format == "urdf":
            raise InputError("a URDF holds one stone, and no scene")
        for each in self.paths:
            require_replaceable(each, named=each == path)

    def require_writable(self, equipment: Equipment) -> None:
        """Raise InputError if the equipment cannot be meshed, or a file beside the model may not be made."""
        for color in Color:
            self._stone_tolerances_mm(equipment.kind(color))
        for piece in _furniture(equipment, self.bowls):
            require_tolerance(piece, self._detail.tolerance_mm)
        for path in self.paths:
            for companion in self._form.companions(path, _surfaces(equipment, self.bowls)):
                require_replaceable(companion, named=False)

    def _stone_tolerances_mm(self, kind: StoneKind) -> list[float]:
        """Return the tolerance of a kind of stone at each level. Raises InputError if it cannot be meshed."""
        usual_mm = DEFAULT_TOLERANCE_MM if FORMATS[self._form.suffix].instances else UNSHARED_TOLERANCE_MM
        finest_mm = self._detail.tolerance_mm or usual_mm
        try:
            if self._detail.triangles:
                finest_mm = tolerance_for(kind.shape, self._detail.triangles)
            return level_tolerances_mm(kind.shape, finest_mm, self._detail.lods)
        except ShapeError as error:
            raise InputError(str(error)) from error

    def write(
        self,
        equipment: Equipment,
        stones: Iterable[Stone],
        clips: Iterable[Clip] = (),
        names: Mapping[int, str] | None = None,
        dishes: bool = True,
        lifted_bowls: Mapping[Color, Pose] | None = None,
    ) -> None:
        """Write the table's solids, and the stones as they lie before the clips, which play in turn.

        `names` gives the stones' names by their ids. `dishes` says whether the table had bowls and lids.
        `lifted_bowls` gives the foot's pose of any bowl that is not in its usual place.
        """
        stones = list(stones)
        if not self.bowls:
            stones = equipment.outside_dishes(stones, lifted_bowls or {})
            clips = [replace(clip, tracks=_outside_dishes(clip.tracks, equipment)) for clip in clips]
        tracks = _tracks_by_stone(clips)
        present = {stone.id for stone in stones}
        stones += [
            Stone(key, first.kind, first.pose_at(0))
            for key, (first, *_) in tracks.items()
            if key not in present
        ]
        movements = {key: _movement(own_tracks, key in present) for key, own_tracks in tracks.items()}
        written: set[Path] = set()
        for level, path in enumerate(self.paths):
            model = self._table_model(equipment, dishes and self.bowls, lifted_bowls, level)
            bodies = self._stone_bodies(stones, tracks, level)
            for key, kind, pose in stones:
                name = (names or {}).get(key, f"in-bowl-{-key}" if key < 0 else f"stone-{key + 1}")
                model.append(Placed(f"{kind.color}-{name}", bodies[key], *pose, movements.get(key)))
            written |= self._form.write(path, model, len(self.paths) == 1, written)

    def _table_model(
        self, equipment: Equipment, dishes: bool, lifted_bowls: Mapping[Color, Pose] | None, level: int
    ) -> list[Placed]:
        pieces = _furniture(equipment, dishes)
        tolerance_mm = self._detail.tolerance_mm
        if level:
            stones_mm = self._stone_tolerances_mm(equipment.black)[level]
            tolerance_mm = tolerance_beside_stones(pieces, stones_mm, tolerance_mm)
        for piece in pieces:
            require_tolerance(piece, tolerance_mm)
        board, *others = table_model(equipment, tolerance_mm, dishes, lifted_bowls)
        if self._detail.collider:
            board = board._replace(body=with_board_collider(board.body, equipment.goban))
        return [board, *others]

    def _stone_bodies(
        self, stones: Sequence[Stone], tracks: Mapping[int, list[Track]], level: int
    ) -> dict[int, Body]:
        """Return each stone's body by its id. Those of a kind share one, or a few that differ in grain."""
        bodies: dict[int, Body] = {}
        for number, kind in enumerate(dict.fromkeys(stone.kind for stone in stones), 1):
            tolerance_mm = self._stone_tolerances_mm(kind)[level]
            plain = stone_body(f"{kind.color}-stone-{number}", kind, tolerance_mm, self._detail.collider)
            places = {
                key: np.array(
                    [pose.position_mm, tracks[key][-1].frames[-1, :3] if key in tracks else pose.position_mm]
                )
                for key, own_kind, pose in stones
                if own_kind == kind
            }
            if not (self._form.textures and FORMATS[self._form.suffix].textures):
                bodies |= dict.fromkeys(places, plain)
                continue
            grains = grains_apart([*places.values()])
            variants = {
                grain: with_grain(replace(plain, name=f"{plain.name}-grain-{grain + 1}"), kind, grain)
                for grain in set(grains)
            }
            bodies |= {key: variants[grain] for key, grain in zip(places, grains, strict=True)}
        return bodies


def require_animation_path(path: Path) -> None:
    """Raise InputError unless a file of this name can hold movement."""
    if path.suffix.lower() != ".glb":
        raise InputError(f"{path} must end in .glb, the only model format here that holds movement")


def _furniture(equipment: Equipment, dishes: bool) -> list[Goban | Dish]:
    return [equipment.goban, *(equipment.dishes if dishes else ())]


def _outside_dishes(tracks: Iterable[Track], equipment: Equipment) -> tuple[Track, ...]:
    """Return the tracks for a table with no bowls or lids: a stone that would go into one leaves instead."""
    outside = []
    for track in tracks:
        first, last = (
            equipment.dish_holding(track.pose_at(t).position_mm) for t in (track.start_s, track.end_s)
        )
        if not last:
            outside.append(track)
        elif first != last:
            outside.append(replace(track, leaves=True))
    return tuple(outside)


def _surfaces(equipment: Equipment, dishes: bool) -> Iterator[Surface]:
    for placed in table_model(equipment, dishes=dishes):
        yield from (part.surface for part in placed.body.parts)
    yield from (stone_surface(equipment.kind(color).material.finish, color, of_set=True) for color in Color)


def _tracks_by_stone(clips: Iterable[Clip]) -> dict[int, list[Track]]:
    """Return each stone's tracks by its id, timed from the start of the first clip."""
    tracks = defaultdict(list)
    start_s = 0.0
    for clip in clips:
        for track in clip.tracks:
            tracks[track.stone_id].append(track.delayed(start_s))
        start_s += clip.duration_s
    return tracks


def _movement(tracks: Sequence[Track], present: bool) -> Movement:
    times_s = np.concatenate(
        [track.start_s + np.arange(len(track.frames)) * track.frame_s for track in tracks]
    )
    shown, in_sight = {0.0: present}, present
    for track in tracks:
        if not in_sight:
            shown[track.start_s] = True
        if not (in_sight := not track.leaves):
            shown[track.end_s] = False
    if present and all(shown.values()):
        shown = {}
    return Movement(times_s, np.concatenate([track.frames for track in tracks]), list(shown.items()))
