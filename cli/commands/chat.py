"""The commands that talk to the coordinator."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from cli.commands.options import Approver, ExpiresIn, Json, Profile, Reason, RunId
from cli.commands.runner import with_session
from cli.exits import Exit
from cli.ui.answers import given

if TYPE_CHECKING:
    from cli.session import Session

app = Typer()


@app.command()
@with_session
async def chat(
    session: "Session",
    message: Annotated[str | None, Argument(metavar="[MESSAGE]", help="Ask this alone, and then return.")] = None,
    earlier: Annotated[str | None, Option("--chat", metavar="ID", help="Go on with this chat.")] = None,
    profile: Profile = None,
    expires_in: ExpiresIn = None,
    approver: Approver = None,
    reason: Reason = None,
    as_json: Json = False,
) -> Exit:
    """Ask the coordinator for anything else: titles, a rewrite of a file, a question about the record."""
    from cli.gate_loop import GateLoop
    from copydesk.models.requests import ChatMessage, ChatRequest

    session.say_which_desk()
    run = await session.find_run(earlier) if earlier else None
    if run and run.reply is None:  # Its last turn is not over.
        await session.ensure_desk(needs_model=True)
        session.unfinished_run = run.id
        code = await GateLoop(session, run.id, halt_to_retry=run.gate.id if run.gate else None).follow()
        if code is not Exit.DONE:
            return code
    for line in _typed_messages(session) if message is None else [message]:
        fields = given(message=line, requester=session.name, profile=profile, expires_in=expires_in)
        request = ChatRequest.model_validate(fields)
        client = await session.clients.full()
        await session.ensure_desk(needs_model=True)
        if run is None:
            session.say_which_model()
            run, _ = await client.start_chat(request)
            session.terminal.note(f"Chat: {run.id}")
        else:
            await client.say(run.id, ChatMessage(message=line))
        session.unfinished_run = run.id
        code = await GateLoop(session, run.id).follow()
        if code is not Exit.DONE:
            return code
        session.unfinished_run = None
    if run:
        session.terminal.note(f"Go on with `copydesk chat --chat {run.id}`")
    return Exit.DONE


@app.command()
@with_session
async def stop(
    session: "Session", run: RunId, reason: Reason = None, approver: Approver = None, as_json: Json = False
) -> Exit:
    """Stop a chat's turn, and cancel the articles that it began. The chat goes on."""
    from copydesk.models.requests import Cancellation
    from copydesk.models.views import Pending, Status

    session.say_which_desk()
    found = await session.find_run(run)
    if found.status.is_open:
        await session.ensure_desk()
    client = await session.clients.full()
    outcome = await client.stop(found.id, Cancellation(reason=reason, approver=session.name))
    session.terminal.json(outcome)
    if isinstance(outcome, Pending):
        session.terminal.warn(outcome.detail)
        return Exit.WAITING
    was_between_turns = found.status is Status.WAITING and not found.gate
    happened = "No turn was running" if was_between_turns else "The turn is stopped"
    session.terminal.print(f"{happened}. Go on with `copydesk chat --chat {found.id}`")
    return Exit.DONE


def _typed_messages(session: "Session") -> Iterator[str]:
    while (line := session.terminal.ask("\nYou:")) is not None:
        if line.strip():
            yield line
