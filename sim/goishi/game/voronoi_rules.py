"""Adapts the rules of Voronoi Go to the hand, which knows only spots in millimetres and changes to them."""

from dataclasses import replace

from goishi.appearance.marks import TerritoryOverlay
from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.equipment.equipment import Equipment
from goishi.hand.change import Change, Spot
from goishi.rules.voronoi.config import VoronoiConfig, VoronoiMove
from goishi.rules.voronoi.game import PlayedStone, VoronoiGame

# Stones that touch by the rules lie this far apart, since rims that really touch ride over each other.
_GAP_MM = 0.06


def voronoi_equipment(equipment: Equipment) -> Equipment:
    """Return the equipment for Voronoi Go: Black's stones as wide as White's, on a square, unlined board."""
    width_mm = equipment.white.shape.width_mm
    black = equipment.black
    narrowed = replace(black, shape=replace(black.shape, width_mm=width_mm))
    return Equipment(equipment.goban.unlined(width_mm + _GAP_MM), narrowed, equipment.white)


class VoronoiRules:
    """Voronoi Go, as the `Rules` that a timeline needs.

    The rules measure in stone radii from the board's corner, and the hand in millimetres from its centre. A
    spot's name is the number of its move.
    """

    def __init__(self, game_config: VoronoiConfig, equipment: Equipment) -> None:
        self.game = VoronoiGame(game_config)
        self._radius_mm = equipment.goban.spacing_mm[0] / 2
        self._middle = game_config.side / 2  # of the board, in radii from its corner

    def to_mm(self, place: Place) -> Place:
        """Return a place of the rules in the hand's millimetres."""
        return (place[0] - self._middle) * self._radius_mm, (place[1] - self._middle) * self._radius_mm

    def from_mm(self, place_mm: Place) -> Place:
        """Return a place of the hand's in the rules' stone radii."""
        return place_mm[0] / self._radius_mm + self._middle, place_mm[1] / self._radius_mm + self._middle

    def replay(self, move: VoronoiMove | None) -> Change:
        """Apply a move, or None for a pass, and return the change that it makes to the position.

        Raises IllegalMoveError, and changes nothing, if the move is illegal.
        """
        color = self.game.to_play
        captured = tuple(map(self._spot, self.game.play(move.spot if move else None)))
        if not move:
            return Change()
        spot = self._spot(PlayedStone(self.game.moves, color, move.spot))
        return Change(placed=((spot, color),), captured=captured, dropped_at_mm=self.to_mm(move.aim))

    def undo(self) -> None:
        self.game.undo()

    def captures(self) -> dict[Color, int]:
        return dict(self.game.captures)

    def position(self) -> dict[Spot, Color]:
        return {self._spot(stone): stone.color for stone in self.game.stones}

    def overlay(self, connections: bool) -> TerritoryOverlay:
        """Return the territories to draw, with the lines between connected stones if asked."""
        to_mm = self.to_mm
        territories = tuple((color, tuple(map(to_mm, outline))) for color, outline in self.game.territories())
        stones_mm = tuple(to_mm(stone.spot) for stone in self.game.stones)
        lines = self.game.connections() if connections else ()
        lines_mm = tuple((color, to_mm(start), to_mm(end)) for color, start, end in lines)
        return TerritoryOverlay(territories, stones_mm, self._radius_mm, lines_mm)

    def _spot(self, stone: PlayedStone) -> Spot:
        return Spot(str(stone.move), *self.to_mm(stone.spot))
