"""The columns of time and tilt in a table, as a video tracker or a spreadsheet saves it."""

import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.errors import InputError
from goishi.files.tables import Sheet, cell_number

LEAST_ROWS = 30
_LARGEST = 1e15


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


_TIME = _words(r"t|time(?:s|stamp|code)?|zeit|temps|tiempo|tempo|^(?:sec(?:ond)?s?|s|ms)|時間|時刻|时间|시간")
_FRAME = _words(r"frames?|bild|coords")  # DeepLabCut numbers its frames under `coords`
_TILT = re.compile(
    r"tilt|angle|theta|θ|winkel|neigung|(?<![a-z])lean|inclina|[aá]ngulo|角度|傾|각도", re.IGNORECASE
)
# Headings of what is worked out from the time or the tilt.
_DERIVED = _words(
    r"uncertaint\w+|err(?:or)?s?|std|sd|sigma|σ|[δΔ]\w*|velocity|speed|rate|acceleration|(?<=/)s2?"
)
# A position swings as the tilt does, so it would be fitted, but on the wrong scale.
_NOT_A_TILT = _words(
    r"[vap]?[xyz]|[rvω]|omega|pos\w*|displacement|distance|height|pixels?|pixel[xy]|px|[mcμ]?m|inch(?:es)?"
)
_MS = _words(r"ms|msecs?|millis\w*")
_S = _words(r"s|secs?|seconds?")
_RAD = _words(r"rad|radians?")
_DEG = re.compile(r"°|deg|grad", re.IGNORECASE)
_FINER_THAN_MS = {_words(r"[μu]s|[μu]secs?|micros\w*"): 1e3, _words(r"ns|nsecs?|nanos\w*"): 1e6}
_MRAD = _words(r"mrad|millirad\w*")
_LOST = re.compile(r"|nan|na|n/a|null|none|[-\N{EM DASH}?]+|#[\w/]+[!?]?", re.IGNORECASE)
_TIME_CODE = re.compile(r"(-?)(?:(\d{1,4}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d+)?)")
_FRAME_CODE = re.compile(r"(\d\d?:\d\d:\d\d):(\d{1,3})")  # a time code that ends in the second's frame
_WITH_UNIT = re.compile(r"(.*\d) ?(°|deg|rad|ms|s)")


class Track(NamedTuple):
    """A tracker's times and tilts, in the file's order and units.

    A tilt is NaN where the tracker lost the stone.
    """

    times: NDArray[np.float64]
    tilts: NDArray[np.float64]
    time_unit: Literal["s", "ms", "frame"] | None
    tilt_unit: Literal["deg", "rad"] | None


def read_track(text: str, time_column: str | None, tilt_column: str | None, prefer_frames: bool) -> Track:
    """Return the times and the tilts in a table's text.

    Raises InputError if it has no column for either, or several that could be.
    """
    sheet = Sheet(text, _is_heading, lambda cell: _number(cell) is not None)
    if _is_parted_at_decimals(sheet):
        raise InputError("its numbers were parted at a decimal comma; save it with semicolons or tabs")
    columns = _columns(sheet.headings, sheet.sample, time_column, tilt_column, prefer_frames)
    times, tilts = np.fromiter(chain.from_iterable(_pairs(sheet, columns)), float).reshape(-1, 2).T
    if len(times) < LEAST_ROWS:
        raise InputError(f"it has fewer than {LEAST_ROWS} rows of numbers")
    # A unit may stand in the heading or after each number.
    time, tilt = (" ".join([sheet.headings[at], *sheet.sample[0][at : at + 1]]) for at in columns)
    counts_frames = _FRAME.search(time) and not _TIME.search(time)
    if _FRAME_CODE.search(time):
        seconds, frames = np.divmod(np.round(1000 * times), 1000)
        times = seconds * (frames.max() + 1) + frames
        time = ""
        counts_frames = True
    times = _ungrouped(times, bool(counts_frames))
    for unit, per_ms in _FINER_THAN_MS.items():
        if unit.search(time):
            times = times / per_ms
            time = "ms"
    if _MRAD.search(tilt):
        tilts = tilts / 1000
        tilt = "rad"
    return Track(
        times,
        tilts,
        "ms" if _MS.search(time) else "s" if _S.search(time) else "frame" if counts_frames else None,
        "rad" if _RAD.search(tilt) else "deg" if _DEG.search(tilt) else None,
    )


def _is_parted_at_decimals(sheet: Sheet) -> bool:
    """Return whether the rows have two whole numbers for each heading."""
    half = len(sheet.headings) // 2
    are_whole = all(cell.lstrip("-").isdigit() for cells in sheet.sample for cell in cells)
    return are_whole and half > 1 and all(sheet.headings[:half]) and not any(sheet.headings[half:])


def _ungrouped(times: NDArray[np.float64], counts_frames: bool) -> NDArray[np.float64]:
    """Return the times, with 1,004 read as 1004 where it follows 996, or is the number of a frame."""
    grouped = np.round(1000 * times, 6)
    if not (times % 1).any() or (grouped % 1).any():
        return times
    for last in np.flatnonzero((times[:-1] >= 900) & (times[1:] >= 1) & (times[1:] < 1.1))[:1]:
        if not (times[: last + 1] % 1).any() and (np.diff(grouped[last + 1 :]) >= 0).all():
            return np.append(times[: last + 1], grouped[last + 1 :])
    return grouped if counts_frames and times.min() >= 1 and np.ptp(times) < len(times) / 100 else times


