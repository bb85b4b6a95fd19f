"""Finding runs and audit entries: by their words, by who asked, and by who decided."""

from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import Column, ColumnElement, Connection, Select, exists, or_, select, true

from copydesk.models.requests import Caller
from copydesk.models.views import Outcome, RunKind, Status
from copydesk.record import privacy, search_index, stories
from copydesk.record.search import search_form, spellings_of
from copydesk.record.tables import audit, messages, runs, unindexed
from copydesk.record.transcript import MAIN

_MOST_WORDS = 8
_FEW = 3000

Key = TypeVar("Key")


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
        if indexed := [*words, *search_form(self.match or "").split()]:
            conditions.append(_among(db, runs.c.seq, search_index.candidates(db, indexed)))
        if self.status:
            conditions.append(runs.c.status == self.status)
        if self.kind:
            conditions.append(runs.c.kind == self.kind)
        if self.match:
            starts = runs.c.id.istartswith(self.match, autoescape=True)
            conditions.append(starts | runs.c.id.iendswith(f"-{self.match}", autoescape=True))
        if self.requester:
            conditions.append(runs.c.requester.in_(spellings_of(db, runs.c.requester, self.requester)))
        if self.approver:
            names = spellings_of(db, audit.c.approver, self.approver)
            counted = audit.c.code.is_(None)
            conditions.append(_among(db, runs.c.id, select(audit.c.run).where(audit.c.approver.in_(names), counted)))
            conditions.append(exists().where(audit.c.run == runs.c.id, unindexed(audit.c.approver).in_(names), counted))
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
            names = spellings_of(db, runs.c.requester, self.requester)
            conditions.append(_among(db, audit.c.run, select(runs.c.id).where(runs.c.requester.in_(names))))
            conditions.append(unindexed(runs.c.requester).in_(names))
        if self.approver:
            conditions.append(audit.c.approver.in_(spellings_of(db, audit.c.approver, self.approver)))
        if self.action:
            conditions.append(audit.c.action == self.action)
        if self.outcome:
            conditions.append(audit.c.outcome == self.outcome)
        return conditions


def _among(db: Connection, column: Column[Key], candidates: Select[Key]) -> ColumnElement[bool]:
    """Few candidates are looked up one by one. With many, reading from the newest row on fills a page sooner."""
    are_many = db.scalar(candidates.offset(_FEW).limit(1)) is not None
    return true() if are_many else column.in_(candidates.correlate(None))


def _has_word(caller: Caller, word: str) -> ColumnElement[bool]:
    is_said = exists().where(
        messages.c.run == runs.c.id, messages.c.thread == MAIN, messages.c.search_text.contains(word, autoescape=True)
    )
    # A match in a chat that the caller may not read would tell them what was said in it.
    in_a_chat = (runs.c.kind == "chat") & privacy.readable(caller) & is_said
    columns = (runs.c.id, runs.c.search_title, runs.c.search_request)
    return or_(*(column.contains(word, autoescape=True) for column in columns), in_a_chat)
