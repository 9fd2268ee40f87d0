"""Which living stones are in seki, after article 8 of the Japanese rules of 1989.

Empty points that the living stones of one side surround are eye points, and the others are dame. Living
stones that possess dame are in seki, and their eye points are not territory.

The article supposes that every dame that can be filled has been, and players stop sooner. A group that can
make two eyes, or connect to one that can, can afford to have all its dame filled. So the dame that stay are
those between two opposing groups of which neither can, and whether a group can is read out move by move.

Every set of points here is an integer, with a bit for each point of a `Bitboard`.
"""

from collections.abc import Collection, Mapping
from itertools import product

from goishi.core.color import Color
from goishi.equipment.goban import Goban, Point
from goishi.rules.go.bitboard import Bitboard, each_point

# More room than this, in one eye or in all of a group's, is taken to hold two eyes without reading.
_LARGEST_EYE = 7
_LARGEST_EYE_SPACE = 11


def seki_points(goban: Goban, stones: Mapping[Point, Color], dead: Collection[Point]) -> set[Point]:
    """Return the stones that live in seki and the eye points that they surround, given the dead stones."""
    board = Bitboard(goban)
    black, white = board.sides(stones)
    gone = board.of(dead)
    blacks = _Side(board, black & ~gone, white & ~gone, white & gone)
    whites = _Side(board, white & ~gone, black & ~gone, black & gone)
    seki = 0
    # Reading is slow, so it is kept for the cramped groups that face each other.
    for cramped_black, cramped_white in _opposed(blacks, blacks.cramped_groups, whites.cramped_groups):
        weak_blacks = blacks.without_two_eyes(cramped_black)
        weak_whites = whites.without_two_eyes(cramped_white) if weak_blacks else []
        for ours, theirs in _opposed(blacks, weak_blacks, weak_whites):
            # The rules hold the stone in an unfilled ko to be dead, which leaves dame to both sides.
            ko = blacks.has_atari(ours) or whites.has_atari(theirs)
            for side, group in (blacks, ours), (whites, theirs):
                if ko or board.beside(group & side.stones) & side.dame:
                    seki |= group
    return board.points(seki & ~blacks.dame)


def _opposed(side: "_Side", ours: list[int], theirs: list[int]) -> list[tuple[int, int]]:
    """Return the pairs of a side's groups and its opponent's whose stones touch or share a dame."""
    return [(group, other) for group, other in product(ours, theirs) if side.facing(group) & other]


