"""`resume --all`. It answers halts and no other gate, so it asks nothing."""

from cli import showing
from cli.exits import Exit
from cli.session import Session
from copydesk.models.requests import Resumption
from copydesk.models.views import Resumed, Status


async def resume_all(session: Session, code: str | None, batch: str | None) -> Exit:
    session.say_which_desk()
    resumption = Resumption(code=code, batch=batch, reason=session.reason, approver=session.name)
    terminal, resumed = session.terminal, Resumed(items=[])
    if session.has_record and (await (await session.client()).runs(Status.HALTED, limit=1)).items:
        await session.need_desk(model=True)
        resumed = await (await session.client()).resume_all(resumption)
    terminal.json(resumed)
    for entry in resumed.items:
        if entry.code:
            terminal.warn(f"{entry.run}: {entry.detail['message']}")
    if counted := sum(entry.code is None for entry in resumed.items):
        terminal.tell(f"Resumed {showing.counted(counted, 'run')}. `copydesk runs` shows where each stands.")
    if resumed.pending:
        terminal.warn(f"Not judged yet: {showing.counted(len(resumed.pending), 'run')}. {resumed.pending[0].detail}")
        return Exit.WAITING
    if not resumed.items:
        terminal.tell("No halted run matches." if code or batch else "No run is halted.")
    return Exit.DONE
