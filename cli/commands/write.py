from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Context, Option, Typer

from cli.commands import options
from cli.commands.options import given

app = Typer()


def length_fields(typed: str | None) -> dict[str, object]:
    if typed is None:
        return {}
    from copydesk.editorial.length.wanted import length_in_a_cell

    if length := length_in_a_cell(typed):
        return {"length": length[0], "length_side": length[1]}
    raise BadParameter(f'"{typed}" is not a length, such as 1200, 1.2k or 800字以内.', param_hint="--length")


Yes = Annotated[bool, Option("--yes", "-y", help="Take the first title and approve unseen. The audit says so.")]
AutoTitle = Annotated[bool, Option("--auto-title", help="Take the first title that passes the check.")]
Length = Annotated[
    str | None,
    Option(metavar="N", help="In words, or in characters for Chinese. Default: what the brief says."),
]
Language = Annotated[str | None, Option(help="Default: the language of the brief.")]
Profile = Annotated[str | None, Option(help="default, blog, wechat, xiaohongshu, zhihu, toutiao, or the desk's own.")]
Form = Annotated[
    Literal["md", "hugo", "html", "wechat", "docx"] | None,
    Option("--format", case_sensitive=False, help="Default: the profile's."),
]
Sources = Annotated[
    list[str] | None,
    Option("--source", "--sources", metavar="NAME", help="A file, here or in sources/, or a web address. Repeatable."),
]
Search = Annotated[bool, Option("--search", help="Search the web for the brief, and use the pages as sources.")]
Review = Annotated[bool, Option("--review", help="Have three models review the draft: facts, style and rules.")]
ReviewOutline = Annotated[bool, Option("--review-outline", help="Ask about the outline too.")]
Replans = Annotated[int | None, Option(help="Times an expired gate is opened again. Default: 1.")]

_BUDGET_FLAGS = ("tokens", "cost", "steps", "seconds")
_REQUEST_FLAGS = (
    *("brief", "title", "auto_title", "language", "profile"),
    *("sources", "search", "review", "review_outline", "expires_in", "replans"),
)


def _request_of(context: Context) -> dict[str, object]:
    flags = context.params
    budget = given(**{name: flags[name] for name in _BUDGET_FLAGS}) or None
    fields = given(**{name: flags.get(name) for name in _REQUEST_FLAGS}, format=flags["form"], budget=budget)
    return fields | length_fields(flags["length"])


@app.command()
def write(
    context: Context,
    brief: Annotated[str, Argument(metavar="BRIEF", help="What to write, in any language.")],
    title: Annotated[str | None, Option(help="Use this title, and skip the title stage.")] = None,
    auto_title: AutoTitle = False,
    length: Length = None,
    language: Language = None,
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
    yes: Yes = False,
    reason: options.Reason = None,
    approver: options.Approver = None,
    as_json: options.Json = False,
) -> None:
    """Write an article, asking you for the title and for approval.

    Answers can be piped, a line for each gate: printf '1\\nyes\\n' | copydesk write "A brief"

    With no model set, a small one runs on this computer. `copydesk init` sets a better one.
    """
    from cli import conversation
    from cli.session import Session

    Session(as_json, approver, reason).run(conversation.write, _request_of(context), yes)


@app.command()
def batch(
    context: Context,
    file: Annotated[Path, Argument(metavar="FILE", help="CSV, TSV or xlsx, with a column headed brief or 主题.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Check the rows and list them, but start nothing.")] = False,
    columns: Annotated[
        list[str] | None, Option("--column", metavar="HEADING", help="Add this column to each brief. Repeatable.")
    ] = None,
    auto_title: AutoTitle = False,
    length: Length = None,
    language: Language = None,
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
    approver: options.Approver = None,
    as_json: options.Json = False,
) -> None:
    """Start a run for each row of a sheet, and return.

    Columns for title, length, language, profile and format override the flags, and one for sources adds to them.
    Running it again starts only the rows that are new.
    """
    from cli import batching
    from cli.session import Session

    Session(as_json, approver).run(batching.batch, file, _request_of(context), columns or [], dry_run)


@app.command()
def resume(
    run: Annotated[
        str | None, Argument(metavar="[RUN]", help="A run's id, the start of it, or its last six characters.")
    ] = None,
    every: Annotated[bool, Option("--all", help="Let every halted run try again, and return.")] = False,
    code: Annotated[str | None, Option(help="With --all: only those that halted with this code.")] = None,
    batch: Annotated[str | None, Option(metavar="NAME", help="With --all: only this sheet's, by file name.")] = None,
    yes: Yes = False,
    reason: options.Reason = None,
    approver: options.Approver = None,
    as_json: options.Json = False,
) -> None:
    """Go on with a run from where it stands, asking at each gate."""
    from cli import conversation, resuming
    from cli.session import Session

    if every == (run is not None):
        raise BadParameter("name a run, or give --all for every halted run.", param_hint="RUN")
    if not every and (code or batch):
        raise BadParameter("they go with --all.", param_hint="--code and --batch")
    session = Session(as_json, approver, reason)
    if run is None:
        session.run(resuming.resume_all, code, batch)
    session.run(conversation.resume, run, yes)
