"""Play professional records with physical stones, and print the worst figures of their final boards.

Usage, from the project's root: .venv/bin/python -m scripts.survey_records [COUNT]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from goishi import Table
from tests.support.games import PROFESSIONAL_RECORDS, Rest, measure_rest


def final_rest(path: Path) -> Rest:
    table = Table.from_record(path)
    table.jump(table.turns)
    return measure_rest(table)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 50
    with ProcessPoolExecutor() as pool:
        rests = list(
            pool.map(final_rest, PROFESSIONAL_RECORDS[:: len(PROFESSIONAL_RECORDS) // count][:count])
        )
    for name, values in zip(Rest._fields, zip(*rests, strict=True), strict=True):
        print(f"{name:20} {min(values):8.4f} to {max(values):8.4f}")
