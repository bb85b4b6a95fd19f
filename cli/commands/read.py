"""The commands that read runs, the audit and usage. They make no desk where there is none."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from cli.commands.options import Approver, AskedBy, DecidedBy, Json, Reason, RunId, to_look_for
from cli.commands.runner import with_session
from cli.exits import Exit
from copydesk.common import limits

if TYPE_CHECKING:
    from cli.session import Session
    from copydesk.models.views import Item, Page

app = Typer()


@app.command()
@with_session
async def inbox(
    session: "Session",
    review: Annotated[bool, Option("--review", help="Show each open gate in turn, and ask.")] = False,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """List what waits for a person, soonest expiry first."""
    from cli.ui.reports import show_inbox
    from copydesk.models.views import Page, Run

    if review:
        return await _review(session)
    waiting: list[Run] = []
    if await _prepare_to_read(session):
        waiting = await session.clients.read(lambda client: _all_pages(partial(client.inbox, limit=limits.PAGE_ITEMS)))
    show_inbox(session.terminal, Page(items=waiting))
    return Exit.DONE


async def _review(session: "Session") -> Exit:
    """Asks about each waiting run once. It never waits for a model, so runs work while the person reads the next."""
    from cli.gate_loop import GateLoop
    from copydesk.common.text import excerpt
    from copydesk.models.views import GateKind, Page, Run

    session.say_which_desk()
    terminal, left = session.terminal, Page[Run](items=[])
    if session.has_record:
        client = await session.clients.full()
        waiting = (await client.inbox(limit=limits.PAGE_ITEMS)).items
        if waiting:
            needs_model = any(run.gate and run.gate.kind is not GateKind.WRITE for run in waiting)
            await session.ensure_desk(needs_model=needs_model)
        for number, run in enumerate(waiting, 1):
            terminal.print(f"\n{number} of {len(waiting)}: {run.id}: {excerpt(run.brief or run.label, 200)}", "bold")
            answered = await GateLoop(session, run.id).answer_open_gate()
            # On a pipe, the lines that follow an answer which did not count were meant for other gates.
            if terminal.input_ended or not (answered or terminal.interactive):
                break
        left = await client.inbox()
    terminal.json(left)
    terminal.print(f"\nStill waiting: {len(left.items)}{' and more' if left.next else ''}.")
    return Exit.WAITING if left.items else Exit.DONE


@app.command()
@with_session
async def runs(
    session: "Session",
    status: Annotated[
        Literal["working", "waiting", "halted", "scheduled", "done", "rejected", "expired", "cancelled"] | None,
        Option(case_sensitive=False, help="Only runs with this status."),
    ] = None,
    limit: Annotated[int, Option(min=1, max=1000, help="How many.")] = 30,
    search: Annotated[
        str | None,
        Option(metavar="WORDS", callback=to_look_for, help="In a title, a brief, a name or your messages in a chat."),
    ] = None,
    requester: AskedBy = None,
    decided_by: DecidedBy = None,
    kind: Annotated[Literal["article", "chat"] | None, Option(case_sensitive=False, help="Only these.")] = None,
    as_json: Json = False,
) -> Exit:
    """List runs, newest first."""
    from cli.ui.reports import show_runs
    from copydesk.models.views import Page, Run, Status

    page = Page[Run](items=[])
    if await _prepare_to_read(session):
        wanted = Status(status) if status else None
        page = await session.clients.read(
            lambda client: client.runs(
                wanted, limit=limit, search=search, requester=requester, approver=decided_by, kind=kind
            )
        )
    show_runs(session.terminal, page)
    return Exit.DONE


@app.command()
@with_session
async def show(session: "Session", run: RunId, as_json: Json = False) -> Exit:
    """Show a run: its gate and how to answer it, or its draft and receipt."""
    from cli.ui import display, reports

    await _prepare_to_read(session)
    found, terminal = await session.find_run(run), session.terminal
    if as_json:
        terminal.json(found)
        return Exit.DONE
    reports.show_summary(terminal, found)
    if found.gate:
        display.show_gate(terminal, found.gate, session.output_folder)
        local_desk = None if session.remote_url else session.desk
        signal = display.temporal_command(found, found.gate, session.name, local_desk)
        reports.show_how_to_answer(terminal, found, found.gate, signal)
        return Exit.DONE
    reports.show_draft_or_reply(terminal, found)
    if found.file:
        receipt = await session.clients.read(lambda client: client.receipt(found.id))
        terminal.print(display.describe_approval(receipt))
        display.show_findings_at_the_yes(terminal, receipt)
    if not found.status.is_open or found.status == "scheduled":
        display.show_end(terminal, found, session.output_folder)
    return Exit.DONE


@app.command()
@with_session
async def audit(
    session: "Session",
    run: Annotated[str | None, Argument(metavar="[RUN]", help="Only this run's entries.")] = None,
    run_flag: Annotated[str | None, Option("--run", hidden=True)] = None,
    form: Annotated[
        Literal["table", "jsonl", "csv"], Option("--format", case_sensitive=False, help="For reading, or to export.")
    ] = "table",
    story: Annotated[bool, Option("--story", help="Also those of the runs that are linked to RUN.")] = False,
    requester: AskedBy = None,
    decided_by: DecidedBy = None,
    action: Annotated[str | None, Option(callback=to_look_for, help="Only this, such as approve or reject.")] = None,
    outcome: Annotated[Literal["counted", "refused"] | None, Option(case_sensitive=False, help="Only these.")] = None,
    as_json: Json = False,
) -> Exit:
    """List or export every decision, counted or refused."""
    from cli.ui.export import export_audit
    from cli.ui.reports import show_audit
    from copydesk.models.views import AuditEntry, Page

    typed = run or run_flag
    entries: list[AuditEntry] = []
    if await _prepare_to_read(session) or typed:
        run_id = (await session.find_run(typed)).id if typed else None
        entries = await session.clients.read(
            lambda client: _all_pages(
                partial(
                    client.audit,
                    run_id,
                    limit=limits.PAGE_ITEMS,
                    story=story,
                    requester=requester,
                    approver=decided_by,
                    action=action,
                    outcome=outcome,
                )
            )
        )
    if form == "table" or as_json:
        is_filtered = any((story, requester, decided_by, action, outcome))
        show_audit(session.terminal, Page(items=entries), is_filtered=is_filtered)
    else:
        export_audit(entries, form)
    return Exit.DONE


@app.command()
@with_session
async def usage(
    session: "Session",
    days: Annotated[int, Option(min=1, max=36500, help="How far back, today included.")] = 30,
    requester: AskedBy = None,
    as_json: Json = False,
) -> Exit:
    """Report model calls, tokens and cost by day, user and model, and their total."""
    from cli.ui.reports import show_usage
    from copydesk.models.views import UsageReport

    report = UsageReport(items=[])
    if await _prepare_to_read(session):
        since = datetime.now(UTC).date() - timedelta(days=days - 1)
        report = await session.clients.read(lambda client: client.usage(since, requester))
    show_usage(session.terminal, report, days)
    return Exit.DONE


async def _prepare_to_read(session: "Session") -> bool:
    """Returns whether there is a record to read. It starts a desk only if some run is stuck without a worker."""
    session.say_which_desk()
    if not session.remote_url:
        session.desk.settings()  # Raises for broken settings.
    await session.start_desk_if_a_run_is_stuck()
    return session.has_record


async def _all_pages(fetch: Callable[[str | None], Awaitable["Page[Item]"]]) -> list["Item"]:
    page = await fetch(None)
    items = list(page.items)
    while page.next:
        page = await fetch(page.next)
        items += page.items
    return items
