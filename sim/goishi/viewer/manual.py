"""The Help menu's manual, which is the window's page of the docs, and its note about the program."""

import re
from importlib.metadata import version
from pathlib import Path

from imgui_bundle import imgui

from goishi.files import read_text
from goishi.graphics.plot import ACCENT, FAINT
from goishi.viewer import widgets
from goishi.viewer.games.autosave import games_folder
from goishi.viewer.help import draw_rows
from goishi.viewer.settings import settings_path
from goishi.viewer.shell import Dialog

_PACKAGED_PAGE = Path(__file__).with_name("window.md")  # building a wheel copies it here
_SOURCE_PAGE = Path(__file__).parents[3] / "docs" / "window.md"
_MOST_BYTES = 1_000_000


class Manual(Dialog):
    """Shows the headings, paragraphs, tables and examples of a page of Markdown."""

    title = "Manual"
    width_em = 56

    def __init__(self) -> None:
        page = read_text(_PACKAGED_PAGE if _PACKAGED_PAGE.is_file() else _SOURCE_PAGE, _MOST_BYTES)
        page = re.sub(r"\[([^\]`]+)\]\([^)]*\)", r"\1", page)  # links become words
        page = re.sub(r"```\w*|`", "", page.replace("```sh", "$"))
        self._blocks = [block.strip().splitlines() for block in re.split(r"(?:\r?\n){2,}", page.strip())]

    def draw(self) -> bool:
        for number, lines in enumerate(self._blocks):
            if lines[0].startswith("#"):
                widgets.text(lines[0].lstrip("# "), ACCENT)
            elif lines[0].startswith("|"):
                cells = (line.strip("| ").partition(" | ") for line in lines[2:])
                draw_rows(f"Table {number}", [(how, what) for how, _, what in cells])
            elif lines[0] == "$":
                widgets.text("\n".join(lines[1:]), FAINT)
            else:
                widgets.text(re.sub(r"\n(?!- )\s*", " ", "\n".join(lines)))  # a list keeps its lines
            imgui.spacing()
        widgets.text("The other pages are in the docs folder of Goishi's source.", FAINT)
        return False


class About(Dialog):
    title = "About Goishi"

    def draw(self) -> bool:
        widgets.text(f"Goishi {version('goishi')}", ACCENT)
        widgets.text("A physically accurate simulation of Go stones.")
        widgets.text(f"Settings: {settings_path()}", FAINT)
        widgets.text(f"Autosaved games: {games_folder()}", FAINT)
        return imgui.button("Close") or widgets.entered()
