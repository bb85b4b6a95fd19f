"""Finding runs and audit entries: by their words, by who asked, and by who decided."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, or_, select

from copydesk.models.requests import Caller
from copydesk.models.views import Outcome, RunKind, Status
from copydesk.record import privacy, stories
from copydesk.record.search import is_account, search_form
from copydesk.record.tables import audit, messages, runs
from copydesk.record.transcript import MAIN

_MOST_WORDS = 8


@dataclass(frozen=True)
class RunFilter:
    status: Status | None = None
    match: str | None = None  # The start of an id, or its random end.
    search: str | None = None
    requester: str | None = None
    approver: str | None = None
    kind: RunKind | None = None

    def conditions(self, db: Connection, caller: Caller) -> list[ColumnElement[bool]]:
        words = search_form(self.search or "").split()[:_MOST_WORDS]
        conditions = [privacy.visible(caller), *(_has_word(caller, word) for word in words)]
        if self.status:
            conditions.append(runs.c.status == self.status)
        if self.kind:
            conditions.append(runs.c.kind == self.kind)
        if self.match:
            starts = runs.c.id.istartswith(self.match, autoescape=True)
            conditions.append(starts | runs.c.id.iendswith(f"-{self.match}", autoescape=True))
        if self.requester:
            conditions.append(is_account(db, runs.c.requester, self.requester))
        if self.approver:
            decided = select(audit.c.run).where(is_account(db, audit.c.approver, self.approver), audit.c.code.is_(None))
            conditions.append(runs.c.id.in_(decided))
        return conditions


@dataclass(frozen=True)
class EntryFilter:
    run: str | None = None
    story: bool = False  # With the runs that are related to `run`.
    requester: str | None = None
    approver: str | None = None
    action: str | None = None
    outcome: Outcome | None = None

    def conditions(self, db: Connection) -> list[ColumnElement[bool]]:
        conditions: list[ColumnElement[bool]] = []
        if self.run is not None:
            related = [member.id for member in stories.members_of(db, self.run)] if self.story else []
            conditions.append(audit.c.run.in_({self.run, *related}))
        if self.requester:
            conditions.append(is_account(db, runs.c.requester, self.requester))
        if self.approver:
            conditions.append(is_account(db, audit.c.approver, self.approver))
        if self.action:
            conditions.append(audit.c.action == self.action)
        if self.outcome:
            conditions.append(audit.c.outcome == self.outcome)
        return conditions


def _has_word(caller: Caller, word: str) -> ColumnElement[bool]:
    said_in = select(messages.c.run).where(
        messages.c.thread == MAIN, messages.c.search_text.contains(word, autoescape=True)
    )
    # A match in a chat that the caller may not read would tell them what was said in it.
    in_a_chat = (runs.c.kind == "chat") & privacy.readable(caller) & runs.c.id.in_(said_in)
    columns = (runs.c.id, runs.c.search_title, runs.c.search_request)
    return or_(*(column.contains(word, autoescape=True) for column in columns), in_a_chat)
