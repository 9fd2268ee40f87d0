"""Names pyglet's keys as the controls do, and repeats one that is held."""

import time
from collections.abc import Callable

from pyglet.window import key

from goishi.viewer.controls import REPEAT_DELAY_S, REPEAT_PERIOD_S, is_repeating

# Caps Lock and Num Lock are not among these, nor is the Fn that macOS reports with every arrow.
_MODIFIERS = {
    "CTRL+": key.MOD_CTRL | key.MOD_COMMAND,
    "SHIFT+": key.MOD_SHIFT,
    "ALT+": key.MOD_ALT | key.MOD_OPTION | key.MOD_WINDOWS,
}
MODIFIER_KEYS = key.LCOMMAND, key.RCOMMAND, key.LSHIFT, key.RSHIFT, key.LCTRL, key.RCTRL, key.LALT, key.RALT
# Some keyboards need Shift to type these at all.
_SIGNS = (key.BRACKETLEFT, key.BRACKETRIGHT, key.MINUS, key.EQUAL)
_MOST_REPEATS_AT_ONCE = 4  # after a slow frame


class Keyboard:
    """Takes pyglet's key events. `press` gets each key's name, and returns whether holding it may repeat it.

    pyglet passes on the system's own repeats only as text, so they are made here.
    """

    def __init__(self, press: Callable[[str], bool]) -> None:
        self._press = press
        self._held: str | None = None
        self._next_repeat_at = 0.0
        self._last_symbol: int | None = None

    def repeat(self) -> None:
        """Press the held key again, as often as is due."""
        now = time.monotonic()
        self._next_repeat_at = max(self._next_repeat_at, now - (_MOST_REPEATS_AT_ONCE - 1) * REPEAT_PERIOD_S)
        while self._held and self._next_repeat_at <= now:
            self._next_repeat_at += REPEAT_PERIOD_S
            if not self._press(self._held):
                self._held = None

    def on_key_press(self, symbol: int | None, modifiers: int) -> bool:
        self._held = None
        self._last_symbol = symbol
        if symbol is not None:  # macOS gives None for a key that pyglet has no name for, such as §
            name = _name(symbol, modifiers)
            # macOS reports no release of a key that is pressed with Cmd.
            if self._press(name) and is_repeating(name) and not modifiers & key.MOD_COMMAND:
                self._held = name
                self._next_repeat_at = time.monotonic() + REPEAT_DELAY_S
        return True  # handled, or pyglet would close the window at Esc

    def on_key_release(self, symbol: int | None, _modifiers: int) -> None:
        """End the repeats, unless this is an earlier key, as when a finger goes from Left to Right."""
        if symbol == self._last_symbol or symbol in MODIFIER_KEYS:
            self._held = None

    def on_deactivate(self) -> None:
        self._held = None


def _name(symbol: int, modifiers: int) -> str:
    if symbol in _SIGNS:
        modifiers &= ~key.MOD_SHIFT
    held = "".join(name for name, mask in _MODIFIERS.items() if modifiers & mask)
    return held + key.symbol_string(key.ENTER if symbol == key.NUM_ENTER else symbol).lstrip("_")
