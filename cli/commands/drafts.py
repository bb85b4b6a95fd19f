"""The commands for a draft that a person brings, and for its findings and versions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from cli.commands import options
from cli.commands.options import Approver, Json, Profile, RunId, Sources
from cli.commands.runner import with_session
from cli.commands.write import Form, Replans, Review, Yes, request_of, start_and_follow
from cli.exits import Exit
from cli.ui.answers import given

if TYPE_CHECKING:
    from cli.session import Session

app = Typer()
DraftPath = Annotated[Path, Argument(metavar="FILE", help="Markdown, text or docx.")]


@app.command()
@with_session
async def submit(
    session: "Session",
    context: Context,
    file: DraftPath,
    sources: Sources = None,
    brief: Annotated[str | None, Option(help="What the draft was meant to be, for reviewers and revisions.")] = None,
    length: options.Length = None,
    profile: Profile = None,
    form: Form = None,
    review: Review = False,
    expires_in: options.ExpiresIn = None,
    replans: Replans = None,
    tokens: options.BudgetTokens = None,
    cost: options.BudgetCost = None,
    steps: options.BudgetSteps = None,
    seconds: options.BudgetSeconds = None,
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
    yes: Yes = False,
    reason: options.Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Bring a draft to the write gate as it is, with its claims beside their sources.

    No model is called, unless you give --review or ask for a revision.
    """
    from cli.package_options import package_fields, pictures_beside
    from cli.sources import draft_fields

    draft = await draft_fields(file)
    package = package_fields(session, context.params, pictures_beside(file, str(draft.get("draft", ""))))
    return await start_and_follow(session, request_of(context) | draft | package, yes=yes)


@app.command()
@with_session
async def check(
    session: "Session",
    file: DraftPath,
    sources: Sources = None,
    profile: Profile = None,
    every: Annotated[bool, Option("--all", help="Also show the claims that match, with their passages.")] = False,
    as_json: Json = False,
) -> Exit:
    """Check a draft against its sources and the desk's rules, and store nothing.

    Exits with 5 if there is a finding, or a claim that matches no source.
    """
    from cli.sources import draft_fields, resolve_source
    from cli.ui.claims import Review
    from copydesk.editorial.sources.gather import SourceGatherer
    from copydesk.models.requests import CheckRequest
    from copydesk.operations.check import check_text

    draft = await draft_fields(file)
    entries = [resolve_source(session, name) for name in sources or []]
    fields = given(text=draft.get("draft"), file=draft.get("draft_file"), sources=entries, profile=profile)
    request = CheckRequest.model_validate(fields)
    if session.has_record:  # Its accepted rules are there.
        checked = await (await session.clients.full()).check(request)
    else:  # A local client would create the desk's record.
        checked = await check_text(session.desk, request, SourceGatherer(session.desk), by_a_model=False)
    session.terminal.json(checked)
    review = Review(session.terminal, checked.claims, checked.claim_counts, checked.findings)
    review.show(every_claim=every, with_ids=False)
    if checked.claim_counts is None and not sources:
        session.terminal.print("No source was given, so no claim was checked. Give one with --source.", "dim")
    if review.needs_attention:
        return Exit.FOUND
    session.terminal.print("Nothing was found.")
    return Exit.DONE


@app.command()
@with_session
async def claims(session: "Session", run: RunId, as_json: Json = False) -> Exit:
    """Show each claim of a waiting draft beside its passages."""
    from cli.decisions import write_gate_of
    from cli.ui.claims import Review
    from copydesk.models.views import Page

    gate = write_gate_of(await session.find_run(run))
    session.terminal.json(Page(items=gate.claims))
    if gate.claim_counts is None:
        session.terminal.print("This draft has no sources, so no claim was checked.")
    Review.of(session.terminal, gate).show(every_claim=True)
    return Exit.DONE


@app.command()
@with_session
async def dismiss(
    session: "Session",
    run: RunId,
    finding: Annotated[str, Argument(metavar="FINDING", help="Its id, as `copydesk show` prints it.")],
    reason: Annotated[str, Option("--reason", help="Why it needs no change, for the audit.")],
    approver: Approver = None,
    as_json: Json = False,
) -> Exit:
    """Set a finding aside, for as long as its passage stands."""
    from copydesk.models.requests import Dismissal

    session.say_which_desk()
    found = await session.find_run(run)
    dismissal = Dismissal(finding=finding, reason=reason, approver=session.name)
    entry = await session.clients.ask(lambda client: client.dismiss(found.id, dismissal))
    session.terminal.json(entry)
    session.terminal.print(f"Recorded: finding {finding} dismissed by {entry.approver}. The gate is still open.")
    return Exit.DONE


@app.command()
@with_session
async def versions(
    session: "Session",
    run: RunId,
    number: Annotated[int | None, Argument(metavar="[N]", min=1, help="Print this version's text.")] = None,
    as_json: Json = False,
) -> Exit:
    """List a draft's versions. `edit --version N` goes back to one."""
    from cli.ui import display, reports
    from copydesk.common import limits
    from copydesk.errors import Invalid

    found = await session.find_run(run)
    page = await session.clients.read(lambda client: client.versions(found.id, limit=limits.PAGE_ITEMS))
    if number is None:
        reports.show_versions(session.terminal, page)
    elif number > len(page.items):
        raise Invalid("unknown_version", f"There is no version {number}: this draft has {len(page.items)}.")
    else:
        session.terminal.json(page.items[number - 1])
        display.show_raw(session.terminal, page.items[number - 1].content, f"Version {number}")
    return Exit.DONE
