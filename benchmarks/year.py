"""Each page, filter and search on a desk with 1,000 runs, and on one with 100,000.

A few runs are made for real. The rest are copies of their rows, with other words and people, spread over a year.
Both desks have 200 that wait.
"""

import asyncio
import random
import statistics
import time
from contextlib import closing
from datetime import timedelta
from itertools import accumulate

from sqlalchemy import select

from benchmarks.harness import decide, http_client, rested, scratch_desk, start
from copydesk.common.clock import now
from copydesk.record import search_index, tables
from copydesk.record.database import Record
from copydesk.record.runs import new_id

SIZES = (1000, 100_000)
WAITING = 200
PEOPLE = ("li", "ana", "wei", "sam", "noor")
COPIED = ("gates", "audit", "writes", "usage", "events")
# Word number N is in one brief in about N, as in real prose.
WORDS = ["".join(random.Random(number).choices("abcdefghiklmnoprstuvw", k=7)) for number in range(20_000)]
CHINESE = [chr(0x4E00 + number) + chr(0x5E00 + number * 7 % 3000) for number in range(3000)]
PAGES = (
    *("/", "/?mine=true", "/runs", "/runs?status=done", "/runs?status=waiting", "/runs?status=halted"),
    *("/runs?requester=ana", "/runs?requester=guest", "/runs?approver=ana", "/runs?approver=guest"),
    *(f"/runs?q={words}" for words in (WORDS[0], WORDS[20], WORDS[100], "zz0", CHINESE[2], "茶", "needle")),
    *(f"/runs?q={WORDS[0]}+{WORDS[1]}&status=done&requester=ana", "/v1/runs?match=needle", "/v1/runs?kind=chat"),
    *("/audit", "/audit?approver=ana", "/audit?requester=ana", "/audit?requester=guest", "/audit?outcome=refused"),
    *("/audit?action=approve", "/usage", "/usage?requester=ana", "/calendar", "/rules", "/chats", "/new"),
    *("/runs/{run}", "/runs/{run}/history", "/runs/{run}/versions"),
)


async def real_runs(http):
    done, waiting = [await rested(http, await start(http, title=title, requester="li")) for title in ("Tea", "Milk")]
    await decide(http, done, "approve")
    await rested(http, done)
    return done["id"], waiting["id"]


def rows_of(db, run):
    rows = {"runs": db.execute(select(tables.runs).where(tables.runs.c.id == run))}
    rows |= {name: db.execute(select(table := getattr(tables, name)).where(table.c.run == run)) for name in COPIED}
    return {name: [row._asdict() for row in found] for name, found in rows.items()}


def copy_of(rows, number, at, brief, person):
    run = new_id(brief)
    words = {"title": brief[:40], "search_title": brief[:40], "search_request": f"{brief}\n{person}"}
    own = {"seq": number, "id": run, "requester": person, "created_at": at, **words}
    (first,) = rows["runs"]
    copy = {"runs": [first | own | {"closed_at": first["closed_at"] and at}]}
    copy["search_grams"] = [
        {"seq": number, "run": run, "grams": " ".join(search_index.grams_in(f"{run} {brief} {person}"))}
    ]
    changes = {
        "gates": {"stem": None},
        "audit": {"seq": number, "approver": person, "at": at},
        "usage": {"id": None, "requester": person, "day": at.date().isoformat()},
        "events": {"id": None},
    }
    return copy | {name: [row | changes.get(name, {}) | {"run": run} for row in rows[name]] for name in COPIED}


def fill(desk, done, waiting, size):
    chance = random.Random(1)
    weights = list(accumulate(1 / number for number in range(1, len(WORDS) + 1)))
    with closing(Record.open(desk)) as record, record.transaction(write=True) as db:
        done, waiting = rows_of(db, done), rows_of(db, waiting)
        for first in range(10, size + 10, 1000):
            copies = []
            for number in range(first, first + 1000):
                english = chance.choices(WORDS, cum_weights=weights, k=12)
                chinese = chance.choices(CHINESE, cum_weights=weights[: len(CHINESE)], k=6)
                is_rare = number % (size // 20) == 0  # Each desk has twenty of these.
                brief = " ".join(["needle"] * is_rare + english + ["".join(chinese)])
                at = now() - timedelta(days=365 * (size + 10 - number) / size)
                rows = waiting if number > size + 10 - WAITING else done
                copies.append(copy_of(rows, number, at, brief, "guest" if is_rare else chance.choice(PEOPLE)))
            for name in copies[0]:
                if rows := [row for copy in copies for row in copy[name]]:
                    db.execute(getattr(tables, name).insert(), rows)


async def milliseconds(http, path):
    taken = []
    for _ in range(16):
        began = time.perf_counter()
        (await http.get(path)).raise_for_status()
        taken.append((time.perf_counter() - began) * 1000)
    return taken[0], statistics.median(taken[1:])


async def measured(size):
    async with scratch_desk() as (commands, _):
        _, desk = await commands.serve("up", "--port", 0)
        async with http_client(desk.address) as http:
            done, waiting = await real_runs(http)
            await asyncio.to_thread(fill, commands.desk, done, waiting, size)
            http.cookies.set("copydesk-name", "ana")
            return [await milliseconds(http, page.format(run=done)) for page in PAGES]


async def main():
    small, large = [await measured(size) for size in SIZES]
    for page, (_, few), (first, many) in zip(PAGES, small, large, strict=True):
        print(f"{few:6.1f} ms {many:6.1f} ms {many / few:5.1f} times; {first:4.0f} ms at first  {page}")


if __name__ == "__main__":
    asyncio.run(main())
