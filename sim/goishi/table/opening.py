"""From a record of either kind to its book."""

from collections.abc import Callable

from goishi.errors import InputError
from goishi.records.kinds import AnyRecord
from goishi.records.record import Record
from goishi.table import stored
from goishi.table.book import Book
from goishi.table.go_book import GoBook
from goishi.table.setting import Setting
from goishi.table.style import Gesture
from goishi.table.voronoi_book import VoronoiBook

Warn = Callable[[str], object]


def open_book(
    record: AnyRecord, setting: Setting, gesture: Gesture | None = None, warn: Warn = lambda _: None
) -> Book:
    """With its cursor at the start. A gesture replaces the record's own."""
    if isinstance(record, Record):
        return GoBook(record, setting, gesture, warn)
    return VoronoiBook(record, setting, gesture)


def stored_setting(record: AnyRecord, warn: Warn) -> Setting:
    """The setting that a game was saved with, if it has one that can be used, and otherwise the usual one."""
    try:
        if isinstance(record, Record):
            saved = stored.read_setting(record.root, record.goban)
        else:
            saved = Setting.from_fields(record.table, record.goban) if record.table else None
    except InputError as error:
        warn(f"{error}, so the stones are simulated again")
        saved = None
    return saved or Setting.usual(record.goban)
