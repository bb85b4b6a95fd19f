"""The memory of a desk and its Temporal over 5,000 articles, 20 at once."""

import asyncio
import tempfile
from pathlib import Path

from benchmarks.peers.measuring import in_parallel
from benchmarks.peers.model import instant_or_slow_model
from benchmarks.peers.on_copydesk import contender
from copydesk.config import pid_files
from copydesk.desk import Desk

ARTICLES, AT_A_TIME = 5000, 500


async def main(url):
    with tempfile.TemporaryDirectory(prefix="copydesk-") as folder:
        async with contender(url, Path(folder)) as desk:
            parts = [pid_files.first(Desk(Path(folder)), part).process() for part in ("desk", "temporal")]
            for done in range(AT_A_TIME, ARTICLES + 1, AT_A_TIME):
                rate = AT_A_TIME / await in_parallel(desk, 20, AT_A_TIME // 20)
                own, temporal = (part.memory_info().rss / 1e6 for part in parts)
                figures = f"desk {own:.0f} MB, Temporal {temporal:.0f} MB, both {own + temporal:.0f} MB"
                print(f"{done:,} articles, {rate:.1f} a second: {figures}", flush=True)


if __name__ == "__main__":
    with instant_or_slow_model() as url:
        asyncio.run(main(url))
