"""The only code that writes to `output/`. It takes the path and the bytes from the approved gate itself."""

import asyncio
import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from sqlalchemy import Connection, select

from copydesk.common import fsync, limits
from copydesk.common.clock import now
from copydesk.common.fence import Fence
from copydesk.common.text import sha256
from copydesk.errors import DeskError, Invalid, Refused
from copydesk.gate.digest import digest_of
from copydesk.models.findings import finding
from copydesk.models.payloads import DISK_FULL, GateRef, WriteResult
from copydesk.models.requests import Action
from copydesk.models.views import File, GateKind
from copydesk.record import audit, blobs, events, gates, runs, submissions
from copydesk.record.audit import NOBODY, Act
from copydesk.record.database import Record
from copydesk.record.gates import GateRow
from copydesk.record.hosts import check_folder
from copydesk.record.tables import writes

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


async def write_approved(record: Record, fence: Fence, ref: GateRef) -> WriteResult:
    """Only the move into place holds the record's write lock. Syncing can take seconds, and would stop the desk."""
    gate, done = await record.read(_gate_and_outcome, ref)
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
    content, target = await record.read(_bytes_and_place, fence, gate)
    # Each attempt has a file of its own, since one that was thought dead may still be writing.
    temporary = target.with_name(f".{gate.id}.{token_hex(4)}.tmp")
    try:
        await asyncio.to_thread(_stage, temporary, target, content)
        if done := await record.write(_put_in_place, fence, gate, temporary, content):
            return done
    finally:
        with suppress(OSError):
            temporary.unlink()
    await asyncio.to_thread(fsync.sync_folder, target.parent)
    return await record.write(_written, gate, File(path=_path_of(gate), bytes=len(content), sha256=sha256(content)))


def settle_abandoned(db: Connection, fence: Fence, run: str) -> None:
    """A workflow that was terminated may have left an approval with no outcome. The disk says which it has."""
    gate = gates.latest(db, run, GateKind.WRITE)
    answer = gates.answer_of(db, gate) if gate else None
    if gate is None or answer is None or answer.action is not Action.APPROVE or outcome_of(db, gate):
        return
    _clear_temporary_files(fence, gate)
    with suppress(DeskError, OSError):
        target = fence.locate(_path_of(gate))
        if (found := current_bytes(target)) is not None and sha256(found) == gate.subject.sha256:
            _written(db, gate, File(path=_path_of(gate), bytes=len(found), sha256=sha256(found)))
            return
    _not_written(db, gate, "run_closed", "The run was ended in Temporal before its file was written.")


def current_bytes(target: Path) -> bytes | None:
    try:
        with target.open("rb") as file:
            found = file.read(limits.REPLACED_FILE_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Invalid("path_refused", f"Cannot read {target}: {error.strerror}; choose another path.") from None
    if len(found) > limits.REPLACED_FILE_BYTES:
        raise Invalid(
            "path_refused",
            f"{target} is over {limits.REPLACED_FILE_BYTES:,} bytes, too large to keep a copy of; choose another path.",
        )
    return found


def is_approved(db: Connection, gate: GateRow) -> bool:
    """Trusts neither the workflow nor the gate's row: the audit must hold a yes to this very digest."""
    entry = submissions.verdict(db, gate.submission)
    yes = (Action.APPROVE, "counted", digest_of(gate.run, gate.nonce, gate.subject))
    return entry is not None and (entry.action, entry.outcome, entry.digest) == yes


def _bytes_and_place(db: Connection, fence: Fence, gate: GateRow) -> tuple[bytes, Path]:
    approved = gate.subject.sha256 or ""
    content = blobs.get(db, approved)
    if not is_approved(db, gate) or sha256(content) != approved:
        raise Refused("not_approved", "The record holds no approval of these exact bytes.")
    check_folder(db, fence)  # A share can go away under a running worker.
    return content, fence.locate(_path_of(gate))


def _stage(temporary: Path, target: Path, content: bytes) -> None:
    fsync.make_folder(target.parent)
    if current_bytes(target) == content:
        return
    with temporary.open("xb") as file:
        file.write(content)
        file.flush()
        fsync.sync_file(file.fileno())


def _put_in_place(db: Connection, fence: Fence, gate: GateRow, temporary: Path, content: bytes) -> WriteResult | None:
    """The transaction is the lock: no other run writes, and no sweeper closes this run, meanwhile."""
    if done := outcome_of(db, gate):
        return done
    target, replaces = fence.locate(_path_of(gate)), gate.subject.replaces
    if (found := current_bytes(target)) != content:
        now_there = None if found is None else sha256(found)
        shown_as_there = replaces.sha256 if replaces else None
        if not temporary.exists() or now_there != shown_as_there:
            raise _changed(target)
        if replaces:
            shutil.copymode(target, temporary)
        _move(temporary, target, replace=replaces is not None)
    if current_bytes(target) != content:
        raise _changed(target)
    return None


def _clear_temporary_files(fence: Fence, gate: GateRow) -> None:
    with suppress(DeskError, OSError):
        for left in fence.locate(_path_of(gate)).parent.glob(f".{gate.id}*.tmp"):
            left.unlink(missing_ok=True)


def _move(temporary: Path, target: Path, *, replace: bool) -> None:
    if not replace:
        try:
            # Unlike a rename, a link fails if another program has just taken the name.
            return target.hardlink_to(temporary)
        except OSError:
            if os.path.lexists(target):
                raise _changed(target) from None
            # FAT and some network drives have no links.
    temporary.replace(target)
    return None


def _changed(target: Path) -> Refused:
    return Refused("target_changed", f"{target.name} appeared or changed after it was shown, so it was left alone.")


def outcome_of(db: Connection, gate: GateRow) -> WriteResult | None:
    row = db.execute(select(writes).where(writes.c.run == gate.run, writes.c.gate_number == gate.number)).first()
    return None if row is None else WriteResult(not_written=row.not_written)


def _written(db: Connection, gate: GateRow, file: File) -> WriteResult:
    if done := outcome_of(db, gate):
        return done
    db.execute(writes.insert(), {"run": gate.run, "gate_number": gate.number, "at": now()})
    gates.release_path(db, gate)
    runs.update(db, gate.run, file=file)
    events.add(db, gate.run, "file", **file.model_dump())
    return WriteResult()


def _not_written(db: Connection, gate: GateRow, cause: str, why: str) -> WriteResult:
    if done := outcome_of(db, gate):
        return done
    code = "not_written.target_changed" if cause == "target_changed" else "not_written"
    found = finding(code, cause=cause, path=gate.path, detail=why)
    row = {"run": gate.run, "gate_number": gate.number, "not_written": found.model_dump(), "at": now()}
    db.execute(writes.insert(), row)
    gates.release_path(db, gate)
    act = Act(gate.run, "not_written", NOBODY, gate.id, gate.digest, reason=why)
    audit.append(db, act, refused="not_written", cause=cause, path=gate.path)
    return WriteResult(not_written=found)
