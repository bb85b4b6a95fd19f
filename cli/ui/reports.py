"""The tables and summaries of the commands that only read."""

from collections.abc import Sequence
from typing import get_args

from pydantic import BaseModel

from cli.ui import display
from cli.ui.publishing import local_time
from cli.ui.terminal import COMMAND, Terminal
from copydesk.common.text import excerpt
from copydesk.models.rules import Rule, RuleState
from copydesk.models.views import AuditEntry, Delivery, Gate, Item, Page, Run, UsageReport, UsageTotal, Version


class Verified(BaseModel):
    """What `verify --json` prints."""

    entries: int
    head: str
    sha256: str | None = None
    approvals: list[AuditEntry] = []
    delivered: int = 0
    deliveries: list[Delivery] = []
    differences: dict[str, list[str] | None] = {}


def show_inbox(terminal: Terminal, page: Page[Run]) -> None:
    rows = [
        (run.id, run.gate.kind, display.time_left(run.gate.expires_at), _label(run)) for run in page.items if run.gate
    ]
    if_empty = 'Nothing is waiting. Start an article with `copydesk write "your brief"`'
    _show_page(terminal, page, ("Run", "Gate", "Expires", "Title or brief"), rows, if_empty)


def show_runs(terminal: Terminal, page: Page[Run]) -> None:
    rows = [(run.id, _status(run), f"{run.created_at.astimezone():%m-%d %H:%M}", _label(run)) for run in page.items]
    _show_page(terminal, page, ("Run", "Status", "Started", "Title or brief"), rows, "There are no such runs.")


def _status(run: Run) -> str:
    return f"{run.status} ({run.wait.code.replace('_', ' ')})" if run.wait else run.status


def _label(run: Run) -> str:
    return excerpt(run.label, 60)


def show_usage(terminal: Terminal, report: UsageReport, days: int) -> None:
    rows = [(line.day, line.user, line.model, *_usage_figures(line)) for line in report.items]
    if rows:
        rows.append(("Total", None, None, *_usage_figures(report.total)))
    headings = (
        "Day (UTC)",
        "User",
        "Model",
        "Calls",
        "Tokens in",
        "Tokens out",
        "Cost",
        "Seconds",
        "Unreported",
        "Cached",
        "Saved",
    )
    _show_page(terminal, report, headings, rows, f"No model was called in the last {display.plural(days, 'day')}.")


def _usage_figures(line: UsageTotal) -> list[object]:
    def shown(figure: float | None, form: str) -> str:
        return "unknown" if figure is None else format(figure, form)

    return [
        *(line.calls, shown(line.input_tokens, ","), shown(line.output_tokens, ",")),
        *(shown(line.cost, ".4f"), shown(line.seconds, ".1f"), line.unreported_calls),
        *(shown(line.cached_tokens, ","), shown(line.saved, ".4f")),
    ]


def show_audit(terminal: Terminal, page: Page[AuditEntry], *, is_filtered: bool) -> None:
    headings = ("#", "When", "Run", "Action", "By", "Asked by", "Why")
    if_empty = "No entry matches." if is_filtered else "Nothing has been decided."
    _show_page(terminal, page, headings, [_audit_row(entry) for entry in page.items], if_empty)


def _audit_row(entry: AuditEntry) -> tuple[object, ...]:
    action = f"{entry.action} (refused: {entry.code})" if entry.code else entry.action
    who = f"{entry.approver} ({entry.identity}, {entry.channel})" if entry.approver else None
    asked = f"{entry.requester or '?'}, reopened by {entry.reopened_by}" if entry.reopened_by else entry.requester
    why = "(private)" if entry.withheld else entry.reason
    return (
        entry.seq,
        f"{entry.at.astimezone():%Y-%m-%d %H:%M}",
        entry.run or entry.detail.get("text"),
        action,
        who,
        asked,
        why,
    )


