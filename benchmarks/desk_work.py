"""How long the checks take on a long draft with ten sources, and how long a batch takes to be accepted."""

import asyncio
import sys
import time

from benchmarks.harness import report, scratch_desk
from copydesk.checks.copy import Copy
from copydesk.checks.draft import check_draft
from copydesk.config.house_style import HouseStyle, profile_named
from copydesk.editorial.sources.source import Source
from copydesk.models.requests import RunRequest
from copydesk.models.settings import Settings, Style
from tests.support.prose import prose

ROWS = 1000


def time_checks(words, source_words):
    """Every paragraph has a number, a quotation, a citation and a link."""
    marked = (
        f'{paragraph} It was {n + 10}.5%, "and nobody had said so, {n} times" [{n % 10 + 1}]. https://example.com/{n}'
        for n, paragraph in enumerate(prose(words).split("\n\n"))
    )
    style = Style(banned=[f"word{n}" for n in range(50)], glossary={f"term{n}": f"Term{n}" for n in range(50)})
    sources = [Source(f"{n}.md", prose(source_words)) for n in range(10)]
    house = HouseStyle(profile_named(Settings(), "wechat"), style)
    copy = Copy("# Tea\n\n" + "\n\n".join(marked), RunRequest(brief="Tea", length=words), house, sources)
    began = time.perf_counter()
    check_draft(copy)
    return time.perf_counter() - began


async def time_batch():
    async with scratch_desk() as (commands, _):
        await commands.serve("up", "--port", 0)
        (commands.home / "rows.csv").write_text("brief\n" + "".join(f"Tea, part {n}\n" for n in range(ROWS)))
        began = time.perf_counter()
        assert len((await commands("batch", "rows.csv", "--json")).json["items"]) == ROWS
        return time.perf_counter() - began


if __name__ == "__main__":
    met = [report(f"Checks on {n:,} words", [time_checks(n, n) for _ in range(5)], 1) for n in (5000, 10_000, 20_000)]
    met.append(report("The same, with sources of 1 MiB each", [time_checks(20_000, 178_000) for _ in range(5)], 1))
    met.append(report(f"A batch of {ROWS:,} rows", [asyncio.run(time_batch())], 60))
    sys.exit(not all(met))
