from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from cli.commands.options import Approver, AskedBy, DecidedBy, Json, Reason, RunId, given

app = Typer()


@app.command()
def inbox(
    review: Annotated[bool, Option("--review", help="Show each open gate in turn, and ask.")] = False,
    reason: Reason = None,
    approver: Approver = None,
    as_json: Json = False,
) -> None:
    """List what waits for a person, soonest expiry first."""
    from cli import conversation, reading
    from cli.session import Session

    Session(as_json, approver, reason).run(conversation.review if review else reading.inbox)


@app.command()
def runs(
    status: Annotated[
        Literal["working", "waiting", "halted", "done", "rejected", "expired", "cancelled"] | None,
        Option(case_sensitive=False, help="Only runs with this status."),
    ] = None,
    limit: Annotated[int, Option(min=1, max=1000, help="How many.")] = 30,
    search: Annotated[
        str | None, Option(metavar="WORDS", help="In a title, a brief, a name or your messages in a chat.")
    ] = None,
    requester: AskedBy = None,
    approver: DecidedBy = None,
    kind: Annotated[Literal["article", "chat"] | None, Option(case_sensitive=False, help="Only these.")] = None,
    as_json: Json = False,
) -> None:
    """List runs, newest first."""
    from cli import reading
    from cli.session import Session

    wanted = given(status=status, search=search, requester=requester, approver=approver, kind=kind)
    Session(as_json).run(reading.runs, wanted, limit)


@app.command()
def show(run: RunId, as_json: Json = False) -> None:
    """Show a run: its gate and how to answer it, or its draft and receipt."""
    from cli import reading
    from cli.session import Session

    Session(as_json).run(reading.show, run)


@app.command()
def audit(
    run: Annotated[str | None, Argument(metavar="[RUN]", help="Only this run's entries.")] = None,
    run_flag: Annotated[str | None, Option("--run", hidden=True)] = None,
    form: Annotated[
        Literal["table", "jsonl", "csv"], Option("--format", case_sensitive=False, help="For reading, or to export.")
    ] = "table",
    story: Annotated[bool, Option("--story", help="Also those of the runs that reopenings link to RUN.")] = False,
    requester: AskedBy = None,
    approver: DecidedBy = None,
    action: Annotated[str | None, Option(help="Only this, such as approve or reject.")] = None,
    outcome: Annotated[Literal["counted", "refused"] | None, Option(case_sensitive=False, help="Only these.")] = None,
    as_json: Json = False,
) -> None:
    """List or export every decision, counted or refused."""
    from cli import reading
    from cli.session import Session

    wanted = given(story=story, requester=requester, approver=approver, action=action, outcome=outcome)
    Session(as_json).run(reading.audit, run or run_flag, form, wanted)


@app.command()
def verify(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="Say who approved exactly these bytes.")] = None,
    head: Annotated[str | None, Option(metavar="HASH", help="An earlier head, which must still be there.")] = None,
    as_json: Json = False,
) -> None:
    """Check the audit's hash chain, or that a file is what was approved."""
    from cli import verifying
    from cli.session import Session

    Session(as_json).run(verifying.verify, file, head)


@app.command()
def usage(
    days: Annotated[int, Option(min=1, max=36500, help="How far back, today included.")] = 30,
    requester: AskedBy = None,
    as_json: Json = False,
) -> None:
    """Report model calls, tokens and cost by day, user and model, and their total."""
    from cli import reading
    from cli.session import Session

    Session(as_json).run(reading.usage, days, requester)
