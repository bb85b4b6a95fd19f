"""The commands for a piece that is approved: moving, correcting, retracting and adapting it, and the calendar."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from cli.commands import options
from cli.commands.options import Approver, Json, Reason, RunId, length_fields
from cli.commands.runner import with_session
from cli.commands.write import Form, Yes
from cli.exits import Exit

if TYPE_CHECKING:
    from cli.session import Session
    from copydesk.models.views import Run

app = Typer()
Why = Annotated[str | None, Argument(metavar="[REASON]", help="What is wrong with it, for the record.")]
WhyFlag = Annotated[str | None, Option("--reason", help="The same as REASON.")]


@app.command()
@with_session
async def reschedule(
    session: "Session",
    run: RunId,
    time: Annotated[str, Argument(metavar="TIME", help='"2027-03-04 09:00" in your time zone, or "now".')],
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Move a scheduled piece. It goes back to its write gate, and needs a new yes."""
    from copydesk.editorial.typed_times import moment_typed
    from copydesk.models.requests import Rescheduling
    from copydesk.models.views import Pending

    asked = Rescheduling(publish_at=moment_typed(time), reason=reason, approver=session.name)
    found = await _with_a_desk(session, run)
    outcome = await session.clients.ask(lambda client: client.reschedule(found.id, asked))
    if isinstance(outcome, Pending):
        session.terminal.json(outcome)
        session.terminal.warn(outcome.detail)
        return Exit.WAITING
    session.terminal.print("It is no longer scheduled, and goes out only after a new yes.")
    return await _at_its_gate(session, outcome)


@app.command()
@with_session
async def correct(
    session: "Session",
    run: RunId,
    why: Why = None,
    why_flag: WhyFlag = None,
    note: Annotated[str | None, Option(help="A correction note for readers, added to the text.")] = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Open a write gate on an approved piece, for the same file and the same posts."""
    from copydesk.models.requests import Correction

    asked = Correction(reason=_required(why or why_flag), note=note, approver=session.name)
    found = await _with_a_desk(session, run)
    return await _at_its_gate(session, await (await session.clients.full()).correct(found.id, asked))


@app.command()
@with_session
async def retract(
    session: "Session",
    run: RunId,
    why: Why = None,
    why_flag: WhyFlag = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Open a gate that asks whether to take a piece's posts down. Its file stays."""
    from copydesk.models.requests import Retraction

    asked = Retraction(reason=_required(why or why_flag), approver=session.name)
    found = await _with_a_desk(session, run)
    return await _at_its_gate(session, await (await session.clients.full()).retract(found.id, asked))


@app.command()
@with_session
async def adapt(
    session: "Session",
    run: RunId,
    profile: options.Profile = None,
    language: Annotated[str | None, Option(help="Default: the story's.")] = None,
    length: Annotated[str | None, Option(metavar="N", help="In words, or in characters for Chinese.")] = None,
    form: Form = None,
    brief: Annotated[str, Option(help="What is to be different.", show_default=False)] = "",
    destinations: options.Destinations = None,
    yes: Yes = False,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Write an approved story anew for another profile, language or length, from the same sources."""
    from cli.gate_loop import GateLoop
    from cli.package_options import destinations_named
    from copydesk.models.requests import Adaptation

    named = destinations_named(destinations)
    fields = {"profile": profile, "language": language, "format": form, "brief": brief, "destinations": named}
    asked = Adaptation.model_validate(fields | length_fields(length) | {"approver": session.name})
    found = await _with_a_desk(session, run, needs_model=True)
    session.say_which_model()
    started = await (await session.clients.full()).adapt(found.id, asked)
    session.unfinished_run = started.id
    session.terminal.note(f"Run: {started.id}")
    return await GateLoop(session, started.id, yes=yes, destinations=named).follow()


@app.command()
@with_session
async def calendar(
    session: "Session",
    days: Annotated[int, Option(min=0, max=3650, help="How far back.")] = 14,
    as_json: Json = False,
) -> Exit:
    """List what is scheduled and what went out, by day."""
    from cli.ui.reports import show_calendar
    from copydesk.common import limits
    from copydesk.models.views import Delivery, Page

    session.say_which_desk()
    page = Page[Delivery](items=[])
    if session.has_record:
        since = datetime.now(UTC) - timedelta(days=days)
        await session.start_desk_if_a_run_is_stuck()
        page = await session.clients.read(lambda client: client.deliveries(since, limit=limits.PAGE_ITEMS))
    show_calendar(session.terminal, page)
    return Exit.DONE


def _required(reason: str | None) -> str:
    from copydesk.errors import Invalid

    if not (reason and reason.strip()):
        raise Invalid("reason_required", "Say what is wrong with the piece, after the run's id.")
    return reason


async def _with_a_desk(session: "Session", run: str, *, needs_model: bool = False) -> "Run":
    session.say_which_desk()
    found = await session.find_run(run)
    await session.ensure_desk(needs_model=needs_model)
    return found


async def _at_its_gate(session: "Session", run: "Run") -> Exit:
    """A person at a terminal is asked at once. A script is told where the run waits."""
    from cli import decisions
    from cli.gate_loop import GateLoop

    if session.terminal.interactive:
        session.unfinished_run, session.reason = run.id, None
        session.terminal.note(f"Run: {run.id}")
        return await GateLoop(session, run.id).follow()
    run = await decisions.run_at_rest(session, run.id)
    session.terminal.json(run)
    decisions.say_what_is_next(session, run)
    return Exit.DONE