class _Side:
    """One colour's groups, as they will be once the dame are filled.

    The opponent is supposed to fill every dame but the links, which are those that would join this side's
    stones. The two sides take turns at a link between two groups. A link within a group is the group's own.
    """

    def __init__(self, board: Bitboard, stones: int, opposing: int, prisoners: int) -> None:
        self._board = board
        self.stones = stones
        self._opposing = opposing
        self._prisoners = prisoners
        self._empty = empty = board.everywhere & ~(stones | opposing)
        self.dame = board.flood(board.beside(stones), empty) & board.flood(board.beside(opposing), empty)
        contested = empty & board.beside(opposing)
        # The room includes open space that the opponent does not yet touch, where eyes could still be made.
        self._room = board.flood(board.beside(stones), empty & ~contested)
        self._held = stones | self._room
        self._walls = stones  # with just enough links to join all that can be joined
        self._links = 0
        for point in each_point(contested & board.beside(stones)):
            if self._joins(point, self._walls):
                self._walls |= point
                self._links |= point
            elif self._joins(point, stones):
                self._links |= point
        self._eye_verdicts: dict[int, bool] = {}
        self._life_verdicts: dict[tuple[int, int, bool], bool] = {}
        # The groups that are not plainly alive, with their eye points and the links among them.
        self.cramped_groups = self._weak_groups(self._held, reads=False)

    def without_two_eyes(self, cramped_group: int) -> list[int]:
        """Return the parts of a cramped group that can neither make two eyes nor connect to safety."""
        return self._weak_groups(cramped_group, reads=True)

    def facing(self, group: int) -> int:
        """Return the opposing stones that touch the group's, or share a dame with them."""
        stones = group & self.stones
        return self._opposing & self._board.beside(stones | self._board.beside(stones) & self.dame)

    def has_atari(self, group: int) -> bool:
        """Return whether one of the group's chains has a single liberty."""
        chains = self._board.regions(group & self.stones)
        return any((self._board.beside(chain) & self._empty).bit_count() == 1 for chain in chains)

    def _weak_groups(self, area: int, reads: bool) -> list[int]:
        """Return the groups in an area that are not shown to live, joined by the links among them."""
        board = self._board
        groups = board.regions(self._held & area)
        weak = sum(group for group in groups if not self._lives(group, self._links, reads))
        links_among_them = self._links & ~board.beside(self._held & ~weak)
        return list(board.regions(weak | links_among_them, touching=weak))

    def _lives(self, group: int, open_links: int, reads: bool) -> bool:
        """Return whether the group, moving first, makes two eyes, alone or with those that it connects to.

        Unless it `reads` out the fights for eyes, only ample room counts as two eyes.
        """
        key = group, open_links, reads
        if key not in self._life_verdicts:
            links = each_point(self._links_out_of(group) & open_links)
            self._life_verdicts[key] = (
                self._is_roomy(group)
                or any(self._lives_by_link(group, link, open_links ^ link, reads) for link in links)
                or (reads and self._has_two_eyes(group))
            )
        return self._life_verdicts[key]

    def _lives_by_link(self, group: int, link: int, open_links: int, reads: bool) -> bool:
        """Return whether the group lives once it has played on a link, whichever other link is then cut."""
        joined = self._board.flood(link, self._held | group | link)
        # A link that has a twin, or that cannot be cut, may be played later, so the group keeps the move.
        twins = self._links_out_of(group) & open_links & self._board.beside(joined ^ group ^ link)
        if twins or not self._can_be_cut(link):
            return self._lives(joined, open_links ^ next(each_point(twins), 0), reads)
        cuts = [cut for cut in each_point(self._links_out_of(joined) & open_links) if self._can_be_cut(cut)]
        return all(self._lives(joined, open_links ^ cut, reads) for cut in cuts or [0])

    def _links_out_of(self, group: int) -> int:
        """Return the links that would join the group to another."""
        return self._links & ~group & self._board.beside(group) & self._board.beside(self._held & ~group)

    def _can_be_cut(self, link: int) -> bool:
        """Return whether the opponent can play on a link without putting its own stones in atari."""
        return self._liberties_after(link, self._opposing) > 1

    def _has_two_eyes(self, group: int) -> bool:
        """Return whether the group alone, moving first, makes two eyes against any answer, without a ko."""
        for other, lives in self._eye_verdicts.items():
            smaller, larger = (other, group) if lives else (group, other)
            if not smaller & ~larger:
                return lives  # joining more stones to a group never costs it an eye
        board = self._board
        own_links = self._walls & self._links & ~board.beside(self._held & ~group)
        area = board.flood(group, group | own_links)
        room = area & self._room
        walls = self._connected(area & ~room, room & ~self._prisoners)
        attackers = board.everywhere & ~area | room & self._prisoners
        self._eye_verdicts[group] = _EyeReading(board, area, area & ~walls).lives(walls, attackers)
        return self._eye_verdicts[group]

    def _is_roomy(self, group: int) -> bool:
        """Return whether the group has so much room that it is taken to live without reading."""
        room = group & self._room
        return room.bit_count() > _LARGEST_EYE_SPACE or any(
            (eye & ~self._prisoners).bit_count() > _LARGEST_EYE for eye in self._board.regions(room)
        )

    def _connected(self, walls: int, empty: int) -> int:
        """Return the walls, after each atari that comes of filling the dame is answered by connecting."""
        board = self._board
        for chain in board.regions(walls):
            liberty = board.beside(chain) & empty
            if liberty.bit_count() == 1 and board.beside(liberty) & walls & ~chain:
                return self._connected(walls | liberty, empty ^ liberty)
        return walls

    def _joins(self, point: int, walls: int) -> bool:
        """Return whether a stone on a dame would join walls to each other or to more room, not in atari."""
        board = self._board
        joined = board.flood(point, walls | point)
        chains = list(board.regions(walls, board.beside(point)))
        new_room = board.beside(point) & self._room & ~board.beside(joined ^ point)
        return len(chains) + bool(new_room) > 1 and self._liberties_after(point, walls) > 1

    def _liberties_after(self, point: int, stones: int) -> int:
        """Return the number of liberties of the chain that a stone on a point would make with these."""
        chain = self._board.flood(point, stones | point)
        return (self._board.beside(chain) & self._empty & ~chain).bit_count()


class _EyeReading:
    """The fight for one group's eyes. The attacker's stones outside the group cannot be captured."""

    def __init__(self, board: Bitboard, group: int, room: int) -> None:
        self._board = board
        self._group = group
        # The vital points of an eye are those with the most neighbours in it.
        self._moves = sorted(each_point(room), key=lambda point: -(board.beside(point) & room).bit_count())
        self._known: dict[tuple[int, int], bool] = {}

    def lives(self, own: int, other: int) -> bool:
        """Return whether the group makes two eyes, with the defender to move."""
        if (own, other) not in self._known:
            self._known[own, other] = False  # to come back here is a ko
            self._known[own, other] = self._is_safe(own, other) or any(
                self._holds(*after)
                for point in self._moves
                if not point & (own | other) and (after := self._play(point, own, other))
            )
        return self._known[own, other]

    def _holds(self, own: int, other: int) -> bool:
        """Return whether the group makes two eyes, with the attacker to move or pass."""
        if self._is_safe(own, other):
            return True
        answers = (self._play(point, other, own) for point in self._moves if not point & (own | other))
        return all(self.lives(*after[::-1]) for after in answers if after) and self.lives(own, other)

    def _play(self, point: int, own: int, other: int) -> tuple[int, int] | None:
        """Return both sides' stones after a move by the owner of `own`, or None if it is suicide."""
        board = self._board
        outside = ~self._group
        own |= point
        breathing = board.beside(self._group & ~(own | other)) | outside
        other = board.flood(breathing, other)
        breathing = board.beside(self._group & ~(own | other)) | outside
        return (own, other) if board.flood(breathing, own) & point else None

    def _is_safe(self, own: int, other: int) -> bool:
        """Return whether some chains have two eyes each, which only such chains surround: Benson's test."""
        board = self._board
        eyes = [eye for eye in board.regions(self._group & ~own) if not board.beside(eye) & ~self._group]
        chains = list(board.regions(own))

        def is_vital(eye: int, chain: int) -> bool:
            return bool(board.beside(chain) & eye) and not eye & ~other & ~board.beside(chain)

        while len(eyes) > 1:
            weak = sum(chain for chain in chains if sum(is_vital(eye, chain) for eye in eyes) < 2)
            sound = [eye for eye in eyes if not board.beside(eye) & weak]
            if sound == eyes:
                return True
            eyes = sound
        return False
