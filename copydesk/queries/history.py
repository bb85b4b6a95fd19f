"""What happened in a run, or in a whole story: who started it, and its model calls, decisions and notices."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, select

from copydesk.common import limits
from copydesk.errors import NotFound
from copydesk.models.requests import Caller
from copydesk.models.views import AuditEntry, Call, Exchange, History, Page, Start
from copydesk.queries import chat_views
from copydesk.queries.filters import EntryFilter
from copydesk.record import audit, exchanges, notices, privacy, runs, stories
from copydesk.record.tables import usage


def of(db: Connection, caller: Caller, run: str, story: bool) -> History:
    members = stories.members_of(db, run) or runs.no_such_run(run)
    if not story:
        members = [member for member in members if member.id == run]
    readable = _readable(db, caller, members)
    return History(
        starts=[_start_of(member) for member in members],
        calls=[call for each in readable for call in _calls(db, each)],
        tool_calls=[call for each in readable for call in chat_views.all_calls(db, each)],
        decisions=entries(db, caller, EntryFilter(run, story), None, limits.PAGE_ITEMS).items,
        notices=[notice for each in readable for notice in notices.of(db, each)],
    )


def _readable(db: Connection, caller: Caller, members: Sequence[stories.Member]) -> list[str]:
    """A story may have begun in someone's chat."""
    private = privacy.unreadable_among(db, caller, {member.id for member in members})
    return [member.id for member in members if member.id not in private]


def _start_of(run: stories.Member) -> Start:
    by = run.reopened_by if run.reopened_from else run.requester
    linked = run.model_dump(include={"reopened_from", "purpose"})
    return Start(run=run.id, by=by, **linked, reason=run.reopen_reason, at=run.created_at)


def entries(
    db: Connection, caller: Caller, wanted: EntryFilter, cursor: str | None, limit: int, newest_first: bool = False
) -> Page[AuditEntry]:
    page = audit.page(db, None, cursor, limit, newest_first, wanted.conditions(db))
    return Page(items=privacy.entries_as_seen_by(db, caller, page.items), next=page.next)


def _calls(db: Connection, run: str) -> list[Call]:
    attempts, calls = Counter[str](), []
    for row in db.execute(select(usage).where(usage.c.run == run).order_by(usage.c.id)):
        attempts[row.step] += 1
        calls.append(Call(**row._asdict(), attempt=attempts[row.step]))
    return calls


def exchange(db: Connection, caller: Caller, run: str, call: int) -> Exchange:
    calls = (each for member in _readable(db, caller, stories.members_of(db, run)) for each in _calls(db, member))
    if (found := next((each for each in calls if each.id == call), None)) is None:
        raise NotFound("call_not_found", "This run has no such model call; its history lists them.")
    runs.check_not_erased(db, run)
    prompt, reply = db.execute(select(usage.c.prompt, usage.c.reply).where(usage.c.id == call)).one()
    messages = exchanges.messages(db, prompt)
    return Exchange(**found.model_dump(), messages=messages, reply=reply and exchanges.text(db, reply))
