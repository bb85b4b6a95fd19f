"""A chat is read by who started it, and by admins. An editor sees its gates, and none of its words."""

from collections.abc import Collection
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, exists, select, true

from copydesk.errors import Forbidden
from copydesk.models.requests import Caller, Role
from copydesk.models.views import AuditEntry, Run
from copydesk.record.tables import gates, runs

Entry = TypeVar("Entry", bound=AuditEntry)


def _sees_all(caller: Caller) -> bool:
    return caller.role in (None, Role.ADMIN)


def readable(caller: Caller) -> ColumnElement[bool]:
    return true() if _sees_all(caller) else (runs.c.kind != "chat") | (runs.c.requester == caller.name)


def visible(caller: Caller) -> ColumnElement[bool]:
    asked = gates.alias()
    return (
        readable(caller) | exists().where(asked.c.run == runs.c.id) if caller.role is Role.EDITOR else readable(caller)
    )


def check_may_read(db: Connection, caller: Caller, run: str) -> None:
    _check(db, caller, run, readable(caller))


def check_may_see(db: Connection, caller: Caller, run: str) -> None:
    _check(db, caller, run, visible(caller))


def _check(db: Connection, caller: Caller, run: str, allowed: ColumnElement[bool]) -> None:
    if not _sees_all(caller) and db.scalar(select(runs.c.seq).where(runs.c.id == run, allowed.is_not(True))):
        raise Forbidden("private_chat", "This chat is someone else's; only they and an admin may read it.")


def unreadable_among(db: Connection, caller: Caller, ids: Collection[str]) -> set[str]:
    if _sees_all(caller):
        return set()
    return set(db.scalars(select(runs.c.id).where(runs.c.id.in_(ids), readable(caller).is_not(True))))


def hidden_among(db: Connection, caller: Caller, ids: Collection[str]) -> set[str]:
    if _sees_all(caller):
        return set()
    return set(db.scalars(select(runs.c.id).where(runs.c.id.in_(ids), visible(caller).is_not(True))))


def entries_as_seen_by(db: Connection, caller: Caller, entries: list[Entry]) -> list[Entry]:
    """A reason that was given in a chat is one of its words, except to whoever gave it."""
    private = unreadable_among(db, caller, {_where_given(entry) for entry in entries})

    def is_withheld(entry: Entry) -> bool:
        is_own = entry.identity == "verified" and entry.approver == caller.name
        return _where_given(entry) in private and entry.reason is not None and not is_own

    without_reason = {"reason": None, "withheld": True}
    return [entry.model_copy(update=without_reason) if is_withheld(entry) else entry for entry in entries]


def _where_given(entry: AuditEntry) -> str:
    """An article that is cancelled with its chat has the chat's reason."""
    return str(entry.detail.get("chat", entry.run))


def entry_as_seen_by(db: Connection, caller: Caller, entry: Entry) -> Entry:
    return entries_as_seen_by(db, caller, [entry])[0]


def may_read(caller: Caller, run: Run) -> bool:
    return _sees_all(caller) or run.kind != "chat" or run.requester == caller.name


def as_seen_by(caller: Caller, run: Run) -> Run:
    return run if may_read(caller, run) else run.model_copy(update={"brief": "Chat", "reply": None})
