"""A chat is read by who started it, and by admins. An editor sees its gates, and none of its words."""

from sqlalchemy import ColumnElement, Connection, exists, select, true

from copydesk.errors import Forbidden
from copydesk.models.requests import Caller, Role
from copydesk.models.views import Run
from copydesk.record.tables import gates, runs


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


def may_read(caller: Caller, run: Run) -> bool:
    return _sees_all(caller) or run.kind != "chat" or run.requester == caller.name


def as_seen_by(caller: Caller, run: Run) -> Run:
    return run if may_read(caller, run) else run.model_copy(update={"brief": "Chat", "reply": None})
