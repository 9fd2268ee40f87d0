"""A game as SGF on the clipboard, to and from other programs."""

from imgui_bundle import imgui

from goishi.errors import InputError
from goishi.game import sgf_poses
from goishi.game.table import Table
from goishi.records.kinds import AnyRecord
from goishi.records.reading import parse_any_record
from goishi.records.sgf import format_sgf, parse_sgf

_MOST_COPIED_BYTES = 10_000_000  # an X server takes 16 MB at once


def copy_game(table: Table) -> None:
    """Copy a game on a grid with its variations and comments, but without the stones' poses and equipment.

    Raises InputError if it is too large.
    """
    (root,) = parse_sgf(format_sgf(table.node.line()[:1]).decode(), [])
    sgf_poses.forget(root, gestures=True)
    root.set(sgf_poses.CONFIG)
    root.set(sgf_poses.VERSION)
    data = format_sgf([root])
    if len(data) > _MOST_COPIED_BYTES:
        raise InputError("this game is too large for the clipboard; save it as a file")
    imgui.set_clipboard_text(data.decode().replace("\0", " "))  # a null would end the text


def pasted_game() -> AnyRecord:
    """Return the record on the clipboard, in any format that a file may have, or raise InputError."""
    try:
        return parse_any_record(imgui.get_clipboard_text())
    except ValueError as error:
        raise InputError(f"cannot paste the clipboard's text: {error}") from error
