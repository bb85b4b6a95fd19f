from typing import Annotated, Literal

from typer import Argument, Option, Typer

from cli.commands import options
from cli.commands.options import given

app = Typer()
Yes = Annotated[bool, Option("--yes", "-y", help="Take the first title and approve unseen. The audit says so.")]


@app.command()
def write(
    brief: Annotated[str, Argument(metavar="BRIEF", help="What to write, in any language.")],
    title: Annotated[str | None, Option(help="Use this title, and skip the title stage.")] = None,
    auto_title: Annotated[bool, Option("--auto-title", help="Take the first title that passes the check.")] = False,
    length: Annotated[
        int | None, Option(help="In words, or in characters for Chinese. Default: what the brief says.")
    ] = None,
    language: Annotated[str | None, Option(help="Default: the language of the brief.")] = None,
    form: Annotated[
        Literal["md", "hugo", "html", "wechat", "docx"], Option("--format", case_sensitive=False, help="Of the file.")
    ] = "md",
    review_outline: Annotated[bool, Option("--review-outline", help="Ask about the outline too.")] = False,
    expires_in: options.ExpiresIn = None,
    replans: Annotated[int | None, Option(help="Times an expired gate is opened again. Default: 1.")] = None,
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

    budget = given(tokens=tokens, cost=cost, steps=steps, seconds=seconds) or None
    request = given(brief=brief, title=title, auto_title=auto_title, length=length, language=language, budget=budget)
    request |= given(format=form, review_outline=review_outline, expires_in=expires_in, replans=replans)
    Session(as_json, approver, reason).run(conversation.write, request, yes)


@app.command()
def resume(
    run: options.RunId,
    yes: Yes = False,
    reason: options.Reason = None,
    approver: options.Approver = None,
    as_json: options.Json = False,
) -> None:
    """Go on with a run from where it stands, asking at each gate."""
    from cli import conversation
    from cli.session import Session

    Session(as_json, approver, reason).run(conversation.resume, run, yes)