def _number(cell: str) -> float | None:
    """Return a cell's number, with or without a unit, or a time code's seconds."""
    number = cell_number(cell)
    if number is not None:
        return number
    code = _FRAME_CODE.fullmatch(cell)
    if code:
        return _number(f"{code[1]}.{code[2]:0>3}")  # the frame is carried in the thousandths
    code = _TIME_CODE.fullmatch(cell)
    if code:
        seconds = 3600 * int(code[2] or 0) + 60 * int(code[3]) + float(code[4].replace(",", "."))
        return -seconds if code[1] else seconds
    measure = _WITH_UNIT.fullmatch(cell)
    return cell_number(measure[1]) if measure else None


def _is_heading(cell: str) -> bool:
    """Return whether a cell names a tilt or a time. A bare unit does not, since it may stand under a name."""
    is_unit = any(unit.fullmatch(cell.strip("()[]")) for unit in (_S, _MS))
    return bool(_TILT.search(cell) or _TIME.search(cell)) and not is_unit


def _columns(
    headings: list[str], sample: list[list[str]], time: str | None, tilt: str | None, prefer_frames: bool
) -> tuple[int, int]:
    numeric = sorted(
        {index for cells in sample for index, cell in enumerate(cells) if _number(cell) is not None}
    )

    def headed(pattern: re.Pattern[str]) -> list[int]:
        return [i for i in numeric if pattern.search(headings[i]) and not _DERIVED.search(headings[i])]

    tilts = headed(_TILT) if tilt is None else _asked(headings, tilt)
    tilt_headings = [name for name in headings if _TILT.search(name) and not _DERIVED.search(name)]
    if tilt_headings and not tilts:
        raise InputError(f"its column {tilt_headings[0][:30]!r} holds no numbers")
    clocks = [
        [index for index in headed(pattern) if index not in tilts]  # `θ(t)` is no time
        for pattern in ((_FRAME, _TIME) if prefer_frames else (_TIME, _FRAME))
    ]
    times = (clocks[0] or clocks[1]) if time is None else _asked(headings, time)
    if len(numeric) == 2:
        times = times or [index for index in numeric if index not in tilts][:1]
        tilts = tilts or [_unnamed_tilt(headings, index) for index in numeric if index not in times]
    if not tilts and {"x", "y"} <= set(re.findall(r"[a-z]+", " ".join(headings).lower())):
        raise InputError("it has positions and no angle; add a column of the tilt, or give `tilt_column`")
    for role, found in (("time", times), ("tilt", tilts)):
        if len(found) != 1:
            names = " and ".join(repr(headings[index][:30]) for index in found[:4])
            among = names or f"its {len(headings)} columns"
            raise InputError(f"cannot tell which of {among} is the {role}; give `{role}_column`")
    if times == tilts:
        raise InputError(f"column {times[0] + 1} cannot be both the time and the tilt")
    return times[0], tilts[0]


def _unnamed_tilt(headings: list[str], index: int) -> int:
    """Return the only column beside the times, unless its heading says that it holds something else."""
    heading = headings[index]
    is_angle = _RAD.search(heading) or _DEG.search(heading)
    if _DERIVED.search(heading) or (_NOT_A_TILT.search(heading) and not is_angle):
        raise InputError(
            f"its column {heading[:30]!r} is not headed as an angle; track the stone's tilt or, "
            "if that is the tilt, give `tilt_column`"
        )
    return index


def _asked(headings: list[str], name: str) -> list[int]:
    """Return the columns with this number or heading, or else with this heading before a unit."""
    wanted = unicodedata.normalize("NFKC", name).strip().lower()
    known = [heading.lower() for heading in headings]
    found = [index for index, heading in enumerate(known) if wanted in (heading, str(index + 1))]
    found = found or [index for index, heading in enumerate(known) if heading.startswith(f"{wanted} ")]
    if not found:
        listed = ", ".join(repr(heading[:30] or index + 1) for index, heading in enumerate(headings[:12]))
        raise InputError(f"it has no column {name!r}, only {listed}")
    return found


def _pairs(sheet: Sheet, columns: tuple[int, int]) -> Iterator[tuple[float, float]]:
    """Yield each row's time and tilt. Notes, totals and repeated headings have no time, and are skipped."""
    time: float | None
    tilt: float | None
    time_at, tilt_at = columns
    for number, cells in sheet.rows():
        try:  # most rows are plain numbers, and this reads them twice as fast
            time = float(cells[time_at].replace(",", "."))
            tilt = float(cells[tilt_at].replace(",", "."))
            if abs(time) <= _LARGEST and abs(tilt) <= _LARGEST:
                yield time, tilt
                continue
        except (ValueError, IndexError):
            pass
        time_text, tilt_text = (cells[column].strip() if column < len(cells) else "" for column in columns)
        time = _number(time_text)
        tilt = _number(tilt_text)
        if time is None and not time_text[:1].isdigit():
            continue
        if tilt is None and _LOST.fullmatch(tilt_text):
            tilt = math.nan
        if time is None or tilt is None or abs(time) > _LARGEST or abs(tilt) > _LARGEST:
            raise InputError(
                f"line {number} has {time_text[:20]!r} and {tilt_text[:20]!r} for a time and a tilt"
            )
        if not math.isnan(time):
            yield time, tilt
