"""What happened in a run: its model calls, decisions and notices."""

import json
from collections import Counter

from sqlalchemy import Connection, select

from copydesk import limits
from copydesk.errors import NotFound
from copydesk.models.views import Call, Exchange, History
from copydesk.record import audit, blobs, notices, runs
from copydesk.record.tables import usage


def of(db: Connection, run: str) -> History:
    runs.get(db, run)
    decisions = audit.page(db, run, None, limits.PAGE_ITEMS).items
    return History(calls=_calls(db, run), decisions=decisions, notices=notices.of(db, run))


def _calls(db: Connection, run: str) -> list[Call]:
    attempts, calls = Counter[str](), []
    for row in db.execute(select(usage).where(usage.c.run == run).order_by(usage.c.id)):
        attempts[row.step] += 1
        calls.append(Call(**row._asdict(), attempt=attempts[row.step]))
    return calls


def exchange(db: Connection, run: str, call: int) -> Exchange:
    if (found := next((each for each in _calls(db, run) if each.id == call), None)) is None:
        raise NotFound("call_not_found", "This run has no such model call; its history lists them.")
    prompt, reply = db.execute(select(usage.c.prompt, usage.c.reply).where(usage.c.id == call)).one()
    messages = json.loads(blobs.get(db, prompt))
    return Exchange(**found.model_dump(), messages=messages, reply=reply and blobs.get(db, reply).decode())
