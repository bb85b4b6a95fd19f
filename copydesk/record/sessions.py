"""Who is signed in to the pages. A browser holds a random secret, and the record its hash."""

import secrets
from datetime import timedelta

from sqlalchemy import Connection, select

from copydesk.common.clock import now
from copydesk.common.text import sha256
from copydesk.errors import Unauthenticated
from copydesk.models.requests import Caller
from copydesk.record import users
from copydesk.record.tables import sessions
from copydesk.record.tables import users as users_table

LIFETIME = timedelta(days=30)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def begin(db: Connection, token: str) -> str:
    """A fresh secret, so that one which was planted in the browser beforehand is worth nothing."""
    secret, name = new_secret(), users.authenticate(db, token, "web").name
    db.execute(sessions.delete().where(sessions.c.expires_at < now()))
    if name:
        db.execute(sessions.insert(), {"secret_sha256": _hash(secret), "user": name, "expires_at": now() + LIFETIME})
    return secret


def end(db: Connection, secret: str) -> None:
    db.execute(sessions.delete().where(sessions.c.secret_sha256 == _hash(secret)))


def caller_of(db: Connection, secret: str) -> Caller:
    current = (sessions.c.secret_sha256 == _hash(secret), sessions.c.expires_at > now())
    if user := db.execute(select(users_table).join(sessions).where(*current)).first():
        return Caller(channel="web", name=user.name, role=user.role)
    if users.exist(db):
        raise Unauthenticated("signed_out", "This browser is not signed in; sign in with your token.")
    return Caller(channel="web")


def _hash(secret: str) -> str:
    return sha256(secret.encode(errors="replace"))
