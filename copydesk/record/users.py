"""Users and their tokens. A token is 256 random bits, so a plain SHA-256 is enough to store it safely."""

import hmac
import secrets

from sqlalchemy import Connection, select

from copydesk.common.clock import now
from copydesk.common.text import sha256
from copydesk.errors import Invalid, NotFound, Unauthenticated
from copydesk.models.requests import Caller, Channel, Role
from copydesk.models.views import User
from copydesk.record.tables import users

_EVERYONE = select(users)


def add(db: Connection, name: str, role: Role) -> str:
    """The new user's token, which cannot be recovered afterwards."""
    for user in listed(db):
        if user.name.casefold() == name.casefold():
            raise Invalid("user_exists", f'There is already a user "{user.name}"; remove it first for a new token.')
    token = f"cd_{secrets.token_urlsafe(32)}"
    db.execute(
        users.insert(),
        {"name": name, "role": role, "token_sha256": sha256(token.encode()), "created_at": now()},
    )
    return token


def remove(db: Connection, name: str) -> None:
    if not db.execute(users.delete().where(users.c.name == name)).rowcount:
        raise NotFound("user_not_found", f'There is no user "{name}"; `copydesk user list` shows them.')


def listed(db: Connection) -> list[User]:
    return [User.model_validate(row._asdict()) for row in db.execute(select(users).order_by(users.c.name))]


def exist(db: Connection) -> bool:
    return db.scalar(select(users.c.name).limit(1)) is not None


def authenticate(db: Connection, token: str | None, channel: Channel) -> Caller:
    everyone = db.execute(_EVERYONE).all()
    if not everyone:
        return Caller(channel=channel)
    offered = sha256((token or "").encode(errors="replace"))
    # Every user is compared, in constant time, so that timing tells nothing about any token.
    owners = [user for user in everyone if hmac.compare_digest(user.token_sha256, offered)]
    if not owners:
        problem = "That token belongs to no user of this desk" if token else "This desk needs a token"
        how = "set it in COPYDESK_TOKEN" if channel == "cli" else 'send it as "Authorization: Bearer TOKEN"'
        if channel == "mcp":
            how += ", or over stdio set it in COPYDESK_TOKEN"
        raise Unauthenticated("unauthenticated", f"{problem}; get one from `copydesk user add`, and {how}.")
    return Caller(channel=channel, name=owners[0].name, role=owners[0].role)
