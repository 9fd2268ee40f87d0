"""Connects the application to a pyglet window: the clock, the keys, and the controls of every view."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import moderngl
import pyglet

from goishi.files import unused_path, written_whole
from goishi.graphics.camera import VIEWS, Camera, Size
from goishi.graphics.snapshot import Snapshot
from goishi.viewer import screens
from goishi.viewer.controls import FILE, HELP, VIEW, Control, group
from goishi.viewer.display import Display
from goishi.viewer.frame import Frame
from goishi.viewer.help import Help
from goishi.viewer.icon import icon_images
from goishi.viewer.inset import Inset
from goishi.viewer.keyboard import Keyboard
from goishi.viewer.long_work import cancel_controls
from goishi.viewer.manual import About, Manual
from goishi.viewer.mode import Mode
from goishi.viewer.quitting import ask_to_quit
from goishi.viewer.shell import Dialog, Shell
from goishi.viewer.speaker import Speaker
from goishi.viewer.table_view import TableView
from goishi.viewer.toolkit import Toolkit

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
_LONGEST_FRAME_S = 0.25
_DOZE_AFTER_S, _DOZING_TICK_S = 2.0, 0.1  # a window that has been still for so long looks for news less often


class Viewer:
    """Runs a shell in an open window. pyglet calls `tick` and the `on_` methods."""

    def __init__(
        self, window: pyglet.window.BaseWindow, context: moderngl.Context, shell: Shell, speed: float
    ) -> None:
        self._window, self._shell, self._settings, self._speed = window, shell, shell.settings, speed
        shell.is_opening = True
        self._context = context
        self._display = Display(context, context.screen)
        self._speaker = Speaker()
        self._frame = Frame(shell, self._controls)
        self._table = TableView(shell, self._frame.picture, window.scale)
        self._shown: tuple[Any, ...] | None = None
        self._insets: WeakKeyDictionary[Mode, Inset] = WeakKeyDictionary()
        self._last_snapshot = Snapshot()
        self._unprepared = list(shell.tabs)
        self._still_s = self._skipped_s = 0.0
        self._windowed_size = self._size
        self._windowed_points = self._size_in_points
        window.push_handlers(self._table)
        self._keyboard = Keyboard(self._press)
        window.push_handlers(self._keyboard)
        window.push_handlers(self)
        self._toolkit = Toolkit(window)  # after those, so that it gets each event before them
        window.push_handlers(on_key_press=self._catch_up)

    @property
    def _size(self) -> Size:
        width, height = self._window.get_framebuffer_size()
        return max(width, 1), max(height, 1)

    @property
    def _size_in_points(self) -> Size:
        width, height = (round(side / self._window.scale) for side in self._size)
        return width, height

    def close(self) -> list[str]:
        """End the sound and every mode, and return their closing messages."""
        self._speaker.close()
        messages = [*self._shell.closing_messages, *(mode.close() for mode in self._shell.modes)]
        return [message for message in messages if message]

    def tick(self, elapsed_s: float) -> None:
        """Let time pass, and draw only if that changed something."""
        self._keyboard.repeat()
        if self._toolkit.has_input or not self._shown:
            self._still_s = self._skipped_s = 0.0
        self._skipped_s += elapsed_s
        if self._still_s > _DOZE_AFTER_S and self._skipped_s < _DOZING_TICK_S:
            return
        shell, elapsed_s, self._skipped_s = self._shell, min(self._skipped_s, _LONGEST_FRAME_S), 0.0
        self._still_s += elapsed_s
        self._remember_size()
        self._window.switch_to()
        shell.collect_jobs()
        if shell.finished and not shell.jobs:
            pyglet.app.exit()
        for mode in shell.modes:
            runs = mode is shell.mode and not mode.paused
            impacts = mode.advance(elapsed_s * self._speed * runs)
            volume = self._settings.volume * (not self._settings.muted)
            self._speaker.play(impacts, mode.equipment, self._speed, volume)
        self._speaker.end_frame(elapsed_s)
        self._table.advance(elapsed_s, self._frame.picture, self._window.scale)
        widgets = self._toolkit.lay_out(self._size, elapsed_s, self._lay_out)

        if (title := f"Goishi - {shell.mode.title}") != self._window.caption:
            self._window.set_caption(title)
        self._draw(widgets, elapsed_s)
        shell.is_opening = False
        while self._unprepared:
            self._unprepared.pop().prepare()

    def _lay_out(self) -> None:
        self._frame.draw()
        self._table.advance(0.0, self._frame.picture, self._window.scale)
        box = self._frame.picture
        self._shell.mode.draw_over_picture(self._table.camera, (box.left, box.bottom), box.size)
        self._table.draw_cursor()

    def _draw(self, widgets: list[bytes], elapsed_s: float) -> None:
        mode, frame, snapshot = self._shell.mode, self._frame, self._scene()
        moving, inset = self._table.is_moving or mode.is_hectic, self._inset_camera(snapshot, elapsed_s)
        picture = mode.equipment, snapshot, self._table.camera, frame.picture, moving
        if (picture, inset, widgets) != self._shown:
            self._shown, self._still_s = (picture, inset, widgets), 0.0

            def paint() -> None:
                self._display.draw(*picture)
                if inset and frame.inset:
                    self._display.draw_inset(mode.equipment, snapshot, inset, frame.inset, moving)
                self._toolkit.draw()

            paint()
            if not self._window.visible:
                self._appear(paint)
            else:
                self._window.flip()

    def _appear(self, paint: Callable[[], None]) -> None:
        """Show the window only now that its first frame, which compiles the shaders, has been rendered."""
        self._context.finish()
        self._window.set_visible()
        paint()  # a hidden window keeps no pixels, but the renderer has kept its picture
        self._window.flip()
        self._window.set_icon(*icon_images())

    def _inset_camera(self, snapshot: Snapshot, elapsed_s: float) -> Camera | None:
        mode, box = self._shell.mode, self._frame.inset
        if not (box and (watched := mode.watched)):
            return None
        if mode not in self._insets:
            self._insets[mode] = Inset(mode.equipment)
        return self._insets[mode].camera(watched, snapshot, box.size, elapsed_s)

    def _remember_size(self) -> None:
        """Keep a size that the user chose, in the points in which every platform takes a new window's."""
        if self._size != self._windowed_size and not self._window.fullscreen:
            self._windowed_size = self._size
            self._settings.resolution = self._size_in_points

    def _scene(self) -> Snapshot:
        """What is on the table. While that stays the same so does the object, which spares the renderer."""
        snapshot = replace(self._shell.mode.snapshot(), coordinates=self._settings.coordinates)
        if snapshot != self._last_snapshot:
            self._last_snapshot = snapshot
        return self._last_snapshot

    def _controls(self) -> list[Control]:
        shell, window = self._shell, self._window
        tabs = (
            Control(VIEW, tab.name, tab.show, (f"CTRL+{number}",), checked=tab is shell.tab)
            for number, tab in enumerate(shell.tabs, 1)
        )
        return [
            *(control for tab in shell.tabs for control in tab.controls()),
            *group(*tabs),
            *group(*shell.mode.controls(), self._switch(VIEW, "Coordinates", "coordinates", "C")),
            Control(FILE, "Quick screenshot", self._screenshot, ("F12",)),
            *cancel_controls(shell),
            *group(*self._submenus()),
            *group(
                self._switch(VIEW, "Panel", "panel", "F9"),
                self._switch(VIEW, "Close-up of the last stone", "inset", "Z")._replace(
                    enabled=bool(shell.settings.panel and shell.mode.watched)
                ),
                Control(
                    VIEW, "Full screen", self._switch_full_screen, ("F", "F11"), checked=window.fullscreen
                ),
                Control(FILE, "Quit", self.on_close, ("CTRL+Q", "Q")),
                Control(HELP, "The mouse and the keys", self._help, ("H", "F1")),
                Control(HELP, "Manual", partial(self._show_dialog, Manual)),
                Control(HELP, "About Goishi", partial(self._show_dialog, About)),
            ),
        ]

    def _submenus(self) -> list[Control]:
        speed, sound, camera = f"{VIEW}/Speed", f"{VIEW}/Sound", f"{VIEW}/Camera"
        no_mouse = f"{VIEW}/With no mouse"
        table, focus = self._table, self._frame.focus
        return [
            Control(
                speed,
                "Slow motion",
                self._switch_slow_motion,
                ("S",),
                f"Speed {self._speed:g}x",
                checked=self._speed < 1,
                widest_button="Speed 0.05x",
            ),
            Control(speed, "Slower", partial(self._change_speed, -1), ("BRACKETLEFT",)),
            Control(speed, "Faster", partial(self._change_speed, 1), ("BRACKETRIGHT",)),
            *(
                Control(camera, name.title(), partial(table.look, name), checked=name == table.name)
                for name in VIEWS
            ),
            Control(camera, "Next camera", table.look_next, ("V",), "Camera", starts_group=True),
            Control(camera, "Copy the view as options", table.copy_view, ("SHIFT+V",)),
            Control(camera, "Zoom in", partial(table.zoom, 1), ("CTRL+EQUAL",)),
            Control(camera, "Zoom out", partial(table.zoom, -1), ("CTRL+MINUS",)),
            self._switch(sound, "Mute", "muted", "M"),
            Control(sound, "Quieter", partial(self._change_volume, -0.1), ("MINUS",)),
            Control(sound, "Louder", partial(self._change_volume, 0.1), ("EQUAL",)),
            Control(no_mouse, "Go to the menus", focus.enter_menus, ("F10",)),
            Control(no_mouse, "Go to the panel; F6 goes on to the bar", focus.enter_next_pane, ("TAB", "F6")),
            *table.cursor_controls(no_mouse),
        ]

    def _switch(self, menu: str, label: str, setting: str, key_: str) -> Control:
        is_on = getattr(self._settings, setting)
        return Control(
            menu, label, partial(setattr, self._settings, setting, not is_on), (key_,), checked=is_on
        )

    def _catch_up(self, *_: int | None) -> None:
        """Let the widgets take the clicks and keys that came before a key, since it acts at once.

        A slow frame's events arrive together. The key would otherwise miss the tab that was just clicked, or
        reach the dialog that it opens.
        """
        if self._toolkit.has_input and not self._toolkit.is_laying_out:
            self._window.switch_to()
            self._toolkit.lay_out(self._size, 0.0, self._lay_out)

    def _press(self, key: str) -> bool:
        """Carry out the control that has this key, and return whether one was carried out."""
        if (self._frame.focus.takes(key) or self._shell.dialog) and key != "CTRL+Q":
            return False
        self._still_s = 0.0
        self._table.advance(0.0, self._frame.picture, self._window.scale)
        if key == "ESCAPE" and self._window.fullscreen:
            self._switch_full_screen()
        control = next((each for each in self._controls() if key in each.keys and each.enabled), None)
        return control is not None and self._shell.attempt(control.act)

    def on_file_drop(self, _x: int, _y: int, paths: list[str]) -> None:
        self._shell.attempt(lambda: any(tab.open(Path(paths[0])) for tab in self._shell.tabs))

    def on_resize(self, *_: int) -> None:
        self._shown = None

    def on_expose(self) -> None:
        self._shown = None

    def on_close(self) -> bool:
        self._still_s = 0.0
        ask_to_quit(self._shell)
        return pyglet.event.EVENT_HANDLED

    def _switch_full_screen(self) -> None:
        if self._window.fullscreen:
            screens.leave_full_screen(self._window, self._windowed_points)
        else:
            self._windowed_points = self._size_in_points
            screens.enter_full_screen(self._window)
        # X11 and macOS make the window anew.
        self._window.set_icon(*icon_images())
        pyglet.clock.schedule_once(lambda _: self._toolkit.release_keys(), 0)  # after this key's own press

    def _show_dialog(self, make: Callable[[], Dialog]) -> None:
        self._shell.dialog = make()

    def _help(self) -> None:
        self._shell.dialog = Help(self._shell.mode.pointer_help, self._controls())

    def _switch_slow_motion(self) -> None:
        self._speed = 0.25 if self._speed == 1 else 1.0

    def _change_speed(self, steps: int) -> None:
        further = [speed for speed in SPEEDS[::steps] if (speed - self._speed) * steps > 0]
        self._speed = further[0] if further else self._speed

    def _change_volume(self, change: float) -> None:
        settings = self._settings
        settings.volume, settings.muted = min(max(round(settings.volume + change, 2), 0.0), 1.0), False
        self._shell.say(f"volume {settings.volume:.0%}")

    def _screenshot(self) -> None:
        path, snapshot = unused_path(Path.cwd() / "goishi.png"), replace(self._scene(), preview=None)
        with written_whole(path) as stream:
            picture = self._display.screenshot(
                self._shell.mode.equipment, snapshot, self._table.camera, self._frame.picture.size
            )
            picture.save(stream, "PNG")
        self._shell.say(f"saved {path}")
