"""The only code that writes to `output/`. It takes the path and the bytes from the approved gate itself."""

import asyncio
import errno
from contextlib import suppress
from datetime import datetime
from secrets import token_hex

from sqlalchemy import Connection, select

from copydesk.common.clock import now
from copydesk.common.fence import Fence
from copydesk.common.text import sha256
from copydesk.errors import DeskError, Refused
from copydesk.gate import deliveries
from copydesk.gate.approvals import is_approved
from copydesk.gate.on_disk import Change, Staging, remove_temporaries
from copydesk.models.findings import finding
from copydesk.models.payloads import DISK_FULL, GateRef, WriteResult
from copydesk.models.requests import Action
from copydesk.models.views import File, GateKind, Subject
from copydesk.record import audit, blobs, events, gates, packages, runs
from copydesk.record.audit import NOBODY, Act
from copydesk.record.database import Record
from copydesk.record.gates import GateRow
from copydesk.record.hosts import check_folder
from copydesk.record.tables import given, writes

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_OUTCOME = select(writes).where(*given(writes, "run", "gate_number"))
_INSERT = writes.insert()


async def write_approved(record: Record, fence: Fence, ref: GateRef) -> WriteResult:
    """Only the move into place holds the record's write lock. Syncing can take seconds, and would stop the desk."""
    gate, done = await record.lookup(_gate_and_outcome, ref)
    if done is None:
        try:
            done = await _write(record, fence, gate)
        except DeskError as refusal:
            if refusal.code == "record_unavailable":  # It says nothing about the file, so this is tried again.
                raise
            done = await record.write(_not_written, gate, refusal.code, refusal.detail)
        except OSError as error:
            why = f"Could not write {gate.path} in {fence.root}: {error.strerror or error}."
            done = await record.write(_not_written, gate, DISK_FULL if error.errno in _NO_ROOM else "write_failed", why)
    await asyncio.to_thread(_clear_temporary_files, fence, gate)
    return done


def _path_of(gate: GateRow) -> str:
    """From the subject, which the approved digest covers. The fence refuses an empty one."""
    return gate.subject.path or ""


def _gate_and_outcome(db: Connection, ref: GateRef) -> tuple[GateRow, WriteResult | None]:
    gate = gates.by_number(db, ref.run, ref.number)
    assert gate is not None, "the workflow opens a gate before it writes"
    return gate, outcome_of(db, gate)


async def _write(record: Record, fence: Fence, gate: GateRow) -> WriteResult:
    changes = await record.read(_approved_changes, fence, gate)
    # Each attempt stages apart, since one that was thought dead may still be writing.
    staging = Staging(changes, f".{gate.id}.{token_hex(4)}.tmp")
    try:
        await asyncio.to_thread(staging.stage)
        if done := await record.write(_put_in_place, fence, gate, staging):
            return done
    finally:
        staging.clear()
    await asyncio.to_thread(staging.sync)
    return await record.write(_written, gate)


def settle_abandoned(db: Connection, fence: Fence, run: str) -> None:
    """A workflow that was terminated may have left an approval with no outcome. The disk says which it has."""
    gate = gates.latest(db, run, GateKind.WRITE)
    answer = gates.answer_of(db, gate) if gate else None
    if gate is None or answer is None or answer.action is not Action.APPROVE or outcome_of(db, gate):
        return
    _clear_temporary_files(fence, gate)
    with suppress(DeskError, OSError):
        changes = _approved_changes(db, fence, gate)
        if all(change.found() == change.content for change in changes if change.content is not None):
            _written(db, gate)
            return
    _not_written(db, gate, "run_closed", "The run was ended in Temporal before its file was written.")


def files_of(db: Connection, subject: Subject) -> list[File]:
    """A gate of release 0.1.0 lists none, and has one."""
    if subject.files or subject.kind is not GateKind.WRITE:
        return subject.files
    digest = subject.sha256 or ""
    return [File(path=subject.path or "", bytes=blobs.size_of(db, digest), sha256=digest)]


def _approved_changes(db: Connection, fence: Fence, gate: GateRow) -> list[Change]:
    files, subject = files_of(db, gate.subject), gate.subject
    contents = {file.path: blobs.get(db, file.sha256) for file in files}
    if not is_approved(db, gate) or any(sha256(contents[file.path]) != file.sha256 for file in files):
        raise Refused("not_approved", "The record holds no approval of these exact bytes.")
    check_folder(db, fence)  # A share can go away under a running worker.
    shown = {file.path: file.sha256 for file in (subject.replaces, *subject.also_replaces) if file}
    return [Change(fence.locate(path), contents.get(path), shown.get(path)) for path in contents | shown]


def _put_in_place(db: Connection, fence: Fence, gate: GateRow, staging: Staging) -> WriteResult | None:
    """The transaction is the lock: no other run writes, and no sweeper closes this run, meanwhile."""
    if done := outcome_of(db, gate):
        return done
    for file in (*files_of(db, gate.subject), *gate.subject.also_replaces):
        fence.locate(file.path)  # A link may have appeared while the bytes were synced.
    staging.put_in_place()
    return None


def _clear_temporary_files(fence: Fence, gate: GateRow) -> None:
    with suppress(DeskError, OSError):
        folder = fence.locate(_path_of(gate)).parent
        may_be_a_new_bundle = len(gate.subject.files) > 1 or gate.subject.also_replaces
        for each in (folder, folder.parent) if may_be_a_new_bundle and "/" in _path_of(gate) else (folder,):
            remove_temporaries(each, f".{gate.id}")


def outcome_of(db: Connection, gate: GateRow) -> WriteResult | None:
    row = db.execute(_OUTCOME, {"its_run": gate.run, "its_gate_number": gate.number}).first()
    if row is None:
        return None
    return WriteResult(not_written=row.not_written) if row.not_written else _success(gate)


def written_at(db: Connection, gate: GateRow) -> datetime:
    at: datetime = db.execute(_OUTCOME, {"its_run": gate.run, "its_gate_number": gate.number}).one().at
    return at


def _success(gate: GateRow) -> WriteResult:
    return WriteResult(to_publish=bool(gate.subject.destinations or gate.subject.publish_at))


def _written(db: Connection, gate: GateRow) -> WriteResult:
    if done := outcome_of(db, gate):
        return done
    db.execute(_INSERT, {"run": gate.run, "gate_number": gate.number, "at": now()})
    gates.release_path(db, gate)
    files, outcome = files_of(db, gate.subject), _success(gate)
    is_written_again = runs.get(db, gate.run).file is not None
    runs.update(db, gate.run, file=files[0])
    events.add(db, gate.run, "file", **files[0].model_dump())
    if outcome.to_publish or is_written_again:
        deliveries.plan(db, gate)
    if outcome.to_publish:  # It may come back to a write gate, which is then about these files.
        packages.store(db, gate.run, packages.of(db, gate.run).model_copy(update={"written": files}))
    return outcome


def _not_written(db: Connection, gate: GateRow, cause: str, why: str) -> WriteResult:
    if done := outcome_of(db, gate):
        return done
    code = "not_written.target_changed" if cause == "target_changed" else "not_written"
    found = finding(code, cause=cause, path=gate.path, detail=why)
    row = {"run": gate.run, "gate_number": gate.number, "not_written": found.model_dump(), "at": now()}
    db.execute(_INSERT, row)
    gates.release_path(db, gate)
    act = Act(gate.run, "not_written", NOBODY, gate.id, gate.digest, reason=why)
    audit.append(db, act, refused="not_written", cause=cause, path=gate.path)
    return WriteResult(not_written=found)
