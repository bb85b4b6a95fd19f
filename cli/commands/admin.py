"""The commands that set up a desk and look after it."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from cli.commands.options import Approver, Json, Reason, RunId
from cli.commands.runner import with_session
from cli.exits import Exit
from copydesk.errors import DeskError, NotFound, Unavailable

if TYPE_CHECKING:
    from cli.session import Session
    from copydesk.record.database import Record

app = Typer()
_EVENTS_AT_ONCE = 2000  # Few enough that a running desk does not notice the lock on the record.


@app.command()
@with_session
async def init(session: "Session") -> Exit:
    """Choose a provider and one of its models, try them, and save them in .env."""
    from cli.setup import provider
    from cli.setup.model_report import what_works

    terminal, desk = session.terminal, session.desk
    session.say_which_desk(local=True)
    choice = await provider.choose_and_try(terminal)
    provider.save(desk, choice.variables)
    terminal.print(f"{choice.model} answers{what_works(choice.abilities)}.")
    for warning in choice.warnings:
        terminal.warn(warning)
    works = "It works for articles" if choice.abilities.lacks_tools else "It works"
    terminal.print(f'{works}, and is saved in {desk.env_file}. Next: `copydesk write "your brief"`', "green")
    for name, value in choice.variables.items():
        if os.environ.get(name, "").strip() not in ("", value):
            terminal.warn(f"{name} is also set in your environment, which wins over .env; unset it.")
    return Exit.DONE


@app.command()
@with_session
async def doctor(session: "Session") -> Exit:
    """Check the settings, the record, Temporal, the model and each destination."""
    from cli.setup.checks import checks_for

    session.say_which_desk()
    problems: set[str] = set()
    for name, check in checks_for(session).items():
        try:
            session.terminal.print(f"ok    {name}: {await check(session)}")
        except DeskError as error:
            problem = "Not checked, for the reason above." if error.detail in problems else error.detail
            session.terminal.print(f"FAIL  {name}: {problem}", "red")
            problems.add(error.detail)
    return Exit.ERROR if problems else Exit.DONE


@app.command()
@with_session
async def backup(
    session: "Session",
    folder: Annotated[
        Path | None, Argument(metavar="[FOLDER]", help="A new one. Default: in the desk's backups/.")
    ] = None,
) -> Exit:
    """Copy this desk as it is now, while it runs. The copy can be started as a desk."""
    import asyncio

    from copydesk.operations.backup import back_up

    desk, terminal = session.desk, session.terminal
    if desk.database_url:
        raise Unavailable("not_embedded", "This desk's record is in PostgreSQL; back it up with pg_dump.")
    target = (folder or desk.home / "backups" / f"{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}").expanduser().resolve()
    await asyncio.to_thread(back_up, desk, _local_record(session), target)
    if not desk.temporal_file.exists():
        terminal.warn("This desk has no embedded Temporal, so its open runs need the cluster's own backup too.")
    terminal.note("The copy is a desk: to restore it, add .env, which holds keys and was left out, and start it there.")
    terminal.print(str(target))
    return Exit.DONE


@app.command()
@with_session
async def prune(
    session: "Session",
    days: Annotated[int, Option(min=0, max=36500, help="Of runs that ended more days ago than this.")] = 30,
) -> Exit:
    """Remove old runs' stream events, such as their text as it was written. The audit stays whole."""
    from cli.ui.display import plural
    from copydesk.record import events

    record = _local_record(session)
    before = datetime.now(UTC) - timedelta(days=days)
    total = 0
    cursor: int | None = 0
    while cursor is not None:
        removed, cursor = await record.write(events.prune, before, cursor, _EVENTS_AT_ONCE)
        total += removed
    session.terminal.print(f"Removed {plural(total, 'event')}. The audit, drafts and usage are as they were.")
    return Exit.DONE


@app.command()
@with_session
async def recover(session: "Session") -> Exit:
    """Take up the open runs that Temporal has lost, each where it stood."""
    from cli import background
    from cli.ui.display import plural
    from copydesk.operations.recover import LostRuns
    from copydesk.record import waits
    from copydesk.temporal.dispatcher import Dispatcher

    record, desk = _local_record(session), session.desk
    await background.ensure_desk(session, needs_model=await record.read(waits.working_runs) > 0)
    recovered = await LostRuns(record, Dispatcher(desk, record)).recover(desk.output)
    if recovered:
        session.terminal.print(f"Recovered {plural(len(recovered), 'run')}. Each goes on where it stood.")
    else:
        session.terminal.print("Temporal has every open run, so there was nothing to recover.")
    return Exit.DONE


@app.command()
@with_session
async def erase(
    session: "Session",
    run: RunId,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say which runs would be erased, and change nothing.")] = False,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Remove the texts of a closed run, and of those linked to it, for good. It is for an admin.

    Titles, paths, reasons and hashes stay. So do backups, output/, sources/ and published copies.
    It asks first, unless a script gives the run's whole id.
    """
    from cli.ui.display import show_erased
    from copydesk.models.requests import Erasure

    session.say_which_desk()
    found = await session.find_run(run)
    client, terminal = await session.clients.full(), session.terminal
    await session.ensure_desk()
    erasure = Erasure(reason=reason, approver=session.name)
    # A script is not asked if it gives the whole id. The start of an id could come to match another run.
    must_ask = not yes and (terminal.interactive or run != found.id)
    if dry_run or must_ask:
        planned = await client.erase(found.id, erasure.model_copy(update={"dry_run": True}))
        terminal.discard_type_ahead()
        show_erased(terminal, "This would erase, for good, the texts of", planned)
        if dry_run or not terminal.confirm("Erase them?"):
            terminal.json(planned)
            terminal.note("Nothing was erased.")
            return Exit.DONE if dry_run else Exit.REFUSED
    terminal.note("Erasing. The databases are rewritten, which takes a while.")
    erased = await client.erase(found.id, erasure)
    terminal.json(erased)
    show_erased(terminal, "Erased the texts of", erased)
    return Exit.DONE


def _local_record(session: "Session") -> "Record":
    """`backup`, `prune` and `recover` act on the record in this folder, so they need no token."""
    session.say_which_desk(local=True)
    if not session.desk.has_record:
        raise NotFound("no_record", f"{session.desk.home} has no record; run this on the desk itself.")
    return session.record()
