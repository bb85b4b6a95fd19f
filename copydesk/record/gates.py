"""Reading and closing gates. A gate goes from `open` to one other state, once."""

import re
from enum import StrEnum
from pathlib import PurePosixPath

from sqlalchemy import Connection, func, select

from copydesk.fence import folded
from copydesk.models.messages import Answer, GateState, Question
from copydesk.models.requests import Action
from copydesk.models.views import GateKind, Status, Subject
from copydesk.record import runs
from copydesk.record.tables import AnyRow, gates, given, submissions
from copydesk.record.tables import runs as runs_table


class State(StrEnum):
    OPEN = "open"
    DECIDED = "decided"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"  # Its run was cancelled.


_BY_NUMBER = select(gates).where(*given(gates, "run", "number"))
_BY_ID = select(gates).where(*given(gates, "run", "id"))
_LATEST = select(gates).where(*given(gates, "run")).order_by(gates.c.number.desc()).limit(1)
_LATEST_OF_A_KIND = _LATEST.where(*given(gates, "kind"))
_RESERVED = select(gates.c.path).where(*given(gates, "stem"))
_UPDATE = gates.update().where(*given(gates, "run", "number"))
_ANSWER = select(submissions.c.answer).where(*given(submissions, "id"))
_OF_A_CHILD = select(gates.c.run).join(runs_table).where(*given(runs_table, "parent"), *given(gates, "id"))


def by_number(db: Connection, run: str, number: int) -> AnyRow | None:
    return db.execute(_BY_NUMBER, {"its_run": run, "its_number": number}).first()


def by_id(db: Connection, run: str, gate: str | None) -> AnyRow | None:
    return db.execute(_BY_ID, {"its_run": run, "its_id": gate}).first()


def latest(db: Connection, run: str, kind: GateKind | None = None) -> AnyRow | None:
    return db.execute(_LATEST_OF_A_KIND if kind else _LATEST, {"its_run": run, "its_kind": kind}).first()


def owner(db: Connection, run: str, gate: str) -> str:
    """The run itself, unless the gate is one that a chat shows for an article that it started."""
    return db.scalar(_OF_A_CHILD, {"its_parent": run, "its_id": gate}) or run


def version_before(db: Connection, run: str, question: Question, version: str) -> str | None:
    """The hash of the last other text that a gate showed for the same thing."""
    shown = func.coalesce(gates.c.subject["source"].as_string(), gates.c.subject["sha256"].as_string())
    query = select(shown).where(gates.c.run == run, gates.c.kind == question.kind, shown != version)
    if question.call:
        query = query.where(gates.c.question["call"].as_integer() == question.call)
    earlier: str | None = db.scalar(query.order_by(gates.c.number.desc()).limit(1))
    return earlier


def was_revised_in_vain(db: Connection, run: str, kind: GateKind, number: int, version: str) -> bool:
    """Whether the last gate of this kind before that number showed this very text, and asked for a revision."""
    earlier = select(gates).where(gates.c.run == run, gates.c.kind == kind, gates.c.number < number)
    last = db.execute(earlier.order_by(gates.c.number.desc()).limit(1)).first()
    answer = answer_of(db, last) if last and subject_of(last).text == version else None
    return answer is not None and answer.action is Action.REVISE


def subject_of(gate: AnyRow) -> Subject:
    return Subject.model_validate(gate.subject)


def answer_of(db: Connection, gate: AnyRow) -> Answer | None:
    if gate.submission is None:
        return None
    return Answer.model_validate(db.scalar(_ANSWER, {"its_id": gate.submission}))


def state_of(db: Connection, gate: AnyRow) -> GateState:
    return GateState(
        id=gate.id, expires_at=gate.expires_at, answer=answer_of(db, gate), withdrawn=gate.state == State.WITHDRAWN
    )


def close(
    db: Connection, run: AnyRow, gate: AnyRow, state: State, submission: str | None = None, **changes: str | None
) -> None:
    db.execute(_UPDATE, {"its_run": gate.run, "its_number": gate.number, "state": state, "submission": submission})
    runs.update(db, run.id, status=Status.WORKING, error=None, **changes)
    runs.mirror_in_parent(db, run)


def stem_of(path: str) -> str:
    """What `Tea.md`, `tea-2.md` and `Tea-3.html` share."""
    return re.sub(r"(-\d+)+$", "", folded(PurePosixPath(path).stem))


def release_path(db: Connection, gate: AnyRow) -> None:
    if gate.stem is not None:
        db.execute(_UPDATE, {"its_run": gate.run, "its_number": gate.number, "stem": None})


def reserved_paths(db: Connection, path: str) -> list[str]:
    """Paths like this one that other runs are showing to a person, or are about to write."""
    return list(db.scalars(_RESERVED, {"its_stem": stem_of(path)}))
