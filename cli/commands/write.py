"""The commands that start articles, and `resume`, which goes on with one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Context, Option, Typer

from cli.commands import options
from cli.commands.options import Language, Length, Profile, Search, Sources, length_fields
from cli.commands.runner import with_session
from cli.exits import Exit
from cli.ui.answers import Fields, given

if TYPE_CHECKING:
    from cli.session import Session
    from copydesk.models.requests import RunRequest

app = Typer()


Yes = Annotated[bool, Option("--yes", "-y", help="Take the first title and approve unseen. The audit says so.")]
AutoTitle = Annotated[bool, Option("--auto-title", help="Take the first title that passes the check.")]
Form = Annotated[
    Literal["md", "hugo", "html", "wechat", "docx", "txt"] | None,
    Option("--format", case_sensitive=False, help="Default: the profile's."),
]
Audience = Annotated[str | None, Option(help="Who it is for. Default: the profile's.")]
Angle = Annotated[str | None, Option(help="What it is to argue or bring out.")]
Review = Annotated[bool, Option("--review", help="Have three models review the draft: facts, style and rules.")]
ReviewOutline = Annotated[bool, Option("--review-outline", help="Ask about the outline too.")]
Replans = Annotated[int | None, Option(help="Times an expired gate is opened again. Default: 1.")]

_BUDGET_FLAGS = ("tokens", "cost", "steps", "seconds")
_REQUEST_FLAGS = (
    *("brief", "title", "auto_title", "language", "audience", "angle", "profile"),
    *("sources", "search", "review", "review_outline", "expires_in", "replans"),
)


def request_of(context: Context) -> Fields:
    flags = context.params
    budget = given(**{name: flags[name] for name in _BUDGET_FLAGS}) or None
    fields = given(**{name: flags.get(name) for name in _REQUEST_FLAGS}, format=flags["form"], budget=budget)
    return fields | length_fields(flags["length"])


@app.command()
@with_session
async def write(
    session: "Session",
    context: Context,
    brief: Annotated[str, Argument(metavar="BRIEF", help="What to write, in any language.")],
    title: Annotated[str | None, Option(help="Use this title, and skip the title stage.")] = None,
    auto_title: AutoTitle = False,
    length: Length = None,
    language: Language = None,
    audience: Audience = None,
    angle: Angle = None,
    profile: Profile = None,
    form: Form = None,
    sources: Sources = None,
    search: Search = False,
    review: Review = False,
    review_outline: ReviewOutline = False,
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
    approver: options.Approver = None,
    as_json: options.Json = False,
) -> Exit:
    """Write an article, asking you for the title and for approval.

    Answers can be piped, a line for each gate: printf '1\\nyes\\n' | copydesk write "A brief"

    With no model set, a small one runs on this computer. `copydesk init` sets a better one.
    """
    from cli.package_options import package_fields

    return await start_and_follow(session, request_of(context) | package_fields(session, context.params), yes=yes)


async def start_and_follow(session: "Session", fields: Fields, *, yes: bool = False) -> Exit:
    from copydesk.models.requests import RunRequest

    request = RunRequest.model_validate(fields | {"requester": session.name})
    session.say_which_desk()
    if not session.remote_url:
        session.desk.settings()  # Raises for broken settings before anything is made or started.
    if request.sources:
        _find_sources(session, request)
    needs_model = request.review or not request.brings_a_draft
    await session.ensure_desk(needs_model=needs_model)
    if needs_model:
        session.say_which_model()
    from cli.gate_loop import GateLoop  # Not before the desk is on its way.

    run = await (await session.clients.full()).start(request)
    session.unfinished_run = run.id
    session.terminal.note(f"Run: {run.id}")
    _say_what_length(session, request)
    return await GateLoop(session, run.id, yes=yes, destinations=request.destinations).follow()


def _find_sources(session: "Session", request: "RunRequest") -> None:
    from cli.sources import resolve_source
    from copydesk.editorial.sources.gather import refuse_if_missing

    request.sources = [resolve_source(session, name) for name in request.sources if isinstance(name, str)]
    if not session.remote_url:
        for entry in request.sources:
            refuse_if_missing(session.desk.sources, entry, Path.cwd())


def _say_what_length(session: "Session", request: "RunRequest") -> None:
    from cli.ui.display import describe_length
    from copydesk.common.text import excerpt
    from copydesk.editorial.length.wanted import figures_passed_over, length_wanted

    if not request.length and (length := length_wanted(request)):
        session.terminal.note(
            f"Length: {describe_length(length)}, as understood from the brief. --length overrides it."
        )
    elif not request.only and (passed_over := figures_passed_over(request)):
        figures = excerpt(", ".join(f'"{mention.text}"' for mention in passed_over), 200)
        session.terminal.warn(f"No length is enforced: {figures} may not be for the whole article. --length sets one.")


@app.command()
@with_session
async def batch(
    session: "Session",
    context: Context,
    file: Annotated[Path, Argument(metavar="FILE", help="CSV, TSV or xlsx, with a column headed brief or 主题.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Check the rows and list them, but start nothing.")] = False,
    columns: Annotated[
        list[str] | None, Option("--column", metavar="HEADING", help="Add this column to each brief. Repeatable.")
    ] = None,
    auto_title: AutoTitle = False,
    length: Length = None,
    language: Language = None,
    audience: Audience = None,
    angle: Angle = None,
    profile: Profile = None,
    form: Form = None,
    sources: Sources = None,
    search: Search = False,
    review: Review = False,
    review_outline: ReviewOutline = False,
    expires_in: options.ExpiresIn = None,
    replans: Replans = None,
    tokens: options.BudgetTokens = None,
    cost: options.BudgetCost = None,
    steps: options.BudgetSteps = None,
    seconds: options.BudgetSeconds = None,
    destinations: options.Destinations = None,
    approver: options.Approver = None,
    as_json: options.Json = False,
) -> Exit:
    """Start a run for each row of a sheet, and return.

    Columns for title, length, language, profile and format override the flags, and one for sources adds to them.
    Running it again starts only the rows that are new.
    """
    from cli.batch import plan, preview, start_all
    from cli.package_options import destinations_named
    from cli.ui.display import plural
    from copydesk.models.views import Page

    flags = request_of(context) | given(destinations=destinations_named(destinations))
    session.say_which_desk()
    planned = plan(session, file, flags, columns or [])
    if dry_run:
        await preview(session, file, planned)
        return Exit.DONE
    started = await start_all(session, file, planned)
    session.terminal.json(Page(items=[run for run, _ in started]))
    new = sum(is_new for _, is_new in started)
    before = f"; {len(started) - new:,} had been started before" if new < len(started) else ""
    session.terminal.print(f"Started {plural(new, 'run')}{before}. Answer them with `copydesk inbox --review`")
    return Exit.DONE


@app.command()
@with_session
async def resume(
    session: "Session",
    run: Annotated[
        str | None, Argument(metavar="[RUN]", help="A run's id, the start of it, or its last six characters.")
    ] = None,
    every: Annotated[bool, Option("--all", help="Let every halted run try again, and return.")] = False,
    code: Annotated[str | None, Option(help="With --all: only those that halted with this code.")] = None,
    batch: Annotated[str | None, Option(metavar="NAME", help="With --all: only this sheet's, by file name.")] = None,
    destinations: Annotated[
        list[str] | None, Option("--destination", "--to", metavar="NAME", help="One that --yes may approve it for.")
    ] = None,
    yes: Yes = False,
    reason: options.Reason = None,
    approver: options.Approver = None,
    as_json: options.Json = False,
) -> Exit:
    """Go on with a run from where it stands, asking at each gate."""
    from cli.gate_loop import GateLoop
    from cli.package_options import destinations_named
    from copydesk.models.views import GateKind, Stage

    if every == (run is not None):
        raise BadParameter("name a run, or give --all for every halted run.", param_hint="RUN")
    if not every and (code or batch):
        raise BadParameter("they go with --all.", param_hint="--code and --batch")
    session.say_which_desk()
    if run is None:
        return await _resume_all(session, code, batch)
    found = await session.find_run(run)
    gate = found.gate
    if found.status.is_open:
        session.unfinished_run = found.id
        is_at_its_write_gate = found.kind != "chat" and gate is not None and gate.kind is GateKind.WRITE
        only_writing_is_left = is_at_its_write_gate or found.stage is Stage.PUBLISH
        await session.ensure_desk(needs_model=not only_writing_is_left)
        session.say_which_model()
    named, halt = destinations_named(destinations), gate.id if gate else None
    return await GateLoop(session, found.id, yes=yes, destinations=named, halt_to_retry=halt).follow()


async def _resume_all(session: "Session", code: str | None, batch: str | None) -> Exit:
    """It answers halts and no other gate, so it asks nothing."""
    from cli.ui.display import plural
    from copydesk.models.requests import Resumption
    from copydesk.models.views import Resumed, Status

    resumption = Resumption(code=code, batch=batch, reason=session.reason, approver=session.name)
    terminal, resumed = session.terminal, Resumed(items=[])
    if session.has_record:
        client = await session.clients.full()
        if (await client.runs(Status.HALTED, limit=1)).items:
            await session.ensure_desk(needs_model=True)
            resumed = await client.resume_all(resumption)
    terminal.json(resumed)
    for entry in resumed.items:
        if entry.code:
            terminal.warn(f"{entry.run}: {entry.detail['message']}")
    if counted := sum(entry.code is None for entry in resumed.items):
        terminal.print(f"Resumed {plural(counted, 'run')}. `copydesk runs` shows where each stands.")
    if resumed.pending:
        terminal.warn(f"Not judged yet: {plural(len(resumed.pending), 'run')}. {resumed.pending[0].detail}")
        return Exit.WAITING
    if not resumed.items:
        terminal.print("No halted run matches." if code or batch else "No run is halted.")
    return Exit.DONE
