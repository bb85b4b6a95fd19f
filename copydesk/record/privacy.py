"""A chat is read by who started it, and by admins. An editor sees its gates, and none of its words."""

from collections.abc import Collection
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, exists, select, true

from copydesk.errors import Forbidden
from copydesk.models.requests import Caller, Role
from copydesk.models.views import AuditEntry, Run
from copydesk.permissions import is_admin
from copydesk.record.tables import gates, runs

CHAT_LABEL = "Chat"  # What a chat is called where its words may not be shown.

Entry = TypeVar("Entry", bound=AuditEntry)


def readable(caller: Caller) -> ColumnElement[bool]:
    return true() if is_admin(caller) else (runs.c.kind != "chat") | (runs.c.requester == caller.name)


def visible(caller: Caller) -> ColumnElement[bool]:
    """An editor also sees each chat that has had a gate, since they may have to answer it."""
    if caller.role is not Role.EDITOR:
        return readable(caller)
    asked = gates.alias()
    return readable(caller) | exists().where(asked.c.run == runs.c.id)


def check_may_read(db: Connection, caller: Caller, run: str) -> None:
    _check(db, caller, run, readable(caller))


def check_may_see(db: Connection, caller: Caller, run: str) -> None:
    _check(db, caller, run, visible(caller))


def _check(db: Connection, caller: Caller, run: str, allowed: ColumnElement[bool]) -> None:
    if not is_admin(caller) and db.scalar(select(runs.c.seq).where(runs.c.id == run, allowed.is_not(True))):
        raise Forbidden("private_chat", "This chat is someone else's; only they and an admin may read it.")


def unreadable_among(db: Connection, caller: Caller, ids: Collection[str]) -> set[str]:
    if is_admin(caller):
        return set()
    return set(db.scalars(select(runs.c.id).where(runs.c.id.in_(ids), readable(caller).is_not(True))))


def hidden_among(db: Connection, caller: Caller, ids: Collection[str]) -> set[str]:
    if is_admin(caller):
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


def runs_as_seen_by(db: Connection, caller: Caller, views: list[Run]) -> list[Run]:
    chats = {view.id for view in views if view.kind == "chat"}
    private = unreadable_among(db, caller, chats) if chats else set()
    without_words = {"brief": CHAT_LABEL, "reply": None}
    return [view.model_copy(update=without_words) if view.id in private else view for view in views]
