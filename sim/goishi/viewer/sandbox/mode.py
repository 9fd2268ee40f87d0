"""Stones with no rules, in the window."""

from collections.abc import Callable
from functools import partial

from goishi.appearance.props import hand_props
from goishi.clips.clip import Impact
from goishi.core.pose import Place
from goishi.equipment.equipment import Equipment
from goishi.errors import InputError
from goishi.game.sandbox.sandbox import Sandbox
from goishi.graphics.camera import Camera, Offset, Ray, Size
from goishi.graphics.follower import Watched
from goishi.graphics.snapshot import Snapshot
from goishi.viewer.controls import EDIT, Control, group
from goishi.viewer.mode import Mode, Unsaved
from goishi.viewer.sandbox import panel
from goishi.viewer.sandbox.bowl_controls import TILT_STEP_DEG, BowlControls
from goishi.viewer.sandbox.choices import Choices, DragTool, Tool
from goishi.viewer.sandbox.drags import BowlDrag, Drag, StoneDrag, SweepDrag
from goishi.viewer.sandbox.live import LiveSandbox
from goishi.viewer.sandbox.pointer import place_on_ray, pointed_bowl, pointed_stone
from goishi.viewer.sandbox.saving import Saving
from goishi.viewer.shell import Shell

_MENU = "Sandbox"
_KEY_FLICK_MM_S = 900.0
_STRIKER_MM_S = 1400.0  # a slower one has time to pitch as it slides, and strikes the row askew


