"""What the local judge adds to code's verdicts on SummEdits, WiCE and CiteCheck, and how long it takes.

It needs the extra `judge`, and the model that `copydesk judge` downloads. The rows are those of `benchmarks.claims`.
"""

import argparse
import asyncio
import hashlib
import json
import random
import statistics
import time
from pathlib import Path

from benchmarks.claims import scoring
from copydesk.claims.judgements import judged
from copydesk.desk import Desk
from copydesk.local_judge.judge import LocalJudge
from copydesk.local_judge.scores import Scores


class TimedJudge(LocalJudge):
    """It keeps its scores in a file, if it is given one, so that other limits can be tried without the model."""

    def __init__(self, desk, kept):
        super().__init__(desk)
        self.seconds, self._kept = [], kept
        lines = kept.read_text().splitlines() if kept and kept.exists() else []
        self._scores = {key: scores and Scores(*scores) for key, scores in map(json.loads, lines)}

    async def scores(self, premise, statement):
        key = hashlib.sha256(f"{premise}\0{statement}".encode()).hexdigest()
        if key not in self._scores:
            began = time.monotonic()
            self._scores[key] = await super().scores(premise, statement)
            self.seconds.append(time.monotonic() - began)
            if self._kept:
                with self._kept.open("a") as file:
                    print(json.dumps([key, self._scores[key]]), file=file)
        return self._scores[key]


def sample_of(rows, size):
    """The same rows each time."""
    by_set = ([row for row in rows if row.set == name] for name in scoring.SETS)
    return [row for each in by_set for row in random.Random(1).sample(each, min(size, len(each)))]


async def with_verdicts(judge, row, claims):
    return list(map(judged, claims, await judge.judgements(claims, row.sources)))


def print_line(name, results):
    by_set = ([each for each in results if each[0].set == key] for key in scoring.SETS)
    scores = [f"{scoring.score(each)} of {len(each):,}" if each else "" for each in by_set]
    precision, count = scoring.contradicted_precision(results)
    print(f"| {name} | {' | '.join(scores)} | {precision:.1f}% of {count} |")


async def measure(judge, rows):
    by_code = [(row, scoring.claims_of(row)) for row in rows]
    by_both = [(row, await with_verdicts(judge, row, claims)) for row, claims in by_code]
    print("Balanced accuracy, and in brackets the share of true texts that were flagged.\n")
    print(f"| Checker | {' | '.join(scoring.SETS.values())} | `contradicted` is right |")
    print("|---" * (len(scoring.SETS) + 2) + "|")
    print_line("Code alone", by_code)
    print_line("With the judge", by_both)
    by_judge = [(row, [claim for claim in claims if claim.by == "local"]) for row, claims in by_both]
    precision, count = scoring.contradicted_precision(by_judge)
    print(f"\nThe judge's own `contradicted` is right for {precision:.1f}% of {count}.")
    if judge.seconds:
        print(f"The median of {len(judge.seconds):,} readings took {statistics.median(judge.seconds):.2f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--scores", type=Path, help="A file that keeps the scores. Use another for each model.")
    parser.add_argument("--sample", type=int, default=300, help="How many rows to take of each set.")
    arguments = parser.parse_args()
    rows = sample_of(scoring.load_rows(arguments.rows), arguments.sample)
    asyncio.run(measure(TimedJudge(Desk.find(), arguments.scores), rows))


if __name__ == "__main__":
    main()
