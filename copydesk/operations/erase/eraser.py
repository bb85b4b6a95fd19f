"""Erasing closed runs' texts from all the places where a desk keeps them. Doing it again finishes what was cut off."""

import asyncio
from datetime import timedelta

from sqlalchemy import Connection
from temporalio.service import RPCError

from copydesk import permissions
from copydesk.common.clock import now
from copydesk.common.text import N_
from copydesk.desk import Desk
from copydesk.errors import Forbidden, Unavailable
from copydesk.gate import actions
from copydesk.models.requests import Caller, Erasure
from copydesk.models.views import Erased
from copydesk.operations.erase import blobs, logs, rows, workflows
from copydesk.record import audit, jobs
from copydesk.record.database import Record
from copydesk.record.runs import RunRow
from copydesk.temporal import connection
from copydesk.temporal.dispatcher import Dispatcher

_WINDING_DOWN = timedelta(seconds=15)  # A step learns at its next heartbeat that its run has ended.
_ALWAYS_REMAINS = (
    N_("Run ids, which begin as their briefs did; titles, paths, reasons, hashes; headings that decisions name."),
    N_("Backups, output/, sources/, and copies that were published, or sent to a provider, a tool or in a notice."),
)
_ON_POSTGRES = N_("PostgreSQL's write-ahead log until it is reused, its replicas and archives, and other hosts' logs.")
_ON_A_CLUSTER = N_("The free pages, archives and backups of the Temporal cluster's own database.")


async def erase(
    desk: Desk, record: Record, dispatcher: Dispatcher, run: str, erasure: Erasure, caller: Caller
) -> Erased:
    if not permissions.may_erase(caller):
        raise Forbidden("forbidden", "Only an admin may erase a run.")
    caller = caller.declaring(erasure.approver)
    actions.check_named(caller)
    linked = await record.read(_closed_and_linked, run)
    ids = [each.id for each in linked]
    client, target = await dispatcher.connect()
    remains = list(_ALWAYS_REMAINS)
    if desk.database_url:
        remains.append(_ON_POSTGRES)
    if not target.embedded:
        remains.append(_ON_A_CLUSTER)
    if erasure.dry_run:
        holdings = await record.read(blobs.holdings_of, ids)
        return Erased(runs=ids, shared_with=holdings.shared_with, remains=remains)

    await dispatcher.check()  # So that an erasure is not begun if it plainly cannot be finished.
    await _let_steps_end(record, ids)
    erased = await record.write(_erase_in_the_record, run, erasure, caller)
    used_tools = await record.read(_any_had_tools, linked)
    try:
        await asyncio.to_thread(logs.erase, desk, erased.runs, used_tools=used_tools)
        await asyncio.to_thread(record.compact)
        await workflows.delete(client, erased.runs, desk.temporal_file if desk.temporal_file.exists() else None)
    except (Unavailable, RPCError) as error:
        cause = error if isinstance(error, Unavailable) else connection.unreachable(target, error)
        problem = f"The texts can no longer be read through the desk, but some of their bytes remain. {cause.detail}"
        raise Unavailable("erasure_unfinished", f"{problem} Then erase run {run} again.") from None
    return erased.model_copy(update={"remains": remains})


async def _let_steps_end(record: Record, ids: list[str]) -> None:
    while True:
        if not await record.read(rows.may_still_be_written_to, ids, now() - _WINDING_DOWN):
            return
        await asyncio.sleep(0.1)


def _any_had_tools(db: Connection, linked: list[RunRow]) -> bool:
    return any(run.kind == "chat" or jobs.of_article(db, run.id).plan.research for run in linked)


def _closed_and_linked(db: Connection, run: str) -> list[RunRow]:
    linked = rows.linked_to(db, run)
    rows.check_closed(run, linked)
    return linked


def _erase_in_the_record(db: Connection, run: str, erasure: Erasure, caller: Caller) -> Erased:
    linked = _closed_and_linked(db, run)
    ids = [each.id for each in linked]
    holdings, entries = blobs.holdings_of(db, ids), []
    blobs.delete(db, holdings.own)
    for each in linked:
        digests = rows.erase(db, each)
        if not each.erased_at:
            act = audit.Act(each.id, audit.ERASE, caller, reason=erasure.reason or None)
            entries.append(audit.append(db, act, gates={**digests} if digests else None))
    return Erased(runs=ids, entries=entries, shared_with=holdings.shared_with)
