"""`chat`: a message, the gates that it leads to, and the reply; and again, until the input ends. And `stop`."""

from cli.conversation import Conversation, say_which_model
from cli.exits import Exit
from cli.prompting import Fields
from cli.session import Session
from copydesk.models.requests import Cancellation, ChatMessage, ChatRequest
from copydesk.models.views import Pending


async def chat(session: Session, message: str | None, earlier: str | None, terms: Fields) -> Exit:
    session.say_which_desk()
    terminal, run = session.terminal, await session.find(earlier) if earlier else None
    if run and run.reply is None:  # Its last turn is not over.
        await session.need_desk(model=True)
        session.unfinished_run = run.id
        if (
            code := await Conversation(session, run.id, False, run.gate.id if run.gate else None).hold()
        ) is not Exit.DONE:
            return code
    while (line := terminal.ask("\nYou:") if message is None else message) is not None:
        if message is None and not line.strip():
            continue
        request, client = (
            ChatRequest.model_validate(terms | {"message": line, "requester": session.name}),
            await session.client(),
        )
        await session.need_desk(model=True)
        if run is None:
            say_which_model(session)
            run, _ = await client.start_chat(request)
            terminal.say(f"Chat: {run.id}")
        else:
            await client.say(run.id, ChatMessage(message=line))
        session.unfinished_run = run.id
        if (code := await Conversation(session, run.id, yes=False).hold()) is not Exit.DONE:
            return code
        session.unfinished_run = None
        if message is not None:
            break
    if run:
        terminal.say(f"Go on with `copydesk chat --chat {run.id}`")
    return Exit.DONE


async def stop(session: Session, typed: str) -> Exit:
    session.say_which_desk()
    run = await session.find(typed)
    if run.status.is_open:
        await session.need_desk()
    outcome = await (await session.client()).stop(run.id, Cancellation(reason=session.reason, approver=session.name))
    session.terminal.json(outcome)
    if isinstance(outcome, Pending):
        session.terminal.warn(outcome.detail)
        return Exit.WAITING
    session.terminal.tell(f"The turn is stopped. Go on with `copydesk chat --chat {run.id}`")
    return Exit.DONE
