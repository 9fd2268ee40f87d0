"""A game in the window, to look through."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from imgui_bundle import imgui

from goishi.clips.clip import Impact
from goishi.core.color import Color
from goishi.errors import InputError
from goishi.game.table import Table
from goishi.graphics.camera import Camera, Size, board_view
from goishi.graphics.follower import Watched
from goishi.graphics.snapshot import Snapshot
from goishi.hand.change import Spot
from goishi.records.nodes import Markup
from goishi.records.tree import Node
from goishi.rules.go.scoring import Score
from goishi.viewer import widgets
from goishi.viewer.controls import EDIT, VIEW, Control
from goishi.viewer.games.annotations import describe_move, describe_result, name_move
from goishi.viewer.games.board_marks import BoardMarks, board_marks
from goishi.viewer.games.film import FilmMarks
from goishi.viewer.games.sections import Comment, draw_count, draw_facts, read_facts
from goishi.viewer.games.timeline_bar import draw_timeline
from goishi.viewer.latest import Latest
from goishi.viewer.mode import Mode
from goishi.viewer.shell import Shell

GAME = "Game"  # the menu

_QUICK_STEP_S = 0.2  # a step that comes so soon after the last is shown with no animation
_NOTICED_WAIT_S = 0.5  # a shorter wait for the physics is not worth a word
_LEAST_TEXT_EMS = 5.5
_FULL_BOARD_LINES = 19


class RecordMode(Mode):
    """Replays a table's turns and steps through them. The modes that play add to its public methods."""

    def __init__(self, shell: Shell, table: Table, pace_s: float, replaying: bool = False) -> None:
        super().__init__(table.equipment)
        self._shell, self._table, self._pace_s = shell, table, pace_s
        self._background = table.in_background(shell.workers, shell.say)
        self._background.fill_bowls()
        self._replaying = replaying
        self._until_next_s = 0.3
        self._watched = Watched()
        self._marking = True
        self._comment = Comment()
        self._stepped_at = -math.inf
        self._was_quick_step = False
        self._caught_up_at = time.monotonic()  # when the physics last had nothing pending
        self._facts = Latest(lambda: read_facts(self._background.line.info))
        self._marks = Latest(self._find_marks)
        self._wants_move = False  # the field for a move's number is to take the keys

    @property
    def table(self) -> Table:
        return self._table

    @property
    def dead_are_lifted(self) -> bool:
        return self._background.lifted

    @property
    def title(self) -> str:
        players = " vs ".join(filter(None, map(self._table.player, Color)))
        aside = " (variation)" * self._background.line.is_variation(self._table.turn)
        state = f"{describe_move(self._table)}. {self.describe_state()}{aside}"
        return " - ".join(filter(None, [players, state]))

    @property
    def waiting_for(self) -> str:
        background = self._background
        if self.paused and (self._replaying or background.moving):
            return "Paused: Space goes on"
        if background.provisional:
            return f"Simulating the stones' true poses: turn {background.simulated} of {self._table.turn}"
        if background.pending and time.monotonic() - self._caught_up_at > _NOTICED_WAIT_S:
            return "Simulating the move"
        return "Filling the bowls" if background.filling else self.prompt()

    @property
    def is_hectic(self) -> bool:
        """Whether steps are coming quickly, as from a held key."""
        return self._was_quick_step and time.monotonic() - self._stepped_at < _QUICK_STEP_S

    def prompt(self) -> str:
        """What the game is waiting for, when that is not the physics."""
        return ""

    def view(self, name: str, size: Size) -> Camera:
        """As in any mode, but a small board fills the picture, since the bowls beside it would dwarf it."""
        goban = self.equipment.goban
        if name == "seat" and max(goban.columns, goban.rows) < _FULL_BOARD_LINES:
            return board_view(self.equipment, size)
        return super().view(name, size)

    @property
    def watched(self) -> Watched:
        """The last stone as it will lie, among those round it as it sets out, which it may yet capture."""
        layout, spot = self._background.destination, self._background.last_spot
        if (stone := layout.board.get(spot) if spot else None) != self._watched.stone:
            self._watched = Watched(stone, [*self._background.playback.stones, *layout.stones])
        return self._watched

    def advance(self, duration_s: float) -> list[Impact]:
        self._until_next_s -= duration_s
        if not self._background.pending:
            self._caught_up_at = time.monotonic()
        is_setting_up = self._background.playback.busy and not self._table.last_change.played
        if self._replaying and not (self._background.waiting or is_setting_up):
            if self._table.turn == self._table.turns and (
                self._background.lifted or not self._background.dead
            ):
                self._replaying = False
            elif self._until_next_s <= 0 < duration_s:
                self._until_next_s = self._pace_s
                self._background.step(forwards=True)
        return self._background.advance(duration_s)

    @property
    def marks_to_film(self) -> FilmMarks:
        """How a film marks the board as the window does."""
        return FilmMarks(
            replace(self._background.line, info=Node()),  # the record's whole tree is too deep to pickle
            numbered=self._shell.settings.move_numbers,
            mark_last=self._marking,
            shown_turn=self._table.turn,
            shown_markup=self.markup(),
            shown_dead=set(self.dead_points()),
        )

    def snapshot(self) -> Snapshot:
        background = self._background
        layout, spot = background.destination, background.last_spot
        last = layout.board.get(spot) if spot and self._marking else None
        numbered = self._shell.settings.move_numbers
        marks = self._marks(
            layout, background.line, self._table.turn, self._in_flight(), numbered, self._marking, self.count
        )
        marked = last.id if last and background.playback.has_landed(last) else None
        return marks.drawn_on(Snapshot(background.playback.stones, marked=marked))

    def draw_panel(self) -> None:
        """Each row has a fixed height, and all that grows is in one box, so that no control ever moves."""
        for color in Color:
            self._draw_player(color)
        imgui.separator()
        self._draw_move()
        widgets.text(widgets.shortened(self.describe_state(), imgui.get_content_region_avail().x))
        self.draw_buttons()
        room = imgui.get_content_region_avail().y - imgui.get_frame_height_with_spacing()
        if imgui.begin_child(
            "Text", (0, max(room, widgets.em(_LEAST_TEXT_EMS))), imgui.ChildFlags_.frame_style
        ):
            self.draw_notes()
            if count := self.count:
                draw_count(count)
            self._comment.draw(self._table.node)
            draw_facts(self._facts(self._background.line))
        imgui.end_child()
        self.draw_options()

    def draw_buttons(self) -> None:
        """Lay out the controls that stand above the panel's box of text."""

    def draw_notes(self) -> None:
        """Lay out the first lines of the panel's box of text."""
        for words in self.notes():
            widgets.text(words)

    def draw_options(self) -> None:
        """Lay out the line of switches at the foot of the panel."""
        if imgui.checkbox("Move numbers", self._shell.settings.move_numbers)[0]:
            self._switch_numbers()

    def draw_timeline(self) -> None:
        draw_timeline(self._background.line, self._table.turn, self._background.simulated, self._jump)

    @property
    def count(self) -> Score | None:
        """The count whose arithmetic is to be shown."""
        return None

    def markup(self) -> list[Markup]:
        """The marks of the current turn, but for the moves' numbers."""
        return []

    def dead_points(self) -> Iterable[str]:
        """The names of the points whose stones are counted as dead."""
        return [spot.name for spot in self._background.dead]

    def _draw_player(self, color: Color) -> None:
        rank = (self._background.line.info.text(f"{color.title()[0]}R") or "")[:12]
        name = (self._table.player(color) or color.title())[:40]
        aside = self.describe_player(color)
        room = imgui.get_content_region_avail().x - imgui.calc_text_size(aside).x - widgets.em(2.2)
        widgets.row(widgets.shortened(f"{name} {rank}".strip(), room), aside, color)

    def _in_flight(self) -> set[Spot]:
        """The spots whose stones are still on their way there."""
        playback, board = self._background.playback, self._background.destination.board
        return (
            {spot for spot, stone in board.items() if not playback.has_landed(stone)}
            if playback.busy
            else set()
        )

    def _find_marks(self) -> BoardMarks:
        background, flying = self._background, self._in_flight()
        stones = {spot: stone for spot, stone in background.destination.board.items() if spot not in flying}
        numbers = background.line.numbers(self._table.turn) if self._shell.settings.move_numbers else {}
        last = background.last_spot if self._marking else None
        return board_marks(
            self.equipment.goban, stones, self.markup(), numbers, last, set(self.dead_points())
        )

    def _draw_move(self) -> None:
        """The move's number, in a field where another can be typed."""
        table, flags = self._table, imgui.InputTextFlags_
        imgui.align_text_to_frame_padding()
        widgets.text("Move")
        imgui.same_line()
        imgui.set_next_item_width(widgets.em(3.1))
        if self._wants_move:
            imgui.set_keyboard_focus_here()
            self._wants_move = False
        entered, typed = imgui.input_text(
            "##Go to a move", str(table.state.moves), flags.enter_returns_true | flags.auto_select_all
        )
        imgui.set_item_tooltip("Type a move's number, and Enter goes there")
        imgui.same_line()
        widgets.row(f"of {self._background.line.moves[-1]}", name_move(table))
        if entered:
            self._shell.attempt(partial(self._go_to_move, typed.strip()))

    def _go_to_move(self, typed: str) -> None:
        if not typed.isdecimal() or len(typed) > 9:
            raise InputError(f"{typed[:20]!r} is not the number of a move")
        self._jump(self._background.line.turn_of_move(int(typed)))

    def _ask_for_move(self) -> None:
        self._wants_move = self._shell.settings.panel = True

    def _jump_to_mark(self, forwards: bool) -> None:
        line, turn = self._background.line, self._table.turn
        places = [at for at in (*line.forks, *line.comments) if (at > turn if forwards else at < turn)]
        if not places:
            raise InputError(f"there is no {'later' if forwards else 'earlier'} fork or comment")
        self._jump(min(places) if forwards else max(places))

    def controls(self) -> list[Control]:
        running = (self._replaying or self._background.playback.busy) and not self.paused
        run = "Pause" if running else "Play"
        return [
            Control(
                EDIT,
                "Step back (undo)",
                partial(self._step, False),
                ("LEFT", "CTRL+Z", "U", "BACKSPACE"),
                "Back",
            ),
            Control(GAME, "Play or pause", lambda: self._run(not running), ("SPACE",), run),
            Control(
                EDIT, "Step on (redo)", partial(self._step, True), ("RIGHT", "CTRL+SHIFT+Z", "CTRL+Y"), "Next"
            ),
            Control(GAME, "Jump to the start", lambda: self._jump(0), ("HOME",), starts_group=True),
            Control(GAME, "Jump to the end", lambda: self._jump(self._table.turns), ("END",)),
            Control(GAME, "Go to a move by its number", self._ask_for_move, ("CTRL+G",)),
            Control(GAME, "Next fork or comment", partial(self._jump_to_mark, True), ("SHIFT+RIGHT",)),
            Control(GAME, "Previous fork or comment", partial(self._jump_to_mark, False), ("SHIFT+LEFT",)),
            Control(
                VIEW, "Move numbers", self._switch_numbers, ("N",), checked=self._shell.settings.move_numbers
            ),
            Control(VIEW, "Mark the last move", self._switch_marking, ("L",), checked=self._marking),
        ]

    def click(self) -> None:
        self._shell.say("this game is played from elsewhere")

    def _jump(self, turn: int) -> None:
        self._replaying = False
        if turn != self._table.turn:
            self._background.jump(turn)

    def describe_state(self) -> str:
        """The result, or what the game is waiting for."""
        result = self._table.result
        return describe_result(result) if result else f"{self._table.state.to_play.title()} to play"

    def describe_player(self, color: Color) -> str:
        """What is written beside a player's name."""
        captured = self._table.state.captures[color]
        if not self._background.lifted:
            return f"{captured} captured"
        dead = self._background.destination.lids[color].total - self._table.lid(color).total
        return f"{captured} captured + {dead} dead" if dead else f"{captured} captured"

    def notes(self) -> list[str]:
        """Any further lines about the state of the game."""
        return []

    def turns_in_a_step(self, forwards: bool) -> int:
        """How many turns Next or Back goes from here."""
        return 1

    def _step(self, forwards: bool) -> None:
        """Go a step on or back. Steps that come faster than the hand, as from a held key, jump."""
        background = self._background
        is_quick = background.pending or time.monotonic() - self._stepped_at < _QUICK_STEP_S
        self._replaying = self.paused = False
        if is_quick:
            background.finish()
        is_at_end = forwards and self._table.turn == self._table.turns  # only dead stones are left to move
        for _ in range(self.turns_in_a_step(forwards)):
            background.step(forwards)
        if is_quick and not is_at_end:
            background.finish()
        self._stepped_at = time.monotonic()
        self._was_quick_step = is_quick

    def _run(self, running: bool) -> None:
        self.paused = not running
        self._replaying = self._replaying or running

    def _switch_numbers(self) -> None:
        self._shell.settings.move_numbers = not self._shell.settings.move_numbers

    def _switch_marking(self) -> None:
        self._marking = not self._marking