class SandboxMode(Mode):
    """A live sandbox, whose stones the user drops, drags, flicks, sweeps and pours."""

    keeps_room_for_inset = True
    pointer_help = (
        ("Click", "drop a stone, or what the panel says; set down a bowl that is held"),
        ("Drag a stone", "slide it, or lift it and set it on another; let go on the move to flick it"),
        ("Drag on the board", "sweep with the side of the hand"),
        ("Drag a bowl", "pick it up and carry it; the wheel then tips it"),
    )

    def __init__(self, shell: Shell, equipment: Equipment, seed: int, solver: str) -> None:
        super().__init__(equipment)
        self._shell = shell
        self._live = LiveSandbox(shell, equipment, seed, solver)
        self._bowl = BowlControls(self._live)
        self._saving = Saving(shell, self._live)
        self.choices = Choices(equipment)
        self._drag: Drag | None = None
        self._is_keyed = False  # whether a key began the drag, which then follows the pointer with no button
        self._latest: int | None = None  # the stone that was handled last
        self._striker: int | None = None  # of the last Newton's cradle
        self._watched: Watched | None = Watched()

    @property
    def title(self) -> str:
        return f"Sandbox: {self._status}"

    @property
    def unsaved(self) -> Unsaved | None:
        return Unsaved("The stones in the sandbox will be lost.") if self._live.seen.stones else None

    @property
    def waiting_for(self) -> str:
        if self._live.waiting_for:
            return self._live.waiting_for
        if self.paused:
            return "Paused: Space goes on"
        if self._bowl.held:
            return f"You hold the {self._bowl.held} bowl: tip it, or set it down"
        return "Sweeping: move the pointer, and press W to lift the hand" if self._is_keyed else ""

    @property
    def watched(self) -> Watched | None:
        return self._watched

    @property
    def is_hectic(self) -> bool:
        return self._live.is_hectic and not self.paused

    def advance(self, duration_s: float) -> list[Impact]:
        self._follow_pointer()
        before = self._live.seen
        impacts = self._live.advance(duration_s)
        seen = self._live.seen
        if seen is not before:
            latest = None if self._latest is None else seen.stones.get(self._latest)
            if seen.hand or seen.lifted_bowls != before.lifted_bowls:
                # A close-up from inside a pile shows nothing, and takes as long to draw as the whole table.
                self._latest = self._watched = None
            elif self._watched or self._latest is not None:
                self._watched = Watched(latest, list(seen.stones.values()))
        return impacts

    def snapshot(self) -> Snapshot:
        seen = self._live.seen
        onto = self._drag.onto if isinstance(self._drag, StoneDrag) else None
        return Snapshot(
            seen.all_stones, marked=onto, lifted_bowls=seen.lifted_bowls, props=hand_props(seen.hand)
        )

    def draw_panel(self) -> None:
        panel.draw_choices(self.choices)
        panel.draw_bowl(self._shell, self._bowl, self.choices.color, self._bowl_actions())
        panel.draw_table(self._shell, self._status, self._table_actions() | self._saving.controls())

    def draw_timeline(self) -> None:
        panel.draw_hints(self.choices, bool(self._bowl.held), self._is_striker(self._latest))

    def draw_over_picture(self, camera: Camera, corner: Offset, size: Size) -> None:
        self._saving.note_camera(camera)

    def controls(self) -> list[Control]:
        choices = self.choices
        table = self._table_actions()
        pause = "Go on" if self.paused else "Pause"
        return [
            *self._saving.controls().values(),
            table["Undo"],
            Control(EDIT, "Remove the stone", partial(self._on_stone, Sandbox.remove), ("BACKSPACE",)),
            table["Start afresh"],
            Control(_MENU, "Pause or go on", self._pause, ("SPACE",), pause, widest_button="Go on"),
            Control(
                _MENU,
                "Lift stones by dragging",
                choices.swap_lifting,
                ("L",),
                checked=choices.drag is DragTool.LIFT,
            ),
            *group(
                Control(_MENU, "Spin the stone", partial(self._on_stone, Sandbox.spin), ("R",)),
                Control(_MENU, "Flick the stone", partial(self._on_stone, self._flick), ("K",)),
                Control(_MENU, "Lay out Newton's cradle", self._lay_row, ("N",)),
                Control(_MENU, "Start or end a sweep", self._switch_sweep, ("W",), checked=self._is_keyed),
                table["Bump"],
                Control(_MENU, "Pour a bowl", self._pour, ("P",)),
                *self._bowl_actions().values(),
            ),
            *group(
                Control(_MENU, "Other colour", choices.swap_color, ("X",)),
                Control(_MENU, "Thicker stones", partial(self._resize, 1), ("UP",)),
                Control(_MENU, "Thinner stones", partial(self._resize, -1), ("DOWN",)),
                Control(_MENU, "Next material", choices.next_material, ("T",)),
            ),
        ]

    def click(self) -> None:
        tool = self.choices.tool
        if self._is_keyed:
            self._end_drag()
        elif self._bowl.held:
            self._bowl.set_down(self._pointer_on_ground_mm())
        elif tool is Tool.POUR:
            self._pour()
        elif tool is Tool.ROW:
            self._lay_row()
        elif tool is Tool.DROP:
            self._drop()
        elif self._pointed() is not None:
            self._on_stone(Sandbox.spin if tool is Tool.SPIN else Sandbox.remove)

    def scroll(self, steps: float) -> bool:
        if self._bowl.held:
            self._bowl.tip_by(TILT_STEP_DEG * steps)
        return bool(self._bowl.held)

    def grab(self) -> bool:
        self._end_drag()
        if self.ray and self._live.sandbox and self.choices.drag is not DragTool.CAMERA:
            self._drag = self._drag_from(self.ray, self._live.sandbox)
        return bool(self._drag)

    def drag(self) -> None:
        if self._drag and self.ray:
            self._drag.move(self.ray, self.pointer_time_s)

    def let_go(self) -> None:
        self._end_drag()

    def close(self) -> None:
        self._live.close()

    @property
    def _status(self) -> str:
        if not self._live.sandbox:
            return "getting ready"
        count = len(self._live.seen.stones)
        return f"{count} stone{'s' * (count != 1)}, {self._live.state}"

    def _table_actions(self) -> dict[str, Control]:
        last = self._live.sandbox.last_action if self._live.sandbox else None
        undo = partial(self._replace_table, Sandbox.undo)
        can_undo = bool(last) or self._live.is_waiting
        return {
            "Undo": Control(EDIT, f"Undo {last or ''}".strip(), undo, ("CTRL+Z",), enabled=can_undo),
            "Bump": Control(_MENU, "Bump the table", partial(self._live.ask, Sandbox.bump), ("B",)),
            "Start afresh": Control(
                EDIT, "Start afresh", partial(self._replace_table, Sandbox.clear), ("DELETE",)
            ),
        }

    def _bowl_actions(self) -> dict[str, Control]:
        return self._bowl.controls(self.choices.color, self._pointer_on_board_mm)

    def _drag_from(self, ray: Ray, box: Sandbox) -> Drag | None:
        """Return the drag that starts along this ray, or None if it should turn the camera."""
        tool = self.choices.drag
        stone_id = None if tool is DragTool.SWEEP else self._pointed()
        if stone_id is not None:
            drag = StoneDrag(self._live, ray, self.pointer_time_s, stone_id, lifts=tool is DragTool.LIFT)
            self._latest = stone_id
            return drag
        if bowl := pointed_bowl(ray, self._live.seen):
            color, middle_mm = bowl
            if box.carried_bowl is not color:
                self._live.touch().lift_bowl(color)
            return BowlDrag(self._live, ray, middle_mm)
        is_on_board = self.pointer and self.equipment.goban.covers(*self.pointer)
        if tool is DragTool.SWEEP or (is_on_board and box.has_free_hand):
            return SweepDrag(self._live, ray)
        return None

    def _follow_pointer(self) -> None:
        if self._is_keyed:  # no event reports the pointer's movements
            self.drag()
        if self._drag and not self._shell.attempt(self._drag.follow):
            self._forget_drag()

    def _end_drag(self) -> None:
        self._follow_pointer()
        drag = self._drag
        self._forget_drag()
        if drag:
            drag.let_go(self.pointer_time_s)

    def _forget_drag(self) -> None:
        self._drag = None
        self._is_keyed = False

    def _switch_sweep(self) -> None:
        if self._drag:
            self._end_drag()
        elif not self._live.sandbox:
            raise InputError("the sandbox is not ready yet")
        elif not self.ray:
            raise InputError("point at the table first, with the mouse or with Ctrl and the arrows")
        else:
            self._drag = SweepDrag(self._live, self.ray)
            self._is_keyed = True

    def _pointer_on_board_mm(self) -> Place:
        """Return the pointer's place if that is on the board, and otherwise the board's centre."""
        place_mm = self.pointer
        return place_mm if place_mm and self.equipment.goban.covers(*place_mm) else (0.0, 0.0)

    def _pointer_on_ground_mm(self) -> Place | None:
        """Return the place on the board or on the floor that is seen at the pointer."""
        if not self.ray or (self.pointer and self.equipment.goban.covers(*self.pointer)):
            return self.pointer
        return place_on_ray(self.ray, self.equipment.floor_z_mm)

    def _pointed(self) -> int | None:
        return pointed_stone(self.ray, list(self._live.seen.stones.values())) if self.ray else None

    def _on_stone(self, act: Callable[[Sandbox, int], None]) -> None:
        """Act on the stone in the hand or at the pointer, or else on the one handled last."""
        pointed = self._drag.stone_id if isinstance(self._drag, StoneDrag) else self._pointed()
        # A new cradle lies under the pointer, but it is its striker that the user means to flick.
        means_striker = act == self._flick and self._is_striker(self._latest)
        stone_id = self._latest if pointed is None or means_striker else pointed
        if stone_id is None or stone_id not in self._live.seen.stones:
            raise InputError("point at a stone, or click to drop one")
        act(self._live.touch(), stone_id)
        self._latest = stone_id
        if isinstance(self._drag, StoneDrag):
            self._forget_drag()

    def _is_striker(self, stone_id: int | None) -> bool:
        """Return whether this is the striker of a Newton's cradle that was laid out as the last action."""
        is_new = self._live.sandbox is not None and self._live.sandbox.last_action == "row"
        return is_new and stone_id is not None and stone_id == self._striker

    def _flick(self, box: Sandbox, stone_id: int) -> None:
        """Flick a cradle's striker along its row, and any other stone away from Black's seat."""
        if self._is_striker(stone_id):
            box.flick(stone_id, _STRIKER_MM_S, 0.0)
        else:
            box.flick(stone_id, 0.0, _KEY_FLICK_MM_S)

    def _replace_table(self, act: Callable[[Sandbox], None]) -> None:
        def replace_table(box: Sandbox) -> None:
            act(box)
            self._forget_drag()
            if box.last_action == "row":
                self._latest = self._striker

        self._live.ask(replace_table)

    def _pause(self) -> None:
        self.paused = not self.paused

    def _drop(self) -> None:
        place_mm = self.pointer
        kind = self.choices.kind
        if not place_mm:
            return

        def drop(box: Sandbox) -> None:
            self._latest = box.drop(*place_mm, kind.color)

        self._live.ask(drop, needs=kind)

    def _pour(self) -> None:
        x, y = self._pointer_on_board_mm()
        kind = self.choices.kind

        def pour(box: Sandbox) -> None:
            box.pour(x, y, kind.color)
            self._latest = self._watched = None

        self._live.ask(pour, needs=kind)

    def _lay_row(self) -> None:
        x, y = self._pointer_on_board_mm()
        kind = self.choices.kind

        def lay_row(box: Sandbox) -> None:
            box.kinds[kind.color] = kind
            self._latest = self._striker = box.place_row(x, y, kind.color)[0]

        self._live.ask(lay_row)

    def _resize(self, steps: int) -> None:
        self.choices.choose_size(self.choices.size_index + steps)
        self._shell.say(f"size {self.choices.size}")
