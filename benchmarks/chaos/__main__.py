"""Articles with racing and repeated decisions, while the worker, the API and Temporal get `kill -9` at random."""

import argparse
import asyncio
import logging
import sys
from contextlib import nullcontext

from benchmarks.chaos.storm import run_storm
from tests.support.postgres import running_postgres
from tests.support.wordpress import running_wordpress

parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos", description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--articles", type=int, default=200)
parser.add_argument("--kills", type=int, default=50)
parser.add_argument("--break-gate", action="store_true", help="Take a no for a yes, to show that the checker notices.")
parser.add_argument("--postgres", action="store_true", help="On PostgreSQL, with two workers and two APIs.")
parser.add_argument("--troubled", action="store_true", help="The provider limits its rate, and fails.")
parser.add_argument("--wordpress", action="store_true", help="Deliver to it, through a proxy that drops answers.")
parser.add_argument("--pauses", type=int, default=0, help="Times that a part gets SIGSTOP, for up to 15 s.")
parser.add_argument("--upgrade-from", metavar="COMMIT", help="That release runs the first half.")
options = parser.parse_args()
if options.pauses > max(options.kills, 1):
    parser.error("there may be no more pauses than kills")
logging.basicConfig(format="%(asctime)s %(message)s")
logging.getLogger("benchmarks").setLevel(logging.INFO)

with (
    running_postgres() if options.postgres else nullcontext() as postgres,
    running_wordpress() if options.wordpress else nullcontext() as wordpress,
):
    more = {
        "troubled": options.troubled,
        "pauses": options.pauses,
        "release": options.upgrade_from,
        "wordpress": wordpress,
    }
    storm = run_storm(options.seed, options.articles, options.kills, options.break_gate, postgres, **more)
    summary, violations = asyncio.run(storm)
print(summary, *violations, f"{len(violations)} violations.", sep="\n")
sys.exit(bool(violations))
