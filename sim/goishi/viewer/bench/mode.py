"""The wobble bench in the window: one stone or a few, close up, and the panel that changes them."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from imgui_bundle import imgui

from goishi.clips.clip import Impact
from goishi.core.pose import Pose, compose, orientation
from goishi.equipment.stones import Stone
from goishi.game.bowls import Bowls
from goishi.graphics.camera import Camera, Offset, Size
from goishi.graphics.snapshot import Snapshot
from goishi.video.lineup import POISED_S, without_runaways
from goishi.viewer.bench import saving
from goishi.viewer.bench.bench import Bench
from goishi.viewer.bench.graph import Graph
from goishi.viewer.bench.grip import Grip, touch_mm
from goishi.viewer.bench.guides import GUIDES, Guides
from goishi.viewer.bench.panel import Actions, Panel
from goishi.viewer.bench.pens import WindowPen
from goishi.viewer.bench.throw import Throw
from goishi.viewer.controls import EDIT, FILE, Control
from goishi.viewer.mode import Mode
from goishi.viewer.shell import Shell

GREETING_DROPS = 4
_STEP_S = 0.004
_SCRUBBING_S = 0.3  # after a step, another is expected for this long
_TURN_RAD_PER_RAD_S = 0.04  # how far a held stone is seen to turn, for the spin that it is given
_MENU = "Wobble"


class WobbleMode(Mode):
    """If it `greets`, it drops a few times unless the user acts."""

    first_view = "close"
    has_board_cursor = False
    pointer_help = (
        ("Click", "drop again"),
        ("Drag a stone up or down", "tip it"),
        ("Drag a stone sideways", "spin it"),
        ("Click in the graph", "go to that moment"),
        ("Wheel or right drag in the graph", "zoom it"),
        ("Drag or double click in the graph", "slide it, or show all of it"),
        ("Ctrl and a click on a slider", "type its value"),
    )

    def __init__(self, shell: Shell, throws: Sequence[Throw], greets: bool = False) -> None:
        self.bench = Bench(shell, throws)
        super().__init__(self.bench.row.equipment)
        self._shell, self._in_bowls = shell, Bowls.filled(self.equipment).stones()
        self._is_greeting = self._greets = greets
        self._drops, self._sought_at = 1, -math.inf
        self._grip: Grip | None = None
        self._was_gripped = False
        actions = Actions(self._change, self._pin, self._remove, self._save_film, self._switch)
        self._panel = Panel(shell, self.bench, actions)
        self.graph = Graph()

    @property
    def title(self) -> str:
        return f"Drop {self._drops}: {'paused' if self.paused else self._state()}"

    @property
    def waiting_for(self) -> str:
        if self.bench.is_waiting:
            return "Simulating. The first time, that can take some seconds."
        if self.bench.lineup and self.bench.lineup.may_meet:
            return "Each stone is simulated alone, and these may pass through each other"
        return self.bench.failure

    @property
    def is_hectic(self) -> bool:
        # The stone fills the picture and rocks several times a second, so frames matter more than detail.
        return not (self.paused or self.bench.is_over) or time.monotonic() - self._sought_at < _SCRUBBING_S

    def advance(self, duration_s: float) -> list[Impact]:
        impacts = self.bench.advance(duration_s)
        if self._greets and self.bench.is_over and self._drops < GREETING_DROPS:
            self._drops += 1
            self.bench.seek(0.0)
        return impacts

    def snapshot(self) -> Snapshot:
        stones = map(self._as_held, without_runaways(self.bench.stones))
        # The heaps are out of sight at the start, and shading them would hold up the first frame.
        in_bowls = [] if self._shell.is_opening else self._in_bowls
        return Snapshot([*stones, *in_bowls], props=(self.bench.lineup or self.bench.row).coverings)

    def view(self, name: str, size: Size) -> Camera:
        bench = self.bench
        if name == "close":
            camera = bench.lineup.camera if bench.lineup else bench.row.close_camera
            return camera(bench.stones, size)
        return replace(super().view(name, size), slope_deg=bench.throw.drop.slope_deg)

    def controls(self) -> list[Control]:
        shell, bench, pause = self._shell, self.bench, "Go on" if self.paused else "Pause"
        copy = partial(saving.copy_command, shell, bench)
        return [
            Control(
                FILE, "Save the stone as a mesh...", partial(saving.save_mesh, shell, bench), ("CTRL+S",)
            ),
            Control(FILE, "Save a film...", self._save_film, ("CTRL+SHIFT+S",)),
            Control(EDIT, "Copy the command that repeats the trial", partial(copy, "drop"), ("CTRL+C",)),
            Control(EDIT, "Copy the command that shows it", partial(copy, "wobble"), ("CTRL+SHIFT+C",)),
            Control(_MENU, "Drop again", self._drop, ("ENTER", "D"), "Drop again"),
            Control(_MENU, "Toss the stone", self._toss, ("R",), "Toss"),
            Control(_MENU, pause, self._pause, ("SPACE",), pause, widest_button="Pause"),
            Control(_MENU, "Step back 4 ms", lambda: self._seek(bench.time_s - _STEP_S), ("LEFT",)),
            Control(_MENU, "Step on 4 ms", lambda: self._seek(bench.time_s + _STEP_S), ("RIGHT",)),
            Control(_MENU, "Pin this stone to compare", self._pin, ("P",), starts_group=True),
            Control(_MENU, "Choose the next stone", self._choose_next, ("N",), enabled=len(bench.throws) > 1),
            Control(_MENU, "Remove this stone", self._remove, ("DELETE",), enabled=len(bench.throws) > 1),
            *(control._replace(button=None) for control in self._graph_controls()),
            *(
                Control(
                    f"{_MENU}/Show",
                    label,
                    partial(self._switch, setting),
                    (key,),
                    checked=getattr(shell.settings, setting),
                )
                for setting, (_, label, key) in GUIDES.items()
            ),
        ]

    def draw_panel(self) -> None:
        self._panel.draw()

    def graph_height(self, room: float) -> float:
        return self.graph.height(room)

    def draw_graph(self) -> None:
        buttons = [control for control in self._graph_controls() if control.button]
        clicked = self.graph.draw(self.bench.readings, self.bench.trial_time_s, buttons)
        if isinstance(clicked, Control):
            self._shell.attempt(clicked.act)
        elif clicked is not None:
            self._seek(POISED_S + clicked)

    def draw_timeline(self) -> None:
        bench = self.bench
        imgui.set_next_item_width(-1)
        end_s = bench.lineup.clip.duration_s if bench.lineup else math.inf
        changed, share = imgui.slider_float("##Timeline", bench.time_s / end_s, 0, 1, "")
        if changed and bench.lineup:
            self._seek(share * end_s)

    def draw_over_picture(self, camera: Camera, corner: Offset, size: Size) -> None:
        bench = self.bench
        guides = Guides(WindowPen(corner, size), camera)
        shown = [guide for guide in GUIDES if getattr(self._shell.settings, guide)]
        stones = [self._as_held(stone) for stone in bench.stones]
        guides.draw(bench.lineup or bench.row, stones, bench.time_s - POISED_S, shown)
        if caption := self._caption():
            guides.caption(caption)

    def click(self) -> None:
        if touched := self._touched():
            self.bench.chosen = touched[0]
        self._drop()

    def grab(self) -> bool:
        self._greets = False
        if not (self.ray and (touched := self._touched())):
            return False
        self.bench.chosen, stone, touch = touched
        self._grip, self._was_gripped, self.bench.held = Grip(self.ray, stone, touch), True, True
        return True

    def drag(self) -> None:
        if self._grip and self.ray:
            self.bench.change(**self._grip.release(self.ray))

    def let_go(self) -> None:
        self._grip, self.bench.held = None, False
        self._drop(POISED_S)

    def _graph_controls(self) -> list[Control]:
        """The graph's actions. Those with a `button` have it over the graph."""
        shell, bench, graph = self._shell, self.bench, self.graph
        menu = f"{_MENU}/Graph"
        size = "Shrink" if graph.is_large else "Enlarge"
        table = partial(saving.save_table, shell, bench)
        picture = partial(saving.save_graph, shell, bench, graph)
        return [
            Control(menu, f"{size} the graph", graph.switch_size, ("E",), size, starts_group=True),
            Control(menu, "Zoom the graph in", partial(graph.zoom, 0.5), ("UP",)),
            Control(menu, "Zoom the graph out", partial(graph.zoom, 2.0), ("DOWN",)),
            Control(menu, "Show the whole graph", graph.show_all, ("W",), "Whole run"),
            Control(menu, "Save the graph's numbers...", table, ("CTRL+E",), "Save CSV..."),
            Control(menu, "Save a picture of the graph...", picture, ("CTRL+SHIFT+E",), "Save picture..."),
        ]

    def _state(self) -> str:
        lineup = self.bench.lineup
        if not lineup:
            return "poised"
        if not self.bench.is_over:
            return "wobbling"
        if any(lineup.ran_away):
            return "ran away"
        ends = zip(lineup.trials, lineup.fall_off, strict=True)
        return "at rest" if all(trial.settled or fell for trial, fell in ends) else "cut short, still moving"

    def _caption(self) -> str:
        release = self.bench.throw.drop.release
        if self._grip:
            return f"Spin {release.spin_rad_s:g} rad/s" if self._grip.spins else f"Tilt {release.tilt_deg:g}°"
        is_new = self._is_greeting or self._touched()
        return "Drag the stone down to tip it, or sideways to spin it" * bool(
            is_new and not self._was_gripped
        )

    def _thrown_stones(self) -> list[Stone]:
        """The stones without their neighbours."""
        stones = self.bench.stones
        return [stones[first] for first in self.bench.row.first_ids]

    def _touched(self) -> tuple[int, Stone, np.ndarray] | None:
        """The nearest stone under the pointer: its throw's index, itself, and where the pointer meets it."""
        if not (ray := self.ray):
            return None
        stones = sorted(
            enumerate(self._thrown_stones()),
            key=lambda each: math.dist(each[1].equator_centre_mm, ray.origin_mm),
        )
        touches = ((index, stone, touch_mm(ray, stone)) for index, stone in stones)
        return next(((index, stone, touch) for index, stone, touch in touches if touch is not None), None)

    def _as_held(self, stone: Stone) -> Stone:
        """The stone, turned about the vertical with the pointer if that is winding it up."""
        bench = self.bench
        if not (self._grip and self._grip.spins and stone.id == bench.row.first_ids[bench.chosen]):
            return stone
        turn = orientation(0.0, 0.0, _TURN_RAD_PER_RAD_S * bench.throw.drop.release.spin_rad_s)
        return stone._replace(pose=Pose(stone.pose.position_mm, compose(turn, stone.pose.quaternion)))

    def _change(self, **changes: Any) -> None:
        if self._shell.attempt(partial(self.bench.change, **changes)):
            self._drop()

    def _pin(self) -> None:
        self.bench.pin()
        self._drop()

    def _toss(self) -> None:
        self.bench.toss()
        self._drop()

    def _save_film(self) -> None:
        saving.save_film(self._shell, self.bench, self.graph)

    def _choose_next(self) -> None:
        self.bench.chosen = (self.bench.chosen + 1) % len(self.bench.throws)

    def _remove(self) -> None:
        self.bench.remove(self.bench.chosen)
        self._drop()

    def _switch(self, setting: str) -> None:
        setattr(self._shell.settings, setting, not getattr(self._shell.settings, setting))

    def _drop(self, from_s: float = 0.0) -> None:
        self._seek(from_s)
        self._drops, self.paused = self._drops + 1, False

    def _seek(self, time_s: float) -> None:
        self.bench.seek(time_s)
        self.paused, self._greets, self._sought_at = True, False, time.monotonic()

    def _pause(self) -> None:
        if self.bench.is_over:
            self._drop()
        else:
            self.paused, self._greets = not self.paused, False
