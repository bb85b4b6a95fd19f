"""What one article takes in workflow tasks, activities, transactions and statements, today and in the first release."""

import asyncio
import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import RELEASE, ROOT, code_of
from benchmarks.peers.measuring import timed
from benchmarks.peers.model import instant_or_slow_model
from benchmarks.peers.on_copydesk import contender

ARTICLES = 20
_OF_A_TRANSACTION = ("BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT")


def _as_sent(traced):
    """SQLite also traces what its search index does, and repeats a statement for each trigger."""
    own = [line for line in traced if not line.startswith("--")]
    return [line for before, line in pairwise(["", *own]) if line != before or "search_grams" not in line]


async def counted(url, commit):
    with tempfile.TemporaryDirectory(prefix="copydesk-") as home:
        code, log = code_of(commit, Path(home, "release")) if commit else str(ROOT), Path(home, "statements.log")
        async with contender(url, Path(home), "benchmarks.peers.counting_desk", PYTHONPATH=code) as desk:
            await timed(desk)
            log.write_bytes(b"")
            for _ in range(ARTICLES):
                await timed(desk)
            lines = _as_sent(log.read_text(encoding="utf-8").splitlines())
            events = Counter(event.WhichOneof("attributes") for event in await desk.history())
    if "--statements" in sys.argv:
        print(*lines[-len(lines) // ARTICLES :], sep="\n")
    return {
        "workflow tasks": events["workflow_task_completed_event_attributes"],
        "activities": events["activity_task_completed_event_attributes"],
        "local activities": events["marker_recorded_event_attributes"],
        "transactions that write": lines.count("BEGIN IMMEDIATE") / ARTICLES,
        "that read": lines.count("BEGIN") / ARTICLES,
        "statements": sum(not line.startswith(_OF_A_TRANSACTION) for line in lines) / ARTICLES,
    }


if __name__ == "__main__":
    with instant_or_slow_model() as url:
        for commit in (RELEASE, None):
            counts = asyncio.run(counted(url, commit))
            print(f"{commit or 'Today'}: {', '.join(f'{count:.0f} {what}' for what, count in counts.items())}")
