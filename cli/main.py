"""The `copydesk` command. Each module in `cli.commands` holds a group of its subcommands."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from cli.commands import (
    admin,
    chat,
    decide,
    drafts,
    judge,
    publish,
    read,
    rules,
    serve,
    single_step,
    users,
    verify,
    write,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("copydesk"))
        raise typer.Exit


app = typer.Typer(
    name="copydesk",
    help="From a brief to an approved article: models write, code checks, a person approves the exact bytes.\n\n"
    'Start with: copydesk write "Why city gardens are good for bees"',
    epilog="Exit codes: 0 done, 1 error or halted, 2 usage, 3 still waiting, 4 rejected, expired or refused, "
    "5 `check` found something.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


for group in (write, drafts, decide, publish, read, verify, single_step, chat, serve, admin, judge):
    app.add_typer(group.app)
app.add_typer(rules.app, name="rules")
app.add_typer(users.app, name="user")


def main() -> None:
    # Imports make many objects and no garbage. Searching them for it, also at the exit, is a fifth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A terminal that cannot show a character is no reason to stop. Files are written as bytes, and unaffected.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    app(prog_name="copydesk")
