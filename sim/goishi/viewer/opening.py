"""From a record of either kind to the mode that shows it."""

from goishi.records.kinds import AnyRecord
from goishi.records.record import Record
from goishi.table.go_book import GoBook
from goishi.table.voronoi_book import VoronoiBook
from goishi.viewer.game_mode import Entry, Room
from goishi.viewer.go_mode import GoMode
from goishi.viewer.mode import Mode
from goishi.viewer.voronoi_mode import VoronoiMode


def open_game(room: Room, record: AnyRecord, entry: Entry) -> Mode:
    warnings: list[str] = []
    book = room.open_book(record, warnings.append)
    mode: Mode
    if isinstance(book, VoronoiBook):
        mode = VoronoiMode(room, book, entry)
    else:
        assert isinstance(book, GoBook) and isinstance(record, Record)
        mode = GoMode(room, book, entry, record)
    mode.say("; ".join(warnings))
    return mode
