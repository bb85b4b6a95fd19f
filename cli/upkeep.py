"""`backup`, `prune` and `recover`. They act on the record itself, so they need no token."""

import asyncio
from datetime import timedelta
from pathlib import Path

from cli import showing
from cli.background import ensure_desk
from cli.exits import Exit
from cli.session import Session
from copydesk.errors import NotFound, Unavailable
from copydesk.operations.backup import back_up
from copydesk.operations.recover import LostRuns
from copydesk.record import events, waits
from copydesk.record.database import Record
from copydesk.record.tables import now
from copydesk.temporal.dispatcher import Dispatcher

_EVENTS_AT_ONCE = 2000  # Few enough that a running desk does not notice the lock.


def _record_of(session: Session) -> Record:
    session.say_which_desk(local=True)
    if not session.desk.has_record:
        raise NotFound("no_record", f"{session.desk.home} has no record; run this on the desk itself.")
    return session.record()


async def backup(session: Session, folder: Path | None) -> Exit:
    desk, terminal = session.desk, session.terminal
    if desk.database_url:
        raise Unavailable("not_embedded", "This desk's record is in PostgreSQL; back it up with pg_dump.")
    target = (folder or desk.home / "backups" / f"{now():%Y-%m-%dT%H%M%SZ}").expanduser().resolve()
    await asyncio.to_thread(back_up, desk, _record_of(session), target)
    if not desk.temporal_file.exists():
        terminal.warn("This desk has no embedded Temporal, so its open runs need the cluster's own backup too.")
    terminal.say("The copy is a desk: to restore it, add .env, which holds keys and was left out, and start it there.")
    terminal.tell(str(target))
    return Exit.DONE


async def prune(session: Session, days: int) -> Exit:
    record, before, total = _record_of(session), now() - timedelta(days=days), 0
    after: int | None = 0
    while after is not None:
        gone, after = await record.write(events.prune, before, after, _EVENTS_AT_ONCE)
        total += gone
    session.terminal.tell(f"Removed {showing.counted(total, 'event')}. The audit, drafts and usage are as they were.")
    return Exit.DONE


async def recover(session: Session) -> Exit:
    record, desk = _record_of(session), session.desk
    await ensure_desk(session, model=await record.read(waits.working_runs) > 0)
    recovered = await LostRuns(record, Dispatcher(desk, record)).recover(desk.output)
    if recovered:
        session.terminal.tell(f"Recovered {showing.counted(len(recovered), 'run')}. Each goes on where it stood.")
    else:
        session.terminal.tell("Temporal has every open run, so there was nothing to recover.")
    return Exit.DONE
