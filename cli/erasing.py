"""`erase`. It cannot be undone, so on a terminal it first shows what would go, and asks."""

from cli import showing
from cli.exits import Exit
from cli.session import Session
from copydesk.models.requests import Erasure
from copydesk.models.views import Erased


async def erase(session: Session, typed: str, yes: bool, dry_run: bool) -> Exit:
    session.say_which_desk()
    run, client, terminal = await session.find(typed), await session.client(), session.terminal
    await session.need_desk()
    erasure = Erasure(reason=session.reason, approver=session.name)
    # A script names a run in full, or says --yes: the start of an id may come to mean another run.
    if dry_run or (not yes and (terminal.interactive or typed != run.id)):
        planned = await client.erase(run.id, erasure.model_copy(update={"dry_run": True}))
        terminal.discard_type_ahead()
        _tell(session, "This would erase, for good, the texts of", planned)
        if dry_run or not terminal.confirm("Erase them?"):
            terminal.json(planned)
            terminal.say("Nothing was erased.")
            return Exit.DONE if dry_run else Exit.REFUSED
    terminal.say("Erasing. The databases are rewritten, which takes a while.")
    terminal.json(erased := await client.erase(run.id, erasure))
    _tell(session, "Erased the texts of", erased)
    return Exit.DONE


def _tell(session: Session, heading: str, erased: Erased) -> None:
    session.terminal.tell(f"{heading} {showing.counted(len(erased.runs), 'run')}: {', '.join(erased.runs)}", "bold")
    session.terminal.tell("These stay:")
    for line in erased.remains:
        session.terminal.tell(f"  {line}")
    if erased.shared_with:
        others = ", ".join(erased.shared_with)
        session.terminal.warn(f"Other runs hold some of the same texts, which stay until they are erased too: {others}")
