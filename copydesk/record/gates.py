"""Reading and closing gates. A gate goes from `open` to one other state, once."""

import re
from collections.abc import Collection
from datetime import datetime
from enum import StrEnum
from itertools import count
from pathlib import PurePosixPath
from typing import Unpack

from sqlalchemy import Connection, bindparam, func, select

from copydesk.common import limits
from copydesk.common.fence import INDEX, folded
from copydesk.models.payloads import Answer, OpenedGate, Question
from copydesk.models.requests import Action
from copydesk.models.views import GateKind, Status, Subject
from copydesk.record import runs
from copydesk.record.rows import Row
from copydesk.record.runs import RunRow
from copydesk.record.tables import gates, given, submissions, writes
from copydesk.record.tables import runs as runs_table


class GateState(StrEnum):
    OPEN = "open"
    DECIDED = "decided"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"  # Its run was cancelled.
    STOPPED = "stopped"  # A person stopped its chat's turn.
    REPLACED = "replaced"  # Temporal lost its run, which asked again.


class GateRow(Row):
    """Without its `changes`, which can be long, and which only a reader needs."""

    run: str
    number: int
    id: str
    kind: GateKind
    digest: str
    nonce: str
    question: Question  # What the workflow asked.
    subject: Subject  # What a person is shown, and what the digest covers.
    path: str | None
    stem: str | None
    state: GateState
    opened_at: datetime
    expires_at: datetime
    submission: str | None  # The decision that counted.


ROWS = select(*GateRow.columns_of(gates))

_BY_NUMBER = ROWS.where(*given(gates, "run", "number"))
_BY_ID = ROWS.where(*given(gates, "run", "id"))
_LATEST = ROWS.where(*given(gates, "run")).order_by(gates.c.number.desc()).limit(1)
_LATEST_OF_A_KIND = _LATEST.where(*given(gates, "kind"))
_LAST_TO_SHOW = _LATEST_OF_A_KIND.where(
    func.coalesce(gates.c.subject["source"].as_string(), gates.c.subject["sha256"].as_string()) == bindparam("version")
)
_ALL_OF_A_KIND = ROWS.where(*given(gates, "run", "kind")).order_by(gates.c.number)
_BEFORE = _LATEST_OF_A_KIND.where(gates.c.number < bindparam("number")).limit(limits.REPLANS + 1)
_LAST_WRITTEN = _LATEST.join(
    writes, (writes.c.run == gates.c.run) & (writes.c.gate_number == gates.c.number) & writes.c.not_written.is_(None)
)
_REVISION_NOTES = (
    select(gates.c.kind, submissions.c.reason)
    .join_from(gates, submissions, submissions.c.id == gates.c.submission)
    .where(*given(gates, "run"), submissions.c.action == Action.REVISE)
    .order_by(gates.c.number)
)
_RESERVED = select(gates.c.path).where(*given(gates, "stem"))
_UPDATE = gates.update().where(*given(gates, "run", "number"))
_ANSWER = select(submissions.c.answer).where(*given(submissions, "id"))
_OF_A_CHILD = select(gates.c.run).join(runs_table).where(*given(runs_table, "parent"), *given(gates, "id"))


def by_number(db: Connection, run: str, number: int) -> GateRow | None:
    return GateRow.first(db.execute(_BY_NUMBER, {"its_run": run, "its_number": number}))


def by_id(db: Connection, run: str, gate: str | None) -> GateRow | None:
    return GateRow.first(db.execute(_BY_ID, {"its_run": run, "its_id": gate}))


def latest(db: Connection, run: str, kind: GateKind | None = None) -> GateRow | None:
    return GateRow.first(db.execute(_LATEST_OF_A_KIND if kind else _LATEST, {"its_run": run, "its_kind": kind}))


def all_of(db: Connection, run: str, kind: GateKind) -> list[GateRow]:
    return GateRow.all(db.execute(_ALL_OF_A_KIND, {"its_run": run, "its_kind": kind}))


def last_written(db: Connection, run: str) -> GateRow | None:
    """The write gate whose files are the run's."""
    return GateRow.first(db.execute(_LAST_WRITTEN, {"its_run": run}))