def show_rules(terminal: Terminal, page: Page[Rule]) -> None:
    in_order = sorted(page.items, key=lambda rule: get_args(RuleState).index(rule.state))
    rows = [
        (rule.id, rule.state, rule.profile or "all", rule.text, len(rule.seen_in), rule.decided_by) for rule in in_order
    ]
    if_empty = "There is no rule yet. One is proposed when editors make the same change in several articles."
    _show_page(terminal, page, ("Id", "State", "Profile", "Rule", "Seen in", "Decided by"), rows, if_empty)


def show_calendar(terminal: Terminal, page: Page[Delivery]) -> None:
    rows, last_day = [], ""
    for each in reversed(page.items):
        day, _, time = f"{each.at.astimezone():%Y-%m-%d %H:%M}".partition(" ")
        rows.append(
            ("" if day == last_day else day, time, each.state, each.destination, each.run, each.url or each.title)
        )
        last_day = day
    headings = ("Day", "Time", "State", "To", "Run", "Address or title")
    _show_page(terminal, page, headings, rows, "Nothing is scheduled, and nothing went out lately.")


def show_versions(terminal: Terminal, page: Page[Version]) -> None:
    rows = [
        (each.version, f"{each.at.astimezone():%Y-%m-%d %H:%M}", each.origin, each.by, each.reason)
        for each in page.items
    ]
    _show_page(terminal, page, ("Version", "When", "How", "By", "Why"), rows, "No draft has reached a gate yet.")


def _show_page(
    terminal: Terminal, page: Page[Item], headings: Sequence[str], rows: Sequence[Sequence[object]], if_empty: str
) -> None:
    if terminal.as_json:
        terminal.json(page)
    elif rows:
        terminal.table(headings, rows)
    else:
        terminal.print(if_empty)


def show_summary(terminal: Terminal, run: Run) -> None:
    terminal.print(f"Run {run.id}: {run.status}, at the {run.stage} stage", "bold")
    terminal.print(f"Brief: {excerpt(run.brief, 400)}" if run.brief else f"Submitted draft: {run.title}")
    if run.length:
        terminal.print(f"Length asked for: {run.length:,}")
    asked = f"Asked by {run.requester or 'an unnamed caller'} at {local_time(run.created_at)}"
    terminal.print(f"{asked}; {display.describe_usage(run.usage)}.", "dim")
    if run.reopened_from:
        terminal.print(f"Reopened from {run.reopened_from} by {run.reopened_by or 'an unnamed caller'}.", "dim")
    if run.purpose:
        terminal.print(f"The {run.purpose} of {run.based_on}.", "dim")
    if later := run.superseded_by:
        terminal.print(f"It was {later.relation.replace('_', ' ')} {later.run}.", "yellow")
    for other in run.outdated_by:
        terminal.print(
            f"Another piece of this story was corrected or retracted, in {other}. Check this one too.", "yellow"
        )
    if run.story_usage:
        terminal.print(f"The whole story: {display.describe_usage(run.story_usage)}.", "dim")
    if run.erased_at:
        terminal.print(f"Its texts were erased at {local_time(run.erased_at)}.", "yellow")
    if run.wait:
        terminal.print(display.describe_wait(run.wait), "yellow")


def show_how_to_answer(terminal: Terminal, run: Run, gate: Gate, temporal_command: str | None) -> None:
    terminal.print("\nTo answer:")
    for way in display.ways_to_answer(run, gate):
        terminal.print(f"  {way.replace('copydesk', COMMAND, 1)}", "cyan")
    if temporal_command:
        terminal.print("With Temporal's own CLI, on a desk that accepts direct signals:")
        terminal.print(f"  {temporal_command}", "cyan")


def show_draft_or_reply(terminal: Terminal, run: Run) -> None:
    if run.kind == "chat":
        display.show_reply(terminal, run.reply or "")
    elif run.reply is not None:  # A single step. `show_end` prints its result.
        terminal.print()
    elif run.draft and terminal.results.is_terminal:
        terminal.markdown(run.draft)
        terminal.print()
    elif run.draft:
        display.show_raw(terminal, run.draft, "The draft")
