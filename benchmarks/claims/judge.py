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
from collections import defaultdict
from pathlib import Path

from benchmarks.claims import scoring
from copydesk.claims.judgements import judged
from copydesk.desk import Desk
from copydesk.local_judge.judge import LocalJudge
from copydesk.local_judge.scores import Scores

_TUNED_ON = 8  # SummEdits has dozens of edits of each summary. The rule was made on this many true and false ones.
_PARTS = {"tuned": "tuned", "held out": "other sources"}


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


def parts_of(rows):
    """The rule was made on the first part. Two of its limits were then moved, with the second in view too."""
    alike = defaultdict(list)
    for index, row in enumerate(rows):
        if (row.set, row.part) == ("summedits", "tuned"):
            alike[row.source, row.supported].append(index)
    unused = set()
    for group in alike.values():
        random.Random(1).shuffle(group)
        unused.update(group[_TUNED_ON:])
    return ["never tuned on" if index in unused else _PARTS[row.part] for index, row in enumerate(rows)]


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
    parts = parts_of(rows)
    print("Balanced accuracy, and in brackets the share of true texts that were flagged.\n")
    print(f"| Rows | {' | '.join(scoring.SETS.values())} | `contradicted` is right |")
    print("|---" * (len(scoring.SETS) + 2) + "|")
    for part in ("whole", *_PARTS.values(), "never tuned on"):
        for name, results in (("code alone", by_code), ("with the judge", by_both)):
            chosen = [each for each, its in zip(results, parts, strict=True) if part in ("whole", its)]
            print_line(f"{part}, {name}", chosen)
    by_judge = [(row, [claim for claim in claims if claim.by == "local"]) for row, claims in by_both]
    precision, count = scoring.contradicted_precision(by_judge)
    print(f"\nThe judge's own `contradicted` is right for {precision:.1f}% of {count}.")
    if judge.seconds:
        print(f"The median of {len(judge.seconds):,} readings took {statistics.median(judge.seconds):.2f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--scores", type=Path, help="A file that keeps the scores. Use another for each model.")
    arguments = parser.parse_args()
    rows = scoring.load_rows(arguments.rows)
    asyncio.run(measure(TimedJudge(Desk.find(), arguments.scores), rows))


if __name__ == "__main__":
    main()
