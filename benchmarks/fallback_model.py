"""Ten briefs through `write --yes`, on the weak local model. It prints what came out, to be read."""

import asyncio
import sys
import time

from benchmarks.harness import scratch_desk
from copydesk.config.local_models import FALLBACK

BRIEFS = [
    "Why city gardens are good for bees",
    "How to keep a sourdough starter alive",
    "A beginner's guide to reading a paper map",
    "What makes a good code review",
    "The case for sleeping with the window open",
    "Explain compound interest to a teenager",
    "Three ways to make a small kitchen feel larger",
    "Why do cats purr?",
    "A short history of the bicycle",
    "Write a note to new volunteers at a food bank",
]
FEWEST_WORDS = 100


async def main():
    passed = 0
    async with scratch_desk() as (commands, _):
        commands.variables |= {"OPENAI_BASE_URL": None, "COPYDESK_MODEL": FALLBACK.name}
        for brief in BRIEFS:
            began = time.monotonic()
            result = await commands("write", brief, "--yes", "--json")
            run = result.json
            words = len((run["draft"] or "").partition("\n")[2].split())
            cut = ", cut at the cap" if "Finding (truncated)" in result.err else ""
            passed += run["status"] == "done" and words >= FEWEST_WORDS
            print(run["draft"] or run["error"], file=sys.stderr)
            took = f"{run['usage']['calls']} calls, {time.monotonic() - began:.0f} s"
            print(f"{run['status']}: {words} words{cut}, {took}: {run['title']}", flush=True)
    print(f"{passed} of {len(BRIEFS)} gave a file of at least {FEWEST_WORDS} words.")
    return passed == len(BRIEFS)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
