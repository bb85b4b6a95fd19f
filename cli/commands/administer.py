from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from cli.commands.options import Approver, Json, Reason, RunId

app = Typer()
user = Typer(help="Add, list and remove users. From the first, every request needs a token.", no_args_is_help=True)
app.add_typer(user, name="user")


@app.command()
def init() -> None:
    """Choose a provider and one of its models, try them, and save them in .env."""
    from cli import initializing
    from cli.session import Session

    Session().run(initializing.init)


@app.command()
def doctor() -> None:
    """Check the settings, the record, Temporal and the model."""
    from cli import doctoring
    from cli.session import Session

    Session().run(doctoring.doctor)


@app.command()
def backup(
    folder: Annotated[
        Path | None, Argument(metavar="[FOLDER]", help="A new one. Default: in the desk's backups/.")
    ] = None,
) -> None:
    """Copy this desk as it is now, while it runs. The copy can be started as a desk."""
    from cli import upkeep
    from cli.session import Session

    Session().run(upkeep.backup, folder)


@app.command()
def prune(
    days: Annotated[int, Option(min=0, max=36500, help="Of runs that ended more days ago than this.")] = 30,
) -> None:
    """Remove old runs' stream events, such as their text as it was written. The audit stays whole."""
    from cli import upkeep
    from cli.session import Session

    Session().run(upkeep.prune, days)


@app.command()
def recover() -> None:
    """Take up the open runs that Temporal has lost, each where it stood."""
    from cli import upkeep
    from cli.session import Session

    Session().run(upkeep.recover)


@app.command()
def erase(
    run: RunId,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say which runs would be erased, and change nothing.")] = False,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> None:
    """Remove the texts of a closed run, and of those linked to it, for good. It is for an admin.

    Titles, paths, reasons and hashes stay. So do backups, output/, sources/ and published copies.
    """
    from cli import erasing
    from cli.session import Session

    Session(as_json, approver, reason).run(erasing.erase, run, yes, dry_run)


@user.command("add")
def add_user(
    name: Annotated[str, Argument(metavar="NAME")],
    role: Annotated[Literal["writer", "editor", "admin"], Option(case_sensitive=False, help="What they may do.")],
) -> None:
    """Add a user, and print their token. It cannot be shown again."""
    from cli import users
    from cli.session import Session

    Session().run(users.add, name, role)


@user.command("list")
def list_users(as_json: Json = False) -> None:
    """List users and their roles."""
    from cli import users
    from cli.session import Session

    Session(as_json).run(users.show)


@user.command("remove")
def remove_user(name: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Remove a user. Their token stops working, and their decisions stay in the audit."""
    from cli import users
    from cli.session import Session

    Session().run(users.remove, name)
