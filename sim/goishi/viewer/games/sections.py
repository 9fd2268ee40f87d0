"""The parts of a game's panel that only tell: the count, a comment and the game's information."""

import re
from functools import lru_cache

from imgui_bundle import imgui

from goishi.core.color import Color
from goishi.graphics.plot import ACCENT, FAINT, INK
from goishi.records.tree import Node
from goishi.rules.go.notation import points_text
from goishi.rules.go.scoring import Score
from goishi.viewer import widgets
from goishi.viewer.fonts import fonts
from goishi.viewer.theme import Colour
from goishi.viewer.widgets import em

_FACTS = {
    "GN": "Game",
    "EV": "Event",
    "RO": "Round",
    "DT": "Date",
    "PC": "Place",
    "BT": "Black's team",
    "WT": "White's team",
    "RU": "Rules",
    "KM": "Komi",
    "HA": "Handicap",
    "TM": "Time",
    "OT": "Overtime",
    "RE": "Result",
    "ON": "Opening",
    "AN": "Comments by",
    "US": "Entered by",
    "SO": "Source",
    "CP": "Copyright",
}
_LONGEST_FACT = 300
_PAGE = 10_000  # letters of a comment
_UNSPACED = "\u3000-\u9fff\uff00-\uffef"  # Chinese and Japanese, whose lines may break at almost any letter
_OPENING, _CLOSING = "「『\uff08", "、。」』ー\uff01\uff09\uff0c\uff0e\uff1a\uff1b\uff1f"
# What stays on one line: one of their letters, or a word of another script, with the signs round it.
_UNBROKEN = re.compile(f"[{_OPENING}]*(?:[{_UNSPACED} ]|[^{_UNSPACED} ]+)[{_CLOSING} ]*")


def draw_count(score: Score) -> None:
    """A table of each side's points, term by term, and their totals."""
    if not imgui.begin_table("Count", 3):
        return
    imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch)
    for color in Color:
        imgui.table_setup_column(color.title(), imgui.TableColumnFlags_.width_fixed, em(2.9))
    _count_row("", [color.title() for color in Color], FAINT)
    for name, term in score.terms.items():
        _count_row(name, [points_text(term[color]) if color in term else "" for color in Color], INK)
    _count_row("Total", [points_text(score.points[color]) for color in Color], ACCENT)
    imgui.end_table()


def _count_row(name: str, figures: list[str], colour: Colour) -> None:
    imgui.table_next_column()
    widgets.text(name, colour)
    for figure in figures:
        imgui.table_next_column()
        spare = imgui.get_content_region_avail().x - imgui.calc_text_size(figure).x
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare - 1, 0))
        widgets.text(figure, colour)


def read_facts(info: Node) -> list[tuple[str, str]]:
    """A game's information in words, each fact with its name."""
    facts = {name: text[:_LONGEST_FACT] for key, name in _FACTS.items() if (text := info.text(key))}
    if (time := facts.get("Time", "")).isdecimal():  # SGF's is in seconds
        parts = zip((int(time) // 3600, int(time) // 60 % 60, int(time) % 60), ("h", "min", "s"), strict=True)
        facts["Time"] = " ".join(f"{count} {unit}" for count, unit in parts if count)
    if facts.get("Handicap") == "0":
        del facts["Handicap"]
    facts["About"] = info.paragraphs("GC")
    return [(name, text) for name, text in facts.items() if text]


def draw_facts(facts: list[tuple[str, str]]) -> None:
    if facts and imgui.begin_table("Facts", 2):
        imgui.table_setup_column("", imgui.TableColumnFlags_.width_fixed)
        imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch)
        for name, text in facts:
            imgui.table_next_column()
            imgui.text_disabled(name)
            imgui.table_next_column()
            widgets.text(text, FAINT)
        imgui.end_table()


class Comment:
    """A node's name and comment, in a child window that scrolls."""

    def __init__(self) -> None:
        self._node: Node | None = None
        self._text = ""
        self._length = 0  # how much of the text is laid out, which grows as the reader nears its end

    def draw(self, node: Node) -> None:
        if turned := node is not self._node:
            self._node, self._length = node, _PAGE
            self._text = "\n".join(filter(None, [node.text("N"), node.paragraphs("C")]))
        for start in range(0, min(self._length, len(self._text)), _PAGE):
            page, width = self._text[start : start + _PAGE], imgui.get_content_region_avail().x
            widgets.text(_broken(page, width, em(), fonts.edition))
        if turned:
            imgui.set_scroll_y(0)
        elif self._length < len(self._text) and imgui.get_scroll_y() >= imgui.get_scroll_max_y() > 0:
            self._length += _PAGE


@lru_cache(maxsize=64)
def _broken(text: str, width: float, _font_px: float, _fonts_edition: int) -> str:
    """A text with its Chinese and Japanese paragraphs broken into lines, which ImGui does only at stops."""
    lines = []
    for paragraph in text.split("\n"):
        line, used = "", 0.0
        for piece in _UNBROKEN.findall(paragraph) if re.search(f"[{_UNSPACED}]", paragraph) else [paragraph]:
            if (used := used + (wide := imgui.calc_text_size(piece).x)) > width and line:
                lines.append(line)
                line, used = "", wide
            line += piece
        lines.append(line)
    return "\n".join(lines)
