"""The list of what the mouse and the keys do."""

from imgui_bundle import imgui

from goishi.graphics.plot import ACCENT, FAINT
from goishi.viewer import widgets
from goishi.viewer.controls import Control, in_menu_order, key_name
from goishi.viewer.shell import Dialog
from goishi.viewer.widgets import em

Rows = list[tuple[str, str]]  # what to do, and what that does

_CAMERA_HELP = (("Drag", "orbit"), ("Right drag, Shift drag", "pan"), ("Wheel", "zoom"))
_IN_WIDGETS = (
    ("Tab, Shift+Tab, arrows", "Next or previous control"),
    ("Space, Enter", "Press it, or open its list"),
    ("Left, Right; Enter", "Move a slider; type its value"),
    ("Esc", "Give the keys back to the table"),
)
_COLUMN_EMS = 24
_MOST_COLUMNS = 3
_KEYS_SHOWN = 2  # of one control


class Help(Dialog):
    """The keys under the names of their menus, in as many columns as fit."""

    title = "The mouse and the keys"
    width_em = _MOST_COLUMNS * _COLUMN_EMS + 6

    def __init__(self, pointer_help: tuple[tuple[str, str], ...], controls: list[Control]) -> None:
        mouse = [(how, what[:1].upper() + what[1:]) for how, what in (*pointer_help, *_CAMERA_HELP)]
        self._groups: dict[str, Rows] = {"Mouse": mouse}
        for control in in_menu_order(controls):
            if control.keys:
                keys = ", ".join(map(key_name, control.keys[:_KEYS_SHOWN]))
                rows = self._groups.setdefault(control.menu.rpartition("/")[2], [])
                rows.append((keys, control.label.rstrip(".")))
        self._groups["In the panel or a dialog"] = list(_IN_WIDGETS)

    def draw(self) -> bool:
        count = max(int(imgui.get_content_region_avail().x / em(_COLUMN_EMS)), 1)
        if imgui.begin_table("Columns", count, imgui.TableFlags_.sizing_stretch_same):
            for column in self._columns(count):
                imgui.table_next_column()
                for name in column:
                    widgets.text(name, ACCENT)
                    draw_rows(name, self._groups[name])
            imgui.end_table()
        return imgui.is_key_pressed(imgui.Key.h, repeat=False) and not imgui.is_window_appearing()

    def _columns(self, count: int) -> list[list[str]]:
        """Return the groups' names in order, parted into columns of about the same height."""
        heights = {name: len(rows) + 1 for name, rows in self._groups.items()}
        columns: list[list[str]] = [[] for _ in range(count)]
        above = 0
        for name, height in heights.items():
            columns[int((above + height / 2) * count / sum(heights.values()))].append(name)
            above += height
        return columns


def draw_rows(name: str, rows: Rows) -> None:
    """Lay out a table of what to do, and what that does. Its name is not shown."""
    if imgui.begin_table(name, 2, imgui.TableFlags_.row_bg):
        # Wrapped text has no width of its own for a column to take.
        imgui.table_setup_column("How", imgui.TableColumnFlags_.width_stretch, 2)
        imgui.table_setup_column("What", imgui.TableColumnFlags_.width_stretch, 3)
        for how, what in rows:
            imgui.table_next_column()
            widgets.text(how)
            imgui.table_next_column()
            widgets.text(what, FAINT)
        imgui.end_table()
