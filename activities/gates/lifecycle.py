"""Opening a gate, and letting it expire. Both are insert-or-read: a second run returns what the first stored."""

import secrets
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import Connection

from activities.gates.prepare import Prepared
from activities.gates.write_subject import write_subject
from copydesk.common.clock import now
from copydesk.common.fence import Fence
from copydesk.desk import Desk
from copydesk.errors import DeskError
from copydesk.gate.digest import digest_of, gate_id
from copydesk.gate.recipients import recipients_of
from copydesk.models.payloads import GateRef, OpenedGate, OpenGate, Question
from copydesk.models.views import GateKind, Stage, Status, Subject
from copydesk.record import audit, blobs, claims, events, gates, jobs, notices, rules, runs, tables, transcript
from copydesk.record.audit import NOBODY, Act
from copydesk.record.runs import RunRow
from copydesk.rules.waiting_drafts import RuleFindings, ToCheck

_INSERT = tables.gates.insert()


def open_gate(db: Connection, desk: Desk, asked: OpenGate, prepared: Prepared) -> OpenedGate:
    if gate := gates.by_number(db, asked.run, asked.number):
        return gates.as_opened(db, gate)

    run, question = runs.get(db, asked.run), asked.question
    subject = _subject(db, desk.output, question, prepared)
    if question.kind is not GateKind.RESUME and (before := gates.before(db, run.id, asked.number, question)):
        subject.follows = before[-1].id if gates.change_asked_for(db, before[-1]) else None
    if question.call:
        transcript.update_call(db, question.call, gate_number=asked.number)
    nonce, opened_at = secrets.token_hex(16), now()
    digest = digest_of(run.id, nonce, subject)
    state = OpenedGate(
        id=gate_id(subject.kind, digest),
        expires_at=opened_at + timedelta(seconds=asked.expires_in),
        withdrawn=run.status not in runs.OPEN,
    )
    db.execute(
        _INSERT,
        {
            "run": run.id,
            "number": asked.number,
            "id": state.id,
            "kind": subject.kind,
            "digest": digest,
            "nonce": nonce,
            "question": question.model_dump(mode="json", exclude_defaults=True),
            "subject": subject.model_dump(mode="json", exclude_defaults=True),
            "changes": [change.model_dump() for change in prepared.changes] or None,
            "path": subject.path,
            "stem": gates.stem_of(subject.path) if subject.path and not state.withdrawn else None,
            "state": gates.GateState.WITHDRAWN if state.withdrawn else gates.GateState.OPEN,
            "opened_at": opened_at,
            "expires_at": state.expires_at,
            **_findings_of_rules(db, run.id, prepared).columns,
        },
    )
    if state.withdrawn:
        return state
    if prepared.claims is not None:
        claims.store(db, run.id, asked.number, prepared.claims, has_local_judge=_has_local_judge(desk))
    stage, changes = _run_at(question, run, prepared)
    runs.enter_stage(db, run, stage, **changes | runs.Changes(job=jobs.with_latest(db, run.id, asked.job)))
    notices.plan(db, run.id, asked.number, recipients_of(db, desk, subject.kind, run.requester), state.expires_at)
    events.add(db, run.id, "gate", kind=subject.kind, **state.model_dump(mode="json", include={"id", "expires_at"}))
    runs.mirror_in_parent(db, run)
    return state


def _run_at(question: Question, run: RunRow, prepared: Prepared) -> tuple[Stage, runs.Changes]:
    """Where the run stands while this gate is open."""
    waiting = runs.Changes(status=Status.WAITING)
    if prepared.subject:
        return Stage.PUBLISH, waiting
    if question.error:
        return question.error.stage, runs.Changes(status=Status.HALTED, error=question.error)
    shown = run.changes_to(prepared.title, question.draft.sha256 if question.draft else None)
    return run.stage if question.call else Stage(question.kind), waiting | shown


def _findings_of_rules(db: Connection, run: str, prepared: Prepared) -> RuleFindings:
    """A rule may have been decided since the draft was checked."""
    if prepared.shown is None or prepared.of_rules.as_of == rules.as_of(db):
        return prepared.of_rules
    return ToCheck.of(db, run, prepared.shown.text).checked()


def _has_local_judge(desk: Desk) -> bool:
    with suppress(DeskError):  # The gate has a finding that says so if the settings are broken.
        return desk.settings().judge.enabled
    return False


def _subject(db: Connection, fence: Fence, question: Question, prepared: Prepared) -> Subject:
    for content in prepared.parcels.contents:
        blobs.put(db, content)
    if prepared.subject:
        return prepared.subject
    if question.call and question.kind is GateKind.TOOL:
        call = transcript.call(db, question.call)
        return Subject(
            kind=question.kind, tool=call.tool, arguments=call.arguments, **call.shown.model_dump(exclude={"draft"})
        )
    if question.outline:
        return Subject(kind=question.kind, sha256=question.outline, findings=prepared.findings)
    if question.draft is None:
        return Subject(**question.model_dump(include={"kind", "titles", "error", "findings", "back_to"}))
    return write_subject(db, fence, question, prepared)


def expire_gate(db: Connection, ref: GateRef) -> OpenedGate:
    gate = gates.by_number(db, ref.run, ref.number)
    assert gate is not None, "the workflow opens a gate before it waits at it"
    if gate.state == gates.GateState.OPEN:
        gates.close(db, runs.get(db, ref.run), gate, gates.GateState.EXPIRED)
        gates.release_path(db, gate)
        audit.append(db, Act(ref.run, "expire", NOBODY, gate.id, gate.digest, at=gate.expires_at))
    return gates.as_opened(db, gate)
