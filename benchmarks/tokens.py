"""What a reviewed 3,000-word article on a 15,000-word source sends and stores, and what a small revision adds."""

import asyncio
import sqlite3
from contextlib import closing

from benchmarks.harness import http_client, rested, scratch_desk
from tests.support import tokens
from tests.support.mock_model import says


def record_bytes(desk):
    with closing(sqlite3.connect(desk.state / "copydesk.db")) as db:
        pages, free, size = (
            db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size


def report(name, requests, earlier=()):
    sent, fresh = sum(len(each.prompt) for each in requests), tokens.uncached(requests, earlier)
    print(f"{name}: {len(requests)} calls, {sent:,} characters in, of which no cache could serve {fresh:,}")
    return sent, fresh


async def main():
    async with scratch_desk() as (commands, model):
        tokens.script(model)
        _, desk = await commands.serve("up", "--port", 0)
        async with http_client(desk.address) as http:
            before = record_bytes(commands.desk)
            run = await rested(http, (await http.post("/v1/runs", json=tokens.REQUEST)).json())
            print(f"The record grew by {(record_bytes(commands.desk) - before) / 1000:.0f} KB.")
            sent, fresh = report("The article", model.requests)
            print(f"  That is {fresh / len(tokens.SOURCE):.2f} times the source's {len(tokens.SOURCE):,}.")
            sentence = tokens.a_sentence_of(run["draft"])
            for name, part, reply in (
                ("A selected sentence", {"selection": sentence}, "<passage>The farm had a good year [1].</passage>"),
                ("A note about one sentence", {}, tokens.ARTICLE.replace("The", "That", 1)),
            ):
                earlier = list(model.requests)
                model.next("article", says(reply))
                decision = {"gate": run["gate"]["id"], "action": "revise", "reason": "Plainer", "approver": "li"} | part
                await http.post(f"/v1/runs/{run['id']}/decisions", json=decision)
                run = await rested(http, run)
                more, more_fresh = report(name, model.requests[len(earlier) :], earlier)
                print(f"  That is {more / sent:.1%} and {more_fresh / fresh:.1%} of the article's.")


if __name__ == "__main__":
    asyncio.run(main())
