"""Brings a tree from any program to the one form that the rest of Goishi reads, and that it writes."""

import math
import re

from goishi.errors import InputError
from goishi.go.handicap import handicap_points
from goishi.go.notation import parse_board
from goishi.go.rulesets import find_ruleset
from goishi.go.steps import Setup
from goishi.go.terms import MAX_KOMI
from goishi.model.color import Color
from goishi.model.goban import Goban
from goishi.records.nodes import COLORS, SETUP, write_step
from goishi.records.tree import Node

_GAME_INFO = ("SZ", "KM", "HA", "RU", "PB", "PW", "RE")
_SETUP_NAMES = (*SETUP, "PL")


def repair(root: Node, warnings: list[str]) -> None:
    line = root.line()
    for name in _GAME_INFO:
        holder = next((node for node in line if name in node.properties), root)
        if holder is not root:
            root.properties[name] = holder.properties.pop(name)
    if (game := root.text("GM")) not in (None, "1"):
        raise InputError(f"it records another game than Go (GM[{game[:10]}])")
    goban = parse_board(root.text("SZ") or "19")
    root.set("SZ", goban.columns if goban.columns == goban.rows else f"{goban.columns}:{goban.rows}")
    _repair_nodes(root, goban, warnings)
    _repair_komi(root, warnings)
    _repair_handicap(root, goban, warnings)
    if rules := root.text("RU"):
        try:
            find_ruleset(rules)
        except InputError:
            warnings.append(f"its rules, {rules[:30]!r}, are not known, so the Japanese rules apply")


def _repair_nodes(root: Node, goban: Goban, warnings: list[str]) -> None:
    """Give each move a node of its own, and each point its plain spelling."""
    tt_passes = max(goban.columns, goban.rows) <= 19
    waiting = [(root, 0)]
    while waiting:
        node, number = waiting.pop()
        properties = node.properties
        moves = [(name, value) for name in properties if name in COLORS for value in properties[name]]
        sets_up = not properties.keys().isdisjoint(_SETUP_NAMES)
        for name in SETUP.keys() & properties.keys() if sets_up else ():
            properties[name] = [_plain(value) for value in properties[name]]
        apart = len(moves) > 1 or sets_up or node is root
        if len(moves) > 1:
            warnings.append(
                f"moves {number + 1} to {number + len(moves)} share a node, and were taken in order"
            )
        for name, value in moves:
            number += 1
            if (plain := _plain(value)) != value and plain:
                warnings.append(f"move {number} is written as {value.decode()[:20]!r}, and was mended")
            if apart:
                properties.pop(name, None)
                node = node.insert_child()
            node.properties[name] = [b"" if plain == b"tt" and tt_passes else plain]
        waiting += [(child, number) for child in node.children]


def _plain(value: bytes) -> bytes:
    """Mail programs wrap lines even here. Capitals would be lines 27 to 52, which no board here has."""
    return b"".join(value.split()).lower()


def _repair_komi(root: Node, warnings: list[str]) -> None:
    text = root.text("KM")
    try:
        komi = float((text or "").replace(",", "."))
    except ValueError:
        komi = math.nan
    if abs(komi) >= 100 and any(b"foxwq" in program for program in root.properties.get("AP", [])):
        # Fox writes hundredths, of a stone under Chinese rules (3.75 stones are 7.5 points).
        komi = komi / 100 * (2 if komi % 50 else 1)
        warnings.append(f"Fox's komi {text} was read as {komi:g}")
    usable = abs(komi) <= MAX_KOMI
    if text and not usable:
        warnings.append(f"the komi {text[:20]!r} is not a usable number, and was left out")
    root.set("KM", f"{komi:g}" if usable else None)


def _repair_handicap(root: Node, goban: Goban, warnings: list[str]) -> None:
    """Some servers leave the handicap's stones out of the record."""
    text = root.text("HA")
    if not (text and re.fullmatch(r"[0-9]{1,3}", text) and int(text) < goban.columns * goban.rows):
        if text:
            warnings.append(f"the handicap {text[:20]!r} is not a usable number, and was left out")
        root.set("HA")
        return
    opening = next((node for node in root.line() if node.properties.keys() & {"B", "W", "AB"}), root)
    if int(text) >= 2 and "W" in opening.properties and "AB" not in opening.properties:
        warnings.append(f"it gives a handicap of {text} but no stones, so they were put on the star points")
        place_handicap(root, goban, int(text))


def place_handicap(root: Node, goban: Goban, stones: int) -> None:
    root.set("HA", stones)
    placed = write_step(Node(), Setup(dict.fromkeys(handicap_points(goban, stones), Color.BLACK)), goban)
    root.properties |= placed.properties
