"""One pipeline on LangGraph, DBOS, textbook Temporal and copydesk: three model calls, two answers and a file.

Each contender has its own default set-up, on SQLite files. Only copydesk has an HTTP API, a record and an audit.
"""

import argparse
import json
import statistics
import subprocess
import sys

from benchmarks.peers.model import instant_or_slow_model

CONTENDERS = {
    "langgraph": "LangGraph",
    "dbos": "DBOS",
    "temporal": "Temporal, textbook",
    "release": "copydesk, first release",
    "copydesk": "copydesk",
}
NAMES = CONTENDERS | {"postgres": "copydesk on PostgreSQL"}
COLUMNS = {
    "per_second": "Articles/s, 20 at once",
    "one_ms": "One article, ms",
    "approval_ms": "Approval to file, ms",
    "slow_ratio": "200 at once, 10 s calls: time ÷ 30 s",
    "late_verdicts": "Of their decisions, answered 202",
    "cpu_ms": "CPU per article, ms",
    "streamed_cpu_ms": "In 1,000 chunks",
    "events": "History events",
    "memory_mb": "Memory, MB",
}


def measured(name, url, slow):
    command = [sys.executable, "-m", "benchmarks.peers.measuring", name, url, *["slow"] * slow]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])


def median_of(results, column):
    figures = [result[column] for result in results if result.get(column) is not None]
    return (
        f"{statistics.median(figures):.{2 if column == 'slow_ratio' else 1 if column == 'per_second' else 0}f}"
        if figures
        else ""
    )


parser = argparse.ArgumentParser(prog="./run peers", description=__doc__)
parser.add_argument("names", nargs="*", default=list(CONTENDERS), help=", ".join(NAMES))
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--quick", action="store_true", help="Leave out the 200 at once.")
options = parser.parse_args()

results = {name: [] for name in options.names}
with instant_or_slow_model() as url:
    for _ in range(options.rounds):  # In turn, so that a busy minute on the machine costs each of them alike.
        for name in options.names:
            results[name].append(measured(name, url, not options.quick))
            print(name, results[name][-1], file=sys.stderr)
print(f"| | {' | '.join(COLUMNS.values())} |\n|{'---|' * (len(COLUMNS) + 1)}")
for name, rounds in results.items():
    print(f"| {NAMES[name]} | {' | '.join(median_of(rounds, column) for column in COLUMNS)} |")
