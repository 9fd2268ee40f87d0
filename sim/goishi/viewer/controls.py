"""An action of the window, declared once for its menu item, its keys, its button and its line of help."""

import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

# The menus that every view has. A view's own comes before View.
FILE, EDIT, VIEW, HELP = "File", "Edit", "View", "Help"

_MENU_ORDER = {FILE: 0, EDIT: 1, VIEW: 3, HELP: 4}

REPEAT_DELAY_S = 0.4  # before a key or a button that is held starts to repeat
REPEAT_PERIOD_S = 0.08
_REPEATING_KEYS = ("LEFT", "RIGHT", "UP", "DOWN", "MINUS", "EQUAL")

_KEY_NAMES = {
    "BRACKETLEFT": "[",
    "BRACKETRIGHT": "]",
    "MINUS": "-",
    "EQUAL": "=",
    "PAGEUP": "Page Up",
    "PAGEDOWN": "Page Down",
    "CTRL": "Cmd" if sys.platform == "darwin" else "Ctrl",
}


class Control(NamedTuple):
    """One action. A GoishiError that it raises is shown to the user."""

    menu: str  # `File/Recent games` is a submenu
    label: str
    act: Callable[[], object]
    keys: tuple[str, ...] = ()  # pyglet's names, perhaps after `CTRL+` (which is also Cmd) and then `SHIFT+`
    button: str | None = None  # its label in the bar under the picture, if it is there too
    checked: bool = False
    enabled: bool = True
    starts_group: bool = False  # a line parts it from the item above
    widest_button: str = ""  # if the button's label changes, its longest, so that its neighbours stay still

    @property
    def repeats(self) -> bool:
        """Whether the button repeats while it is held, which it does if one of the keys does."""
        return any(map(is_repeating, self.keys))


def is_repeating(key: str) -> bool:
    """Whether one of a control's keys repeats while it is held: the arrows, - and =, with any modifiers."""
    return key.rpartition("+")[2] in _REPEATING_KEYS


def in_menu_order(controls: Iterable[Control]) -> list[Control]:
    """Return the controls menu by menu, from the left of the menu bar."""
    return sorted(controls, key=lambda control: _MENU_ORDER.get(control.menu.partition("/")[0], 2))


def group(*controls: Control) -> list[Control]:
    """These controls, parted by a line from whatever stands above them in each of their menus."""
    firsts = {control.menu.partition("/")[0]: control for control in reversed(controls)}.values()
    return [
        control._replace(starts_group=True) if any(control is first for first in firsts) else control
        for control in controls
    ]


def key_name(key: str) -> str:
    """One of a control's keys as users read it, such as `Ctrl+Z`."""
    return "+".join(_KEY_NAMES.get(part, part.title()) for part in key.split("+"))
