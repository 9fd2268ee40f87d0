"""Each benchmark compares things within one run, so that its ratios mean something on any machine."""

import sys
from importlib import import_module

NAMES = (
    "wobble",
    "piles",
    "exact",
    "sandbox",
    "board",
    "game",
    "memory",
    "frames",
    "pictures",
    "meshes",
    "records",
    "sweep",
    "film",
    "bots",
    "voronoi",
    "sound",
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"no such benchmark: {', '.join(unknown)}; there are {', '.join(NAMES)}")
all_met = True
for name in sys.argv[1:] or NAMES:
    for figure in import_module(f"scripts.benchmarks.{name}").measure():
        print(figure, flush=True)
        all_met &= figure.met
sys.exit(not all_met)