def revision_notes(db: Connection, run: str, kinds: Collection[GateKind]) -> list[str]:
    """The reasons of the revisions that counted at such gates."""
    rows = db.execute(_REVISION_NOTES, {"its_run": run})
    return [row.reason for row in rows if row.kind in kinds and row.reason]


def owner(db: Connection, run: str, gate: str) -> str:
    """The run itself, unless the gate is one that a chat shows for an article that it started."""
    return db.scalar(_OF_A_CHILD, {"its_parent": run, "its_id": gate}) or run


def before(db: Connection, run: str, number: int, question: Question) -> list[GateRow]:
    """The earlier gates about the same thing, newest first, back to the last that a person decided."""
    earlier = _BEFORE
    if question.call:  # An agent revises a file in a new call.
        same_call = gates.c.question["call"].as_integer() == question.call
        earlier = earlier.where(same_call | (gates.c.path == question.draft.path) if question.draft else same_call)
    found = []
    for gate in GateRow.all(db.execute(earlier, {"its_run": run, "its_kind": question.kind, "number": number})):
        if gate.question.call != question.call and change_asked_for(db, gate) is not Action.REVISE:
            break
        found.append(gate)
        if gate.state == GateState.DECIDED:
            break
    return found


def change_asked_for(db: Connection, gate: GateRow) -> Action | None:
    """`edit` or `revise`, if that gate asked for another version, and nobody gave up on it."""
    answer = answer_of(db, gate)
    if answer is None or answer.action not in (Action.EDIT, Action.REVISE):
        return None
    for number in count(gate.number + 1):
        if (halt := by_number(db, gate.run, number)) is None or halt.kind != GateKind.RESUME:
            break
        if (way_out := answer_of(db, halt)) and way_out.action is Action.BACK:
            return None
    return answer.action


def has_revised(db: Connection, run: str, kind: GateKind) -> bool:
    return any(change_asked_for(db, gate) is Action.REVISE for gate in all_of(db, run, kind))


def edited_to(db: Connection, gate: GateRow) -> str | None:
    return answer.sha256 if (answer := answer_of(db, gate)) else None


def last_to_show(db: Connection, run: str, version: str) -> GateRow | None:
    """The run's last write gate for the text with that hash."""
    return GateRow.first(db.execute(_LAST_TO_SHOW, {"its_run": run, "its_kind": GateKind.WRITE, "version": version}))


def answer_of(db: Connection, gate: GateRow) -> Answer | None:
    if gate.submission is None:
        return None
    return Answer.model_validate(db.scalar(_ANSWER, {"its_id": gate.submission}))


def as_opened(db: Connection, gate: GateRow) -> OpenedGate:
    return OpenedGate(
        id=gate.id,
        expires_at=gate.expires_at,
        answer=answer_of(db, gate),
        withdrawn=gate.state == GateState.WITHDRAWN,
        stopped=gate.state == GateState.STOPPED,
    )


def close(
    db: Connection,
    run: RunRow,
    gate: GateRow,
    state: GateState,
    submission: str | None = None,
    **changes: Unpack[runs.Changes],
) -> None:
    db.execute(_UPDATE, {"its_run": gate.run, "its_number": gate.number, "state": state, "submission": submission})
    runs.update(db, run.id, **runs.Changes(status=Status.WORKING, error=None) | changes)
    runs.mirror_in_parent(db, run)


def stem_of(path: str) -> str:
    """What `Tea.md`, `tea-2.md`, `Tea-3.html` and `tea/index.md` share."""
    file = PurePosixPath(path)
    return re.sub(r"(-\d+)+$", "", folded(file.parent.name if file.stem == INDEX else file.stem))


def release_path(db: Connection, gate: GateRow) -> None:
    if gate.stem is not None:
        db.execute(_UPDATE, {"its_run": gate.run, "its_number": gate.number, "stem": None})


def reserved_paths(db: Connection, path: str) -> list[str]:
    """Paths like this one that other runs are showing to a person, or are about to write."""
    return list(db.scalars(_RESERVED, {"its_stem": stem_of(path)}))
