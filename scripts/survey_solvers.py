"""Compare the default solver with the exact one at half its step, on seeded random drops.

One drop in five has neighbours. Where single trials are chaotic, the means of ensembles are compared.
Usage, from the project's root: .venv/bin/python -m scripts.survey_solvers [COUNT [FIRST_SEED]]
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.support.differential import ensembles, excesses_of_means, judge, surveyed_drop

_ENSEMBLE_SIZE = 40
_ENSEMBLES_OF_A_KIND = 10  # for each solver, with and without neighbours


def _compare_means(seed: int) -> dict[str, float]:
    drop = surveyed_drop(seed)
    excesses: dict[str, float] = excesses_of_means(drop, *ensembles(drop, _ENSEMBLE_SIZE))
    return excesses


def main(count: int = 2000, first_seed: int = 0) -> bool:
    """Print how many drops agree, and each that does not. Return whether all do."""
    seeds = range(first_seed, first_seed + count)
    drops: Counter[tuple[str, str, str]] = Counter()
    failures = {}
    chaotic = []
    with ProcessPoolExecutor() as pool:
        for seed, verdict in zip(seeds, pool.map(judge, seeds, chunksize=10), strict=True):
            company = "with neighbours" if surveyed_drop(seed).neighbours else "alone"
            kind = verdict.solver, company, verdict.outcome
            drops[kind] += 1
            if verdict.outcome == "DISAGREES":
                failures[f"seed {seed}"] = verdict.excesses
            elif verdict.outcome == "chaotic" and drops[kind] <= _ENSEMBLES_OF_A_KIND:
                chaotic.append(seed)
        means = dict(zip(chaotic, pool.map(_compare_means, chaotic), strict=True))

    for (solver, company, outcome), number in sorted(drops.items()):
        print(f"{solver:9}{company:16}{outcome:10}{number:6}")
    biased = {f"the means of seed {seed}": each for seed, each in means.items() if max(each.values()) > 1}
    print(f"the means agree in {len(means) - len(biased)} of {len(means)} ensembles of chaotic drops")
    for name, excesses in (failures | biased).items():
        print(f"{name}:", {measure: excess for measure, excess in excesses.items() if excess > 1})
    return not (failures or biased)


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
