"""The stones that are still in a game's bowls. Only what shows a bowl needs them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from goishi.clips.clip import Clip, Track
from goishi.core.color import Color
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone, StoneKind
from goishi.game.bowl_transfers import simulate_transfer
from goishi.hand.layout import Layout
from goishi.physics.heaps import is_stored, settled_heap

_NONE_PLAYED = Layout()


class _BowlVisit(NamedTuple):
    """A moment at which a stone enters or leaves one of the hand's clips, just above its bowl."""

    time_s: float
    track_index: int
    outward: bool  # whether it comes out of the bowl, and so enters the clip


@dataclass(frozen=True)
class Bowls:
    """Each colour's heap before the first move, with its top stone last. By default both are empty."""

    equipment: Equipment
    heaps: Mapping[Color, tuple[Stone, ...]] = field(default_factory=lambda: dict.fromkeys(Color, ()))

    @classmethod
    def filled(cls, equipment: Equipment) -> Self:
        """Return bowls that hold the board's whole set. Unless the heaps `are_stored`, that takes seconds."""
        return cls(equipment, {color: settled_heap(*_set_of(equipment, color)) for color in Color})

    @staticmethod
    def are_stored(equipment: Equipment) -> bool:
        """Return whether both heaps have been settled before, so that `filled` answers at once."""
        return all(is_stored(*_set_of(equipment, color)) for color in Color)

    def heap(self, color: Color, layout: Layout) -> tuple[Stone, ...]:
        """Return what is left in one bowl when the other stones lie as in a layout."""
        return self.heaps[color][: max(self._count_left(color, layout), 0)]

    def stones(self, layout: Layout = _NONE_PLAYED) -> list[Stone]:
        """Return what is left in both bowls when the other stones lie as in a layout."""
        return [stone for color in Color for stone in self.heap(color, layout)]

    def extend(self, clip: Clip, before: Layout, solver: str) -> Clip:
        """Return one of the hand's clips, with its stones taken from the heaps and put back on them.

        `before` is the layout at the clip's start, and `solver` simulates the transfers. The hand has left
        time for them, so its own tracks keep their timing, and only start later as a whole.
        A stone that is played beyond the set has no place in a heap, and comes and goes above the bowl.
        """
        left = {color: self._count_left(color, before) for color in Color}
        tracks = list(clip.tracks)
        for time_s, index, outward in sorted(self._visits(clip, before)):
            track = clip.tracks[index]
            color = track.kind.color
            top = left[color] - 1 if outward else left[color]  # the stone's index in its heap
            left[color] += -1 if outward else 1
            if not 0 <= top < len(self.heaps[color]):
                continue
            # In the heap the stone has the heap's id. It takes the hand's as soon as it moves.
            *rest, in_heap = self.heaps[color][: top + 1]
            stone = in_heap._replace(id=track.stone_id)
            transfer = simulate_transfer(self.equipment, solver, stone, rest, track.pose_at(time_s), outward)
            if outward:
                transfer = transfer.delayed(time_s - transfer.end_s)
                tracks += [Track.lying(in_heap, transfer.start_s, leaves=True), transfer]
            else:
                transfer = transfer.delayed(time_s)
                tracks[index] = replace(track, leaves=False)
                tracks += [transfer, Track.lying(in_heap, transfer.end_s)]
        if len(tracks) == len(clip.tracks):
            return clip
        tracks.sort(key=lambda track: track.start_s)
        end_s = max(clip.duration_s, *(track.end_s for track in tracks))
        lead_in = Clip(duration_s=max(-tracks[0].start_s, 0.0))
        return lead_in.followed_by(Clip(end_s, tuple(tracks), clip.impacts))

    def _count_left(self, color: Color, layout: Layout) -> int:
        """Return how many stones a bowl has, which is negative once more than the set have been played."""
        on_board = sum(stone.kind.color is color for stone in layout.board.values())
        return len(self.heaps[color]) - on_board - layout.lids[color.opponent].total

    def _visits(self, clip: Clip, before: Layout) -> list[_BowlVisit]:
        """Return every moment at which a stone enters or leaves a clip above its bowl."""
        present = {stone.id for stone in before.stones}
        visits = []
        for index, track in enumerate(clip.tracks):
            bowl = self.equipment.bowls[track.kind.color]
            if track.stone_id not in present and bowl.holds(track.pose_at(track.start_s).position_mm):
                visits.append(_BowlVisit(track.start_s, index, outward=True))
            present.add(track.stone_id)
            if track.leaves:
                present.remove(track.stone_id)
                if bowl.holds(track.pose_at(track.end_s).position_mm):
                    visits.append(_BowlVisit(track.end_s, index, outward=False))
        return visits


def _set_of(equipment: Equipment, color: Color) -> tuple[Dish, StoneKind, int]:
    """Return a colour's bowl, its kind of stone, and how many stones its set has."""
    return equipment.bowls[color], equipment.kind(color), equipment.set_count(color)
