"""Articles with racing and repeated decisions, while the worker, the API and Temporal get `kill -9` at random."""

import argparse
import asyncio
import sys

from benchmarks.chaos.storm import run_storm

parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos", description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--articles", type=int, default=200)
parser.add_argument("--kills", type=int, default=50)
parser.add_argument("--break-gate", action="store_true", help="Take a no for a yes, to show that the checker notices.")
options = parser.parse_args()

summary, violations = asyncio.run(run_storm(options.seed, options.articles, options.kills, options.break_gate))
print(summary, *violations[:20], f"{len(violations)} violations.", sep="\n")
sys.exit(bool(violations))
