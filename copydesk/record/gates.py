"""Reading and closing gates. A gate goes from `open` to one other state, once."""

from enum import StrEnum

from sqlalchemy import Connection, func, select

from copydesk.models.messages import Answer, GateState, Question
from copydesk.models.requests import Action
from copydesk.models.views import GateKind, Status, Subject
from copydesk.record import runs
from copydesk.record.tables import AnyRow, gates, submissions, writes
from copydesk.record.tables import runs as runs_table


class State(StrEnum):
    OPEN = "open"
    DECIDED = "decided"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"  # Its run was cancelled.


def by_number(db: Connection, run: str, number: int) -> AnyRow | None:
    return db.execute(select(gates).where(gates.c.run == run, gates.c.number == number)).first()


def by_id(db: Connection, run: str, gate: str | None) -> AnyRow | None:
    return db.execute(select(gates).where(gates.c.run == run, gates.c.id == gate)).first()


def latest(db: Connection, run: str, kind: GateKind | None = None) -> AnyRow | None:
    query = select(gates).where(gates.c.run == run).order_by(gates.c.number.desc()).limit(1)
    return db.execute(query.where(gates.c.kind == kind) if kind else query).first()


def owner(db: Connection, run: str, gate: str) -> str:
    """The run itself, unless the gate is one that a chat shows for an article that it started."""
    of_a_child = select(gates.c.run).join(runs_table).where(runs_table.c.parent == run, gates.c.id == gate)
    return db.scalar(of_a_child) or run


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
    return Answer.model_validate(db.scalar(select(submissions.c.answer).where(submissions.c.id == gate.submission)))


def state_of(db: Connection, gate: AnyRow) -> GateState:
    return GateState(
        id=gate.id, expires_at=gate.expires_at, answer=answer_of(db, gate), withdrawn=gate.state == State.WITHDRAWN
    )


def close(db: Connection, gate: AnyRow, state: State, submission: str | None = None) -> None:
    this_gate = (gates.c.run == gate.run, gates.c.number == gate.number)
    db.execute(gates.update().where(*this_gate).values(state=state, submission=submission))
    runs.update(db, gate.run, status=Status.WORKING, error=None)
    runs.mirror_in_parent(db, runs.get(db, gate.run))


def reserved_paths(db: Connection, prefix: str) -> list[str]:
    """Paths that other runs are showing to a person, or are about to write."""
    approved = (
        select(gates.c.path)
        .join(submissions, submissions.c.id == gates.c.submission)
        .outerjoin(writes, (writes.c.run == gates.c.run) & (writes.c.gate_number == gates.c.number))
        .where(gates.c.run.in_(select(runs_table.c.id).where(runs_table.c.status == Status.WORKING)))
        .where(submissions.c.action == "approve", writes.c.run.is_(None))
    )
    shown = select(gates.c.path).where(gates.c.state == State.OPEN)
    alike = gates.c.path.istartswith(prefix, autoescape=True)
    return list(db.scalars(shown.where(alike).union_all(approved.where(alike))))
