from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from cli.commands import options
from cli.commands.options import Approver, GateId, Json, Reason, RunId, given

app = Typer()


@app.command()
def pick(
    run: RunId,
    answer: Annotated[str | None, Argument(metavar="[CHOICE]", help="A title's number, or your own title.")] = None,
    choice: Annotated[int | None, Option(help="A title's number.")] = None,
    title: Annotated[str | None, Option(help="Your own title, even if it is a number.")] = None,
    gate: GateId = None,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> None:
    """Choose a run's title."""
    from cli import answers, deciding
    from cli.session import Session

    fields = (answers.title_answer(answer) if answer else {}) | given(choice=choice, title=title)
    Session(as_json, approver, reason).run(deciding.decide, run, gate, "pick", fields)


@app.command()
def approve(
    run: RunId,
    gate: GateId = None,
    reason: Reason = None,
    tokens: options.BudgetTokens = None,
    cost: options.BudgetCost = None,
    steps: options.BudgetSteps = None,
    seconds: options.BudgetSeconds = None,
    approver: Approver = None,
    as_json: Json = False,
) -> None:
    """Approve a write or an outline, or let a halted run try again."""
    from cli import deciding
    from cli.session import Session

    fields = given(budget=given(tokens=tokens, cost=cost, steps=steps, seconds=seconds) or None)
    Session(as_json, approver, reason).run(deciding.decide, run, gate, "approve", fields)


@app.command()
def reject(
    run: RunId, gate: GateId = None, reason: Reason = None, approver: Approver = None, as_json: Json = False
) -> None:
    """End a run with a no. Its draft is kept."""
    from cli import deciding
    from cli.session import Session

    Session(as_json, approver, reason).run(deciding.decide, run, gate, "reject", {})


@app.command()
def back(
    run: RunId, gate: GateId = None, reason: Reason = None, approver: Approver = None, as_json: Json = False
) -> None:
    """Give up a revision that halted, and return to what it was to revise."""
    from cli import deciding
    from cli.session import Session

    Session(as_json, approver, reason).run(deciding.decide, run, gate, "back", {})


@app.command()
def revise(
    run: RunId,
    note: Annotated[str | None, Argument(metavar="[NOTE]", help="What to change. Earlier notes still hold.")] = None,
    section: Annotated[str | None, Option(help="Only this section of a draft: its heading, or its number.")] = None,
    gate: GateId = None,
    reason: Annotated[str | None, Option(help="The same as NOTE.")] = None,
    approver: Approver = None,
    as_json: Json = False,
) -> None:
    """Ask the model for other titles, or to change an outline or a draft."""
    from cli import deciding
    from cli.session import Session

    fields = given(reason=note or reason, section=section)
    Session(as_json, approver).run(deciding.decide, run, gate, "revise", fields)


@app.command()
def edit(
    run: RunId,
    path: Annotated[str | None, Option(help="Where to write, in output/. Name a file there to replace it.")] = None,
    content: Annotated[str | None, Option(help="The new text.")] = None,
    file: Annotated[Path | None, Option(help="Take the new text from this file.")] = None,
    gate: GateId = None,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> None:
    """Change an outline, or a draft's text or path, which opens a new gate.

    With none of --path, --content and --file, the draft opens in $EDITOR.
    """
    from cli import deciding
    from cli.session import Session

    Session(as_json, approver, reason).run(deciding.edit, run, gate, given(path=path, content=content), file)


@app.command()
def cancel(run: RunId, reason: Reason = None, approver: Approver = None, as_json: Json = False) -> None:
    """End a run wherever it stands. Its draft is kept."""
    from cli import deciding
    from cli.session import Session

    Session(as_json, approver, reason).run(deciding.cancel, run)


@app.command()
def reopen(
    run: RunId,
    expires_in: Annotated[float | None, Option(metavar="SECONDS", help="Default: as in the closed run.")] = None,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> None:
    """Start a new run from a closed run's draft, with no model call."""
    from cli import deciding
    from cli.session import Session

    Session(as_json, approver, reason).run(deciding.reopen, run, expires_in)
