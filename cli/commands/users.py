"""The `user` commands. Whoever can write to the desk's folder can manage its users, so they need no token."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from cli.commands.options import Json
from cli.commands.runner import with_session
from cli.exits import Exit

if TYPE_CHECKING:
    from cli.session import Session

app = Typer(help="Add, list and remove users. From the first, every request needs a token.", no_args_is_help=True)


@app.command("add")
@with_session
async def add_user(
    session: "Session",
    name: Annotated[str, Argument(metavar="NAME")],
    role: Annotated[Literal["writer", "editor", "admin"], Option(case_sensitive=False, help="What they may do.")],
) -> Exit:
    """Add a user, and print their token. It cannot be shown again."""
    from pydantic import BaseModel

    from copydesk.models.fields import Name
    from copydesk.models.requests import Role
    from copydesk.record import users

    class NewUser(BaseModel):
        name: Name
        role: Role

    user = NewUser(name=name, role=Role(role))
    session.say_which_desk(local=True)
    token = await session.record().write(users.add, user.name, user.role)
    session.terminal.note(
        f"Added {user.name} as {role}. Commands take this token from COPYDESK_TOKEN; it is shown once."
    )
    print(token)
    return Exit.DONE


@app.command("list")
@with_session
async def list_users(session: "Session", as_json: Json = False) -> Exit:
    """List users and their roles."""
    from cli.ui.publishing import local_time
    from copydesk.models.views import Page
    from copydesk.record import users

    session.say_which_desk(local=True)
    listed = await session.record().read(users.listed) if session.desk.has_record else []
    if as_json:
        session.terminal.json(Page(items=listed))
    elif listed:
        rows = [(user.name, user.role, local_time(user.created_at)) for user in listed]
        session.terminal.table(("Name", "Role", "Added"), rows)
    else:
        session.terminal.print("This desk has no users, and serves this computer only.")
    return Exit.DONE


@app.command("remove")
@with_session
async def remove_user(session: "Session", name: Annotated[str, Argument(metavar="NAME")]) -> Exit:
    """Remove a user. Their token stops working, and their decisions stay in the audit."""
    from copydesk.errors import NotFound
    from copydesk.record import users

    session.say_which_desk(local=True)
    if not session.desk.has_record:
        raise NotFound("user_not_found", "This desk has no users.")
    record = session.record()
    await record.write(users.remove, name)
    session.terminal.print(f"Removed {name}.")
    if not await record.read(users.exist):
        session.terminal.warn("That was the last user: the desk now serves this computer only, and with no token.")
    return Exit.DONE
