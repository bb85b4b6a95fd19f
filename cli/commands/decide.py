"""The commands that make one decision about a run, and return."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from cli.commands import options
from cli.commands.options import Approver, GateId, Json, Reason, RunId
from cli.commands.runner import with_session
from cli.exits import Exit
from cli.ui.answers import Fields, given, title_answer

if TYPE_CHECKING:
    from cli.session import Session

app = Typer()


@app.command()
@with_session
async def pick(
    session: "Session",
    run: RunId,
    answer: Annotated[str | None, Argument(metavar="[CHOICE]", help="A title's number, or your own title.")] = None,
    choice: Annotated[int | None, Option(help="A title's number.")] = None,
    title: Annotated[str | None, Option(help="Your own title, even if it is a number.")] = None,
    gate: GateId = None,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Choose a run's title."""
    fields = title_answer(answer) if answer else {}
    return await _answer_gate(session, run, gate, "pick", fields | given(choice=choice, title=title))


@app.command()
@with_session
async def approve(
    session: "Session",
    run: RunId,
    gate: GateId = None,
    reason: Reason = None,
    tokens: options.BudgetTokens = None,
    cost: options.BudgetCost = None,
    steps: options.BudgetSteps = None,
    seconds: options.BudgetSeconds = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Approve a write, an outline, a delivery or a retraction, or let a halted run try again."""
    budget = given(tokens=tokens, cost=cost, steps=steps, seconds=seconds)
    return await _answer_gate(session, run, gate, "approve", given(budget=budget or None))


@app.command()
@with_session
async def reject(
    session: "Session",
    run: RunId,
    gate: GateId = None,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """End a run with a no. Its draft is kept."""
    return await _answer_gate(session, run, gate, "reject", {})


@app.command()
@with_session
async def back(
    session: "Session",
    run: RunId,
    gate: GateId = None,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Give up a revision or a delivery that halted, and return to the gate before it."""
    return await _answer_gate(session, run, gate, "back", {})


@app.command()
@with_session
async def arrived(
    session: "Session",
    run: RunId,
    gate: GateId = None,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Say that a delivery which may have arrived did, so that it is not sent again."""
    return await _answer_gate(session, run, gate, "arrived", {})


@app.command()
@with_session
async def revise(
    session: "Session",
    run: RunId,
    note: Annotated[str | None, Argument(metavar="[NOTE]", help="What to change. Earlier notes still hold.")] = None,
    section: Annotated[str | None, Option(help="Only this section of a draft: its heading, or its number.")] = None,
    passage: Annotated[str | None, Option(metavar="TEXT", help="Only these words of a draft, copied exactly.")] = None,
    findings: Annotated[
        list[str] | None,
        Option("--finding", metavar="ID", help="Mend this finding. Needs no NOTE. Repeatable."),
    ] = None,
    remember: Annotated[bool, Option("--remember", help="Also propose NOTE as a house rule.")] = False,
    gate: GateId = None,
    note_flag: Annotated[str | None, Option("--reason", help="The same as NOTE.")] = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Ask the model for other titles, or to change an outline or a draft."""
    from cli import decisions

    session.say_which_desk()
    found = await session.find_run(run)
    selection = None if passage is None else decisions.selection_of(passage, decisions.write_gate_of(found))
    fields = given(action="revise", reason=note or note_flag, section=section, selection=selection, findings=findings)
    return await decisions.decide(session, found, gate, fields | given(remember=remember or None))


@app.command()
@with_session
async def edit(
    session: "Session",
    context: Context,
    run: RunId,
    path: Annotated[str | None, Option(help="Where to write, in output/. Name a file there to replace it.")] = None,
    content: Annotated[str | None, Option(help="The new text.")] = None,
    file: Annotated[Path | None, Option(help="Take the new text from this file.")] = None,
    apply: Annotated[list[str] | None, Option(metavar="ID", help="Take a finding's replacement. Repeatable.")] = None,
    version: Annotated[int | None, Option(metavar="N", help="Go back to this version; `versions` lists them.")] = None,
    sources: options.Sources = None,
    slug: options.Slug = None,
    description: options.Description = None,
    tags: options.Tags = None,
    categories: options.Categories = None,
    author: options.Author = None,
    date: options.Date = None,
    cover: options.Cover = None,
    cover_alt: options.CoverAlt = None,
    pictures: options.Pictures = None,
    destinations: options.Destinations = None,
    publish_at: options.PublishAt = None,
    gate: GateId = None,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Change an outline, or a draft's text, path, sources or package, which opens a new gate.

    If you do not say what to change, the draft opens in $EDITOR.
    """
    from cli import decisions
    from cli.package_options import package_fields
    from cli.sources import resolve_source
    from cli.ui.prompts import edit_in_editor
    from copydesk.desk import read_text
    from copydesk.errors import Invalid
    from copydesk.models.requests import Action

    session.say_which_desk()
    found = await session.find_run(run)
    added = [resolve_source(session, name) for name in sources] if sources else None
    fields = given(path=path, apply=apply, version=version, sources=added)
    fields |= package_fields(session, context.params, is_an_edit=True)
    if file is not None:
        if content is not None:
            raise Invalid("invalid_decision", "Give either --content or --file, not both.")
        content = read_text(file)
    elif not fields and content is None:
        if not session.terminal.interactive:
            raise Invalid(
                "invalid_decision",
                "Say what to change, with --path, --content, --file, --apply, --version, --source or the like.",
            )
        shown = decisions.open_gate_for(found, Action.EDIT)
        content = edit_in_editor(session.terminal, shown.content or "")
        if content is None:
            return Exit.WAITING
        gate = gate or shown.id
    return await decisions.decide(session, found, gate, given(action=Action.EDIT, content=content) | fields)


@app.command()
@with_session
async def cancel(
    session: "Session", run: RunId, reason: Reason = None, approver: Approver = None, as_json: Json = False
) -> Exit:
    """End a run wherever it stands, and withdraw it if it is scheduled. Its draft is kept."""
    from cli.ui.display import show_end
    from copydesk.models.requests import Cancellation
    from copydesk.models.views import Pending

    session.say_which_desk()
    found = await session.find_run(run)
    if found.status.is_open:
        await session.ensure_desk()
    cancellation = Cancellation(reason=reason, approver=session.name)
    outcome = await session.clients.ask(lambda client: client.cancel(found.id, cancellation))
    session.terminal.json(outcome)
    if isinstance(outcome, Pending):
        session.terminal.warn(outcome.detail)
        return Exit.WAITING
    show_end(session.terminal, outcome, session.output_folder)
    return Exit.DONE


@app.command()
@with_session
async def reopen(
    session: "Session",
    run: RunId,
    expires_in: Annotated[float | None, Option(metavar="SECONDS", help="Default: as in the closed run.")] = None,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Start a new run from a closed run's draft, with no model call."""
    from cli import decisions
    from copydesk.models.requests import Reopening

    session.say_which_desk()
    reopening = Reopening(expires_in=expires_in, approver=session.name, reason=reason)
    closed = await session.find_run(run)
    client = await session.clients.full()
    await session.ensure_desk()
    reopened = await client.reopen(closed.id, reopening)
    reopened = await client.get(reopened.id, wait=decisions.SETTLE_SECONDS)
    session.terminal.json(reopened)
    decisions.say_what_is_next(session, reopened)
    return Exit.DONE


async def _answer_gate(session: "Session", run: str, gate: str | None, action: str, fields: Fields) -> Exit:
    from cli import decisions

    session.say_which_desk()
    return await decisions.decide(session, await session.find_run(run), gate, {"action": action, **fields})
