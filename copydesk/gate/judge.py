"""Judging a stored decision. It is done only in the workflow's order, so any race has one winner."""

from pydantic import JsonValue
from sqlalchemy import Connection

from copydesk import permissions
from copydesk.common.text import sha256, timestamp
from copydesk.gate.deliveries import follow_the_answer
from copydesk.gate.refusals import Arrival, refuse, why_closed, why_late
from copydesk.models.package import PackageEdit
from copydesk.models.payloads import Answer
from copydesk.models.requests import Action, Budget
from copydesk.models.views import AuditEntry, GateKind, Subject
from copydesk.record import audit, gate_findings, gates, packages, runs, sources, submissions, usage
from copydesk.record.audit import Act
from copydesk.record.gates import GateRow, GateState
from copydesk.record.runs import RunRow
from copydesk.record.submissions import Submission
from copydesk.rules import learning


def judge(db: Connection, submission: Submission, arrival: Arrival) -> AuditEntry:
    if entry := submissions.verdict(db, submission.id):
        return entry
    run, gate = runs.get(db, submission.run), gates.by_id(db, submission.run, submission.gate)
    assert gate is not None, "a decision is stored only for a gate that exists"
    act = submission.as_act(gate.digest)
    if act.caller.channel != "temporal" and (first := counted_repeat(db, gate, submission.fingerprint)):
        entry = first
    elif refusal := why_closed(db, run, gate) or why_late(gate, arrival):
        entry = refuse(db, act, refusal)
    else:
        entry = _count(db, run, gate, submission, act)
    return submissions.judged(db, submission.id, entry)


def counted_repeat(db: Connection, gate: GateRow, fingerprint: str | None) -> AuditEntry | None:
    """The entry of the decision that counted at this gate, if the one with this fingerprint only repeats it."""
    winner = submissions.get(db, gate.run, gate.submission) if gate.submission else None
    return submissions.verdict(db, winner.id) if winner and winner.fingerprint == fingerprint else None


def _count(db: Connection, run: RunRow, gate: GateRow, submission: Submission, act: Act) -> AuditEntry:
    answer, subject = submission.answer, gate.subject
    assert isinstance(answer, Answer), "a decision is stored with its answer"
    new_draft = answer.sha256 if subject.kind is GateKind.WRITE else None
    gates.close(db, run, gate, GateState.DECIDED, submission.id, **run.changes_to(answer.title, new_draft))
    if answer.action is not Action.APPROVE:
        gates.release_path(db, gate)
    if submission.budget:
        _raise_budget(db, run, subject, submission.budget)
    added = sources.add_those_set_aside(db, run.id, answer.added_sources) if answer.added_sources else []
    _edit_the_package(db, run, answer)
    approved = subject if answer.action is Action.APPROVE else Subject(kind=subject.kind)
    entry = audit.append(
        db,
        act,
        title=answer.title,
        path=answer.path or approved.path,
        sha256=answer.sha256 or approved.sha256,
        replaces=approved.replaces.sha256 if approved.replaces else None,
        tool=subject.tool,
        section=answer.heading,
        budget=submission.budget.model_dump(exclude_none=True) if submission.budget else None,
        **answer.model_dump(include={"selection", "findings", "applied", "version"}, exclude_defaults=True),
        added_sources=[sha256(source.text.encode()) for source in added] or None,
        review=_review_hash(db, gate) if answer.action is Action.APPROVE else None,
        package=_fields_edited(answer.package) if answer.package else None,
        files=[file.sha256 for file in approved.files[1:]] or None,
        destinations=[*approved.destinations] or None,
        publish_at=timestamp(approved.publish_at) if approved.publish_at else None,
    )
    if answer.remember and act.reason:
        learning.remember(db, run, act.reason, act.caller.name)
    follow_the_answer(db, gate, answer.action)
    return entry


def _edit_the_package(db: Connection, run: RunRow, answer: Answer) -> None:
    if run.kind == "article" and (answer.package or answer.path):
        package = packages.of(db, run.id).edited(answer.package or PackageEdit())
        if answer.path:  # The files that it has are then left where they are.
            package.written = []
        packages.store(db, run.id, package)


def _fields_edited(edit: PackageEdit) -> JsonValue:
    """Only their names, since the audit is never erased."""
    return [*edit.model_dump(exclude_defaults=True, exclude={"by_hand"})] or None


def _review_hash(db: Connection, gate: GateRow) -> str | None:
    findings = gate_findings.of(db, gate.run, gate.number, gate.subject)
    return gate_findings.review_hash(db, gate.run, gate.number, findings)


def _raise_budget(db: Connection, run: RunRow, subject: Subject, budget: Budget) -> None:
    if scope := permissions.daily_scope(subject):
        usage.raise_for_today(db, scope, run, budget)
    else:
        runs.update(db, run.id, budget=budget.over(run.budget))
