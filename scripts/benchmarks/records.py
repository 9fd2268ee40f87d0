"""Reading records: beside sgfmill, and at ten times the size."""

import subprocess
import sys
import tracemalloc
from collections.abc import Iterator
from functools import partial

from goishi.records.reading import parse_record
from scripts.benchmarks.figures import Figure, scaled, timed
from tests.support.games import PROFESSIONAL_RECORDS

_SGFMILL = """
import sys
from pathlib import Path
from sgfmill import sgf, sgf_moves
for name in sys.argv[1:]:
    try:
        board, plays = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(Path(name).read_bytes()))
        for colour, move in plays:
            if move:
                board.play(*move, colour)
    except ValueError:
        pass
"""


def _commented_game(variations: int) -> str:
    """300 moves, each with a paragraph and so many variations of 12 moves."""
    side = (
        "("
        + "".join(f";{'BW'[n % 2]}[{'abcdefghijkl'[n]}s]C[A remark on this move.]LB[aa:A]" for n in range(12))
        + ")"
    )
    letters, comment = "abcdefghijklmnopqrs", "A long comment, with [brackets\\] in it. " * 10
    moves = "".join(f"(;{'BW'[n % 2]}[{letters[n % 19]}{letters[n // 19]}]C[{comment}]" for n in range(300))
    return f"(;SZ[19]{moves}{(')' + side * variations) * 300})"


def _peak_bytes(text: str) -> int:
    tracemalloc.start()
    parse_record(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure(scale: float = 1.0) -> Iterator[Figure]:
    records, tries = PROFESSIONAL_RECORDS[: scaled(len(PROFESSIONAL_RECORDS), scale)], scaled(2, scale)
    ours, theirs = (
        min(
            timed(
                partial(
                    subprocess.run,
                    [sys.executable, *start, *records],
                    capture_output=True,
                    check=True,
                )
            )[0]
            for _ in range(tries)
        )
        for start in (("-m", "goishi", "show"), ("-c", _SGFMILL))
    )
    yield Figure(f"`goishi show` on {len(records)} records: seconds", ours)
    yield Figure(
        "`goishi show`: time over sgfmill's to parse and replay the records", ours / theirs, at_most=2
    )

    large, huge = _commented_game(scaled(3, scale, 0)), _commented_game(scaled(36, scale))
    growth = len(huge) / len(large)
    seconds = [min(timed(partial(parse_record, text))[0] for _ in range(tries)) for text in (large, huge)]
    yield Figure(f"a commented game of {len(huge) / 1e6:.1f} MB: seconds to read", seconds[1])
    yield Figure(
        f"a commented game: time per byte, over that of one 1/{growth:.0f} as long",
        seconds[1] / seconds[0] / growth,
        at_most=1.6,
    )
    yield Figure(
        f"a commented game: memory per byte, over that of one 1/{growth:.0f} as long",
        _peak_bytes(huge) / _peak_bytes(large) / growth,
        at_most=1.6,
    )
