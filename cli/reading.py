"""The commands that only read. They make no desk where there is none."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from rich.markdown import Markdown

from cli import exporting, showing
from cli.exits import Exit
from cli.session import Session
from cli.terminal import COMMAND, visible
from copydesk.common import limits
from copydesk.common.text import excerpt
from copydesk.config import pid_files
from copydesk.errors import DeskError
from copydesk.models.views import AuditEntry, Item, Page, Run, UsageReport, UsageTotal


async def _begin(session: Session) -> bool:
    """Whether there is anything to read. A desk is started only if what is read would otherwise stay stale."""
    session.say_which_desk()
    if session.remote_url:
        return True
    session.desk.settings()
    if not session.has_record:
        return False
    from copydesk.client import Copydesk

    client = await session.client()
    idle = not pid_files.first(session.desk, *pid_files.OWN_PARTS)
    if idle and isinstance(client, Copydesk) and await client.needs_a_worker():
        try:
            await session.need_desk()
        except DeskError as error:
            session.terminal.warn(error.detail)
    return True


async def _all_pages(fetch: Callable[[str | None], Awaitable[Page[Item]]]) -> list[Item]:
    page = await fetch(None)
    items = list(page.items)
    while page.next:
        page = await fetch(page.next)
        items += page.items
    return items


async def inbox(session: Session) -> Exit:
    waiting: list[Run] = []
    if await _begin(session):
        client = await session.client()
        waiting = await _all_pages(lambda cursor: client.inbox(cursor, limits.PAGE_ITEMS))
    rows = [(run.id, run.gate.kind, showing.time_left(run.gate.expires_at), _label(run)) for run in waiting if run.gate]
    return _list(
        session,
        Page(items=waiting),
        ("Run", "Gate", "Expires", "Title or brief"),
        rows,
        'Nothing is waiting. Start an article with `copydesk write "your brief"`',
    )


async def runs(session: Session, wanted: dict[str, Any], limit: int) -> Exit:
    page = Page[Run](items=[])
    if await _begin(session):
        page = await (await session.client()).runs(**wanted, limit=limit)
    rows = [(run.id, _status(run), f"{run.created_at.astimezone():%m-%d %H:%M}", _label(run)) for run in page.items]
    return _list(session, page, ("Run", "Status", "Started", "Title or brief"), rows, "There are no such runs.")


async def usage(session: Session, days: int, requester: str | None) -> Exit:
    page = UsageReport(items=[])
    if await _begin(session):
        page = await (await session.client()).usage(datetime.now(UTC).date() - timedelta(days=days - 1), requester)

    def figures(line: UsageTotal) -> list[object]:
        forms = ((line.input_tokens, ","), (line.output_tokens, ","), (line.cost, ".4f"), (line.seconds, ".1f"))
        known = ("unknown" if figure is None else format(figure, form) for figure, form in forms)
        return [line.calls, *known, line.unreported_calls]

    rows = [(line.day, line.user, line.model, *figures(line)) for line in page.items]
    rows += [("Total", None, None, *figures(page.total))] if rows else []
    headings = ("Day (UTC)", "User", "Model", "Calls", "Tokens in", "Tokens out", "Cost", "Seconds", "Unreported")
    return _list(session, page, headings, rows, f"No model was called in the last {showing.counted(days, 'day')}.")


def _status(run: Run) -> str:
    return f"{run.status} ({run.wait.code.replace('_', ' ')})" if run.wait else run.status


def _label(run: Run) -> str:
    return excerpt(run.label, 60)


def _list(
    session: Session, page: Page[Item], headings: tuple[str, ...], rows: Sequence[Sequence[object]], if_empty: str
) -> Exit:
    if session.terminal.as_json:
        session.terminal.json(page)
    elif rows:
        session.terminal.table(headings, rows)
    else:
        session.terminal.tell(if_empty)
    return Exit.DONE


async def show(session: Session, typed: str) -> Exit:
    await _begin(session)
    run, terminal = await session.find(typed), session.terminal
    if terminal.as_json:
        terminal.json(run)
        return Exit.DONE
    terminal.tell(f"Run {run.id}: {run.status}, at the {run.stage} stage", "bold")
    terminal.tell(f"Brief: {excerpt(run.brief, 400)}")
    if run.length:
        terminal.tell(f"Length asked for: {run.length:,}")
    asked = f"Asked by {run.requester or 'an unnamed caller'} at {showing.local_time(run.created_at)}"
    terminal.tell(f"{asked}; {showing.spent(run.usage)}.", "dim")
    _tell_its_story(session, run)
    if run.wait:
        terminal.tell(showing.waiting(run.wait), "yellow")
    if run.gate:
        showing.show_gate(session, run.gate)
        terminal.tell("\nTo answer:")
        for way in showing.ways_to_answer(run, run.gate):
            terminal.tell(f"  {way.replace('copydesk', COMMAND, 1)}", "cyan")
        terminal.tell("With Temporal's own CLI, on a desk that accepts direct signals:")
        terminal.tell(f"  {showing.temporal_command(session, run, run.gate)}", "cyan")
        return Exit.DONE
    if run.kind == "chat":
        showing.show_reply(terminal, run.reply or "")
    elif run.reply is not None:
        terminal.tell()
    elif run.draft and terminal.results.is_terminal:
        terminal.results.print("", Markdown(visible(run.draft), hyperlinks=False), "")
    elif run.draft:
        showing.show_source(terminal, run.draft, "The draft")
    if run.file:
        terminal.tell(showing.approval(await (await session.client()).receipt(run.id)))
    if not run.status.is_open:
        showing.show_end(session, run)
    return Exit.DONE


def _tell_its_story(session: Session, run: Run) -> None:
    if run.reopened_from:
        session.terminal.tell(f"Reopened from {run.reopened_from} by {run.reopened_by or 'an unnamed caller'}.", "dim")
    if run.story_usage:
        session.terminal.tell(f"The whole story: {showing.spent(run.story_usage)}.", "dim")
    if run.erased_at:
        session.terminal.tell(f"Its texts were erased at {showing.local_time(run.erased_at)}.", "yellow")


async def audit(session: Session, typed: str | None, form: str, wanted: dict[str, Any]) -> Exit:
    entries: list[AuditEntry] = []
    if await _begin(session) or typed:
        run = (await session.find(typed)).id if typed else None
        client = await session.client()
        entries = await _all_pages(lambda cursor: client.audit(run, cursor, limits.PAGE_ITEMS, **wanted))
    if form == "table" or session.terminal.as_json:
        headings = ("#", "When", "Run", "Action", "By", "Asked by", "Why")
        if_empty = "No entry matches." if any(wanted.values()) else "Nothing has been decided."
        return _list(session, Page(items=entries), headings, [*map(_audit_row, entries)], if_empty)
    exporting.export(entries, form)
    return Exit.DONE


def _audit_row(entry: AuditEntry) -> tuple[object, ...]:
    action = f"{entry.action} (refused: {entry.code})" if entry.code else entry.action
    who = entry.approver and f"{entry.approver} ({entry.identity}, {entry.channel})"
    asked = f"{entry.requester or '?'}, reopened by {entry.reopened_by}" if entry.reopened_by else entry.requester
    why = "(private)" if entry.withheld else entry.reason
    return entry.seq, f"{entry.at.astimezone():%Y-%m-%d %H:%M}", entry.run, action, who, asked, why
