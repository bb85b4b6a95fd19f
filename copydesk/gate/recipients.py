"""Who is told of a gate or of a run's end, and at which addresses."""

from sqlalchemy import Connection

from copydesk import permissions
from copydesk.desk import Desk
from copydesk.errors import DeskError
from copydesk.models.requests import Role
from copydesk.models.settings import Person, Settings
from copydesk.models.views import GateKind
from copydesk.record import users

THE_DESK = ""  # No user has this name.


def recipients_of(db: Connection, desk: Desk, kind: GateKind, requester: str | None) -> list[str]:
    try:
        settings = desk.settings()
    except DeskError:  # They may be mended before the last try.
        return [THE_DESK]
    told = [THE_DESK] if settings.notify else []
    if not (reachable := [name for name, person in settings.users.items() if person.notify]):
        return told
    roles = {user.name.casefold(): user.role for user in users.listed(db)}
    for name in reachable:
        asked = name.casefold() == (requester or "").casefold()
        role = roles.get(name.casefold()) if roles else Role.EDITOR  # With no users, anyone may approve.
        if kind in permissions.SHAPING_GATES:
            wanted = asked
        else:
            approves = role is not Role.WRITER and not permissions.four_eyes_bars(name, kind, requester, settings)
            wanted = approves or (asked and kind in (GateKind.RESUME, GateKind.DELIVERY))
        if role and wanted:
            told.append(name)
    return told


def is_told_of_the_end(db: Connection, settings: Settings, requester: str, ended_by: str | None) -> bool:
    """Not someone who ended the run themselves, or who is no longer a user."""
    person, known = person_called(settings, requester), [user.name.casefold() for user in users.listed(db)]
    is_user = not known or requester.casefold() in known
    return bool(person and person.notify) and is_user and requester.casefold() != (ended_by or "").casefold()


def person_called(settings: Settings, name: str) -> Person | None:
    alike = (person for other, person in settings.users.items() if other.casefold() == name.casefold())
    return settings.users.get(name) or next(alike, None)


def addresses_of(settings: Settings, recipient: str, *, desk_is_told: bool = True) -> list[str]:
    """An address that the desk has too is told once, as the desk's."""
    person = person_called(settings, recipient)
    own = [url for url in person.notify if not (desk_is_told and url in settings.notify)] if person else []
    return list(dict.fromkeys(settings.notify if recipient == THE_DESK else own))
