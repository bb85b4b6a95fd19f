from typing import Annotated, Literal

from typer import Argument, Option, Typer

from cli.commands.options import Json

app = Typer()
user = Typer(help="Add, list and remove users. From the first, every request needs a token.", no_args_is_help=True)
app.add_typer(user, name="user")


@app.command()
def init() -> None:
    """Choose a model provider, try its key, and save both in .env."""
    from cli import initializing
    from cli.session import Session

    Session().run(initializing.init)


@app.command()
def doctor() -> None:
    """Check the settings, the record, Temporal and the model."""
    from cli import doctoring
    from cli.session import Session

    Session().run(doctoring.doctor)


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
