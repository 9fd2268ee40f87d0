"""The camera on the table, and what the mouse does in its picture."""

import math
import time
from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

from imgui_bundle import imgui
from pyglet.window import key, mouse

from goishi.graphics.camera import VIEWS, Camera
from goishi.graphics.rig import Rig
from goishi.video.cameras import camera_options
from goishi.viewer.board_cursor import BoardCursor
from goishi.viewer.controls import Control
from goishi.viewer.focus import is_covered
from goishi.viewer.frame import Box
from goishi.viewer.mode import Mode
from goishi.viewer.shell import Shell
from goishi.viewer.shown_view import ShownView

_CLICK_SLOP_PX = 5
_ORBIT_DEG_PER_PX = 0.3
# The camera counts as moving for this long after it last did, so that a drag stays at one quality.
_STILL_AFTER_S = 0.2
_ARROWS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, 1), "DOWN": (0, -1)}

Pixel = tuple[float, float]


class TableView:
    """Takes pyglet's mouse events. A click or a drag goes to the mode, or else moves the camera."""

    def __init__(self, shell: Shell, box: Box, density: float) -> None:
        self._shell, self._mode, self.box, self._density = shell, shell.mode, box, density
        self.name: str | None = shell.mode.first_view  # None once the user has moved the camera
        self._rig = Rig(shell.mode.view(shell.mode.first_view, box.size))
        self._moved_at = time.monotonic()  # a coarse first picture comes sooner: its shaders compile faster
        self._left_at: WeakKeyDictionary[Mode, tuple[str | None, Camera]] = WeakKeyDictionary()
        self._pixel: Pixel | None = None
        self._pressed_at: Pixel | None = None
        self._drag: Callable[[float, float], None] | None = None
        self._cursor = BoardCursor(shell.mode.equipment.goban)

    @property
    def camera(self) -> Camera:
        return self._rig.camera

    @property
    def is_moving(self) -> bool:
        return time.monotonic() - self._moved_at < _STILL_AFTER_S

    def advance(self, elapsed_s: float, box: Box, density: float) -> None:
        """Follow the mode that is now shown and the picture's box, and let the camera glide."""
        before, resized, self.box, self._density = self.camera, box != self.box, box, density
        if changed := self._shell.mode is not self._mode:
            self._turn_to(self._shell.mode)
        # A camera that followed a held stone would drag it along.
        if self.name and self._drag != self._handle:
            self._rig.goal = self._mode.view(self.name, box.size)
        if changed or resized:
            self._rig.cut(self._rig.goal)
        self._rig.advance(elapsed_s)
        if self.camera != before:
            self._moved_at = time.monotonic()
        self._shell.view = ShownView(self.name, self.camera, box.size)
        self.aim()

    def look(self, name: str) -> None:
        """Glide to one of VIEWS."""
        self.name = name

    def look_next(self) -> None:
        self.name = VIEWS[(VIEWS.index(self.name) + 1) % len(VIEWS)] if self.name else self._mode.first_view

    def zoom(self, notches: float) -> None:
        """Move nearer, by so many notches of the mouse's wheel."""
        self._move_camera(self.camera.zoomed(0.88**notches))

    def copy_view(self) -> None:
        """Put on the clipboard the options with which `render`, `wobble` or `pour` repeats this view."""
        options = camera_options(self.camera, self.box.size)
        imgui.set_clipboard_text(options)
        self._shell.say(f"copied: {options}")

    def cursor_controls(self, menu: str) -> list[Control]:
        """The controls that do with the keys what the mouse does on the board."""
        if not self._mode.has_board_cursor:
            return []
        moves = [
            Control(
                menu,
                f"Move the pointer {arrow.lower()}",
                partial(self._cursor.move, *step),
                (f"CTRL+{arrow}",),
            )
            for arrow, step in _ARROWS.items()
        ]
        return [*moves, Control(menu, "Click at the pointer", self._click_at_cursor, ("CTRL+ENTER",))]

    def draw_cursor(self) -> None:
        if self._cursor.is_shown:
            self._cursor.draw(self.camera, self.box)

    def aim(self) -> None:
        """Tell the mode where the pointer is."""
        pixel = self._pixel
        if self._cursor.is_shown:
            x, y = self.camera.project((*self._cursor.place_mm, 0.0), self.box.size)
            self._mode.ray = self.camera.ray((x, y), self.box.size)
        elif pixel and (self._drag == self._handle or (not self._drag and self._takes(pixel))):
            self._mode.ray = self.camera.ray(
                (pixel[0] - self.box.left, pixel[1] - self.box.bottom), self.box.size
            )
        else:
            self._mode.ray = None

    def on_mouse_motion(self, x: float, y: float, *_: float) -> None:
        self._pixel = x, y
        self._cursor.is_shown = False

    def on_mouse_leave(self, *_: float) -> None:
        self._pixel = self._pixel if self._drag else None

    def on_mouse_press(self, x: float, y: float, *_: int) -> None:
        self.on_mouse_motion(x, y)
        self._mode.pointer_time_s = self._shell.event_time_s()
        self._pressed_at = (x, y) if self._takes((x, y)) else None

    def on_mouse_drag(self, x: float, y: float, _dx: float, _dy: float, buttons: int, modifiers: int) -> None:
        if not (self._pressed_at and self._pixel):
            return
        if not self._drag:
            if math.dist((x, y), self._pressed_at) < _CLICK_SLOP_PX * self._density:
                return
            self.aim()
            self._drag = self._orbit
            if buttons != mouse.LEFT or modifiers & key.MOD_SHIFT:
                self._drag = self._pan
            else:
                self._shell.attempt(self._offer_drag)
        # On a Retina screen pyglet's own dx and dy are in points, and its x and y in pixels.
        (from_x, from_y), self._pixel = self._pixel, (x, y)
        self._drag(x - from_x, y - from_y)

    def on_mouse_release(self, _x: float, _y: float, button: int, _: int) -> None:
        drag, pressed, self._drag, self._pressed_at = self._drag, self._pressed_at, None, None
        if drag == self._handle:
            self._mode.pointer_time_s = self._shell.event_time_s()
            self._shell.attempt(self._mode.let_go)
        elif pressed and not drag and button == mouse.LEFT:
            self.aim()
            self._shell.attempt(self._mode.click)

    def on_mouse_scroll(self, x: float, y: float, _across: float, up: float) -> None:
        if self._takes((x, y)) and not self._mode.scroll(up):
            self.zoom(up)

    def _click_at_cursor(self) -> None:
        if self._cursor.is_shown:
            self.aim()
            self._mode.click()
        self._cursor.is_shown = True

    def _takes(self, pixel: Pixel) -> bool:
        return self.box.holds(*pixel) and not (is_covered() or self._shell.dialog)

    def _turn_to(self, mode: Mode) -> None:
        if self._drag == self._handle and self._mode in self._shell.modes:
            self._mode.pointer_time_s = math.inf  # nothing is thrown
            self._shell.attempt(self._mode.let_go)
        self._mode.ray, self._drag, self._pressed_at = None, None, None
        self._left_at[self._mode], self._mode = (self.name, self.camera), mode
        self._cursor = BoardCursor(mode.equipment.goban)
        self.name, self._rig.goal = self._left_at.get(mode, (mode.first_view, self.camera))

    def _offer_drag(self) -> None:
        if self._mode.grab():
            self._drag = self._handle

    def _handle(self, _dx: float, _dy: float) -> None:
        self.aim()
        self._mode.pointer_time_s = self._shell.event_time_s()
        self._shell.attempt(self._mode.drag)

    def _orbit(self, dx: float, dy: float) -> None:
        turn = -_ORBIT_DEG_PER_PX / self._density
        self._move_camera(self.camera.orbited(turn * dx, turn * dy))

    def _pan(self, dx: float, dy: float) -> None:
        self._move_camera(self.camera.panned(dx, dy, self.box.size))

    def _move_camera(self, camera: Camera) -> None:
        self.name, self._moved_at = None, time.monotonic()
        self._rig.cut(camera)
