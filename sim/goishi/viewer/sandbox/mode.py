"""Stones with no rules, in the window."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import goishi
from goishi.clips.clip import Impact
from goishi.core.pose import Place
from goishi.equipment.equipment import Equipment
from goishi.errors import InputError
from goishi.game.sandbox.sandbox import MAX_FLICK_MM_S, Sandbox
from goishi.graphics.camera import Camera, Size
from goishi.graphics.follower import Watched
from goishi.graphics.snapshot import Snapshot
from goishi.viewer.controls import EDIT, FILE, Control, group
from goishi.viewer.file_choice import MODEL_SUFFIXES
from goishi.viewer.long_work import save_in_job
from goishi.viewer.mode import Mode, Unsaved
from goishi.viewer.sandbox import panel
from goishi.viewer.sandbox.choices import Choices, Tool
from goishi.viewer.sandbox.live import LiveSandbox
from goishi.viewer.sandbox.pointer import Stroke, limited, pointed_stone
from goishi.viewer.shell import Shell

_MENU = "Sandbox"
_HECTIC_STONES = 30
_KEY_FLICK_MM_S = 900.0
_LEAST_FLICK_MM_S = 100.0  # a slower stone would slide only a millimetre, and is set down instead
_REACH_MM = 1000.0


@dataclass
class _Drag:
    stone_id: int
    lifts: bool
    z_mm: float  # of the plane in which the pointer is followed
    stroke: Stroke
    onto: int | None = None  # the stone under the pointer, while this one is lifted
    moved: bool = True  # since the sandbox was last told


class SandboxMode(Mode):
    """A live sandbox, whose stones the mouse drops, drags and flicks."""

    pointer_help = (
        ("Click", "drop a stone, or what the panel says"),
        ("Drag a stone", "slide it, or lift it and set it on another; let go on the move to flick it"),
    )

    def __init__(self, shell: Shell, equipment: Equipment, seed: int, solver: str) -> None:
        super().__init__(equipment)
        self._shell, self._live = shell, LiveSandbox(shell, equipment, seed, solver)
        self.choices = Choices(equipment)
        self._drag: _Drag | None = None
        self._latest: int | None = None  # the stone that was handled last
        self._watched: Watched | None = Watched()
        self._view_name = self.first_view

    @property
    def title(self) -> str:
        return f"Sandbox: {self._status}"

    @property
    def unsaved(self) -> Unsaved | None:
        return Unsaved("The stones in the sandbox will be lost.") if self._live.seen.stones else None

    @property
    def watched(self) -> Watched | None:
        return self._watched

    @property
    def is_hectic(self) -> bool:
        if self.paused or not (sandbox := self._live.sandbox):
            return False
        return bool(self._live.seen.lifted_bowls) or sandbox.moving_count > _HECTIC_STONES

    def advance(self, duration_s: float) -> list[Impact]:
        self._follow_pointer()
        before, impacts = self._live.seen, self._live.advance(duration_s)
        if (seen := self._live.seen) is not before and (self._watched or self._latest is not None):
            latest = None if self._latest is None else seen.stones.get(self._latest)
            self._watched = Watched(latest, list(seen.stones.values()))
        return impacts

    def snapshot(self) -> Snapshot:
        seen, onto = self._live.seen, self._drag.onto if self._drag else None
        return Snapshot(seen.all_stones, marked=onto, lifted_bowls=seen.lifted_bowls)

    def view(self, name: str, size: Size) -> Camera:
        self._view_name = name
        return super().view(name, size)

    def draw_panel(self) -> None:
        panel.draw_choices(self.choices)
        panel.draw_actions(self._shell, self._status, [self._table_actions(), self._file_actions()])

    def controls(self) -> list[Control]:
        choices, table = self.choices, self._table_actions()
        flick = partial(self._on_stone, lambda box, stone_id: box.flick(stone_id, 0, _KEY_FLICK_MM_S))
        return [
            *self._file_actions().values(),
            table["Undo"],
            Control(EDIT, "Remove the stone", partial(self._on_stone, Sandbox.remove), ("BACKSPACE",)),
            table["Clear"],
            Control(_MENU, "Pause or go on", self._pause, ("SPACE",), "Go on" if self.paused else "Pause"),
            Control(_MENU, "Lift stones by dragging", choices.swap_lifting, ("L",), checked=choices.lifts),
            *group(
                Control(_MENU, "Spin the stone", partial(self._on_stone, Sandbox.spin), ("R",)),
                Control(_MENU, "Flick the stone", flick, ("K",)),
                table["Bump"],
                Control(_MENU, "Pour a bowl", self._pour, ("P",)),
            ),
            *group(
                Control(_MENU, "Other colour", choices.swap_color, ("X",)),
                Control(_MENU, "Thicker stones", partial(self._resize, 1), ("UP",)),
                Control(_MENU, "Thinner stones", partial(self._resize, -1), ("DOWN",)),
                Control(_MENU, "Next material", choices.next_material, ("T",)),
            ),
        ]

    def click(self) -> None:
        tool, kind = self.choices.tool, self.choices.kind
        if tool is Tool.POUR:
            self._pour()
        elif tool is Tool.DROP and (place_mm := self.pointer):

            def drop(box: Sandbox) -> None:
                self._latest = box.drop(*place_mm, kind.color)

            self._live.ask(drop, needs=kind)
        elif self._pointed() is not None:
            self._on_stone(Sandbox.spin if tool is Tool.SPIN else Sandbox.remove)

    def grab(self) -> bool:
        if (stone_id := self._pointed()) is None:
            return False
        x, y, z = self._live.seen.stones[stone_id].pose.position_mm
        if not (place_mm := self._pointer_at(z_mm := max(z, 0.0))):
            return False
        if self.choices.lifts:
            self._live.touch().lift(stone_id)
        else:
            self._live.touch().drag(stone_id, *limited((x, y), _REACH_MM))
        self._drag = _Drag(stone_id, self.choices.lifts, z_mm, Stroke(self.pointer_time_s, place_mm))
        self._latest = stone_id
        return True

    def drag(self) -> None:
        if self._drag and (place_mm := self._pointer_at(self._drag.z_mm)):
            self._drag.stroke.add(self.pointer_time_s, place_mm)
            self._drag.moved = True

    def let_go(self) -> None:
        self._follow_pointer()
        drag, self._drag = self._drag, None
        if not drag:
            return
        velocity_mm_s = limited(drag.stroke.velocity_mm_s(self.pointer_time_s), MAX_FLICK_MM_S)
        box = self._live.touch()
        if drag.onto in self._live.seen.stones:
            box.set_on(drag.stone_id, drag.onto)
        elif math.hypot(*velocity_mm_s) > _LEAST_FLICK_MM_S:
            box.flick(drag.stone_id, *velocity_mm_s)
        else:
            box.set_down(drag.stone_id)

    def close(self) -> None:
        self._live.close()

    @property
    def _status(self) -> str:
        if not self._live.sandbox:
            return "getting ready; the first start takes a while"
        count = len(self._live.seen.stones)
        return f"{count} stone{'s' * (count != 1)}, {self._live.state}"

    def _table_actions(self) -> dict[str, Control]:
        last = self._live.sandbox.last_action if self._live.sandbox else None
        undo, clear = (partial(self._replace_table, act) for act in (Sandbox.undo, Sandbox.clear))
        can_undo = bool(last) or self._live.is_waiting
        return {
            "Undo": Control(EDIT, f"Undo {last or ''}".strip(), undo, ("CTRL+Z",), enabled=can_undo),
            "Bump": Control(_MENU, "Bump the table", partial(self._live.ask, Sandbox.bump), ("B",)),
            "Clear": Control(EDIT, "Start afresh", clear, ("DELETE",)),
        }

    def _file_actions(self) -> dict[str, Control]:
        ready = bool(self._live.sandbox)
        return {
            "Picture...": Control(FILE, "Save a picture...", self._save_picture, ("CTRL+S",), enabled=ready),
            "Model...": Control(FILE, "Save a model...", self._save_model, enabled=ready),
        }

    def _follow_pointer(self) -> None:
        """Send the hand after the pointer, once for all the movements of a frame."""
        if not ((drag := self._drag) and drag.moved):
            return
        drag.moved, goal_mm, stones = False, drag.stroke.place_mm, self._live.seen.stones
        if drag.lifts and self.ray:
            others = [stone for stone in stones.values() if stone.id != drag.stone_id]
            drag.onto = pointed_stone(self.ray, others)
            on_ground_mm = self._pointer_at(0.0) or goal_mm
            goal_mm = on_ground_mm if drag.onto is None else stones[drag.onto].pose.position_mm[:2]
        self._live.touch().drag(drag.stone_id, *goal_mm)

    def _pointer_at(self, z_mm: float) -> Place | None:
        place_mm = self.ray.place_at(z_mm) if self.ray else None
        return limited(place_mm, _REACH_MM) if place_mm else None

    def _pointed(self) -> int | None:
        return pointed_stone(self.ray, list(self._live.seen.stones.values())) if self.ray else None

    def _on_stone(self, act: Callable[[Sandbox, int], None]) -> None:
        """Act on the stone in the hand or at the pointer, or else on the one handled last."""
        pointed = self._drag.stone_id if self._drag else self._pointed()
        stone_id = self._latest if pointed is None else pointed
        if stone_id is None or stone_id not in self._live.seen.stones:
            raise InputError("point at a stone, or click to drop one")
        act(self._live.touch(), stone_id)
        self._latest, self._drag = stone_id, None

    def _replace_table(self, act: Callable[[Sandbox], None]) -> None:
        def replace_table(box: Sandbox) -> None:
            act(box)
            self._drag = None

        self._live.ask(replace_table)

    def _pause(self) -> None:
        self.paused = not self.paused

    def _pour(self) -> None:
        place_mm, kind = self.pointer, self.choices.kind
        x, y = place_mm if place_mm and self.equipment.goban.covers(*place_mm) else (0.0, 0.0)

        def pour(box: Sandbox) -> None:
            box.pour(x, y, kind.color)
            # A close-up from inside the pile shows nothing, and takes as long to draw as the whole table.
            self._latest = self._watched = None

        self._live.ask(pour, needs=kind)

    def _resize(self, steps: int) -> None:
        self.choices.choose_size(self.choices.size_index + steps)
        self._shell.say(f"size {self.choices.size}")

    def _save_picture(self) -> None:
        write = partial(goishi.render, self._live.seen, resolution=(1920, 1080), camera=self._view_name)
        write = partial(write, coordinates=self._shell.settings.coordinates)
        save_in_job(self._shell, "Save a picture", (".png",), "sandbox", write)

    def _save_model(self) -> None:
        write = partial(goishi.export, self._live.seen)
        save_in_job(self._shell, "Save a model", MODEL_SUFFIXES, "sandbox", write)
