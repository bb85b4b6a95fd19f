"""`user`. Whoever can write to the desk's folder can manage its users, so it needs no token."""

from pydantic import BaseModel

from cli import showing
from cli.exits import Exit
from cli.session import Session
from copydesk.errors import NotFound
from copydesk.models.fields import Name
from copydesk.models.requests import Role
from copydesk.models.views import Page
from copydesk.record import users


class NewUser(BaseModel):
    name: Name
    role: Role


async def add(session: Session, name: str, role: str) -> Exit:
    user = NewUser(name=name, role=Role(role))
    session.say_which_desk(local=True)
    token = await session.record().write(users.add, user.name, user.role)
    session.terminal.say(
        f"Added {user.name} as {role}. Commands take this token from COPYDESK_TOKEN; it is shown once."
    )
    print(token)
    return Exit.DONE


async def show(session: Session) -> Exit:
    session.say_which_desk(local=True)
    listed = await session.record().read(users.listed) if session.desk.has_record else []
    if session.terminal.as_json:
        session.terminal.json(Page(items=listed))
    elif listed:
        rows = [(user.name, user.role, showing.local_time(user.created_at)) for user in listed]
        session.terminal.table(("Name", "Role", "Added"), rows)
    else:
        session.terminal.tell("This desk has no users, and serves this computer only.")
    return Exit.DONE


async def remove(session: Session, name: str) -> Exit:
    session.say_which_desk(local=True)
    if not session.desk.has_record:
        raise NotFound("user_not_found", "This desk has no users.")
    record = session.record()
    await record.write(users.remove, name)
    session.terminal.tell(f"Removed {name}.")
    if not await record.read(users.exist):
        session.terminal.warn("That was the last user: the desk now serves this computer only, and with no token.")
    return Exit.DONE
