"""When an approved piece goes out. Until it does, a person may move it, which takes the yes back."""

from datetime import timedelta
from uuid import uuid4

from sqlalchemy import Connection, select

from copydesk import permissions
from copydesk.common.clock import now
from copydesk.common.text import timestamp
from copydesk.errors import Invalid
from copydesk.gate import actions
from copydesk.gate.deliveries import withdraw_unfinished
from copydesk.gate.refusals import Refusal, refuse
from copydesk.models.findings import finding
from copydesk.models.package import PackageEdit
from copydesk.models.payloads import Answer, Schedule
from copydesk.models.requests import Action, Caller, Rescheduling
from copydesk.models.settings import Settings
from copydesk.models.views import AuditEntry, Stage, Status
from copydesk.record import audit, deliveries, events, gates, packages, runs, submissions, tables
from copydesk.record.audit import MISS, NOBODY, Act
from copydesk.record.gates import GateRow
from copydesk.record.runs import RunRow
from copydesk.record.submissions import CANCEL, RESCHEDULE, Submission

_LATEST = timedelta(days=1)


def what_is_next(db: Connection, run_id: str) -> Schedule:
    """It also shows the run as scheduled, or as working again."""
    run, approved = runs.get(db, run_id), gates.last_written(db, run_id)
    unsent = [name for name, row in deliveries.of(db, run_id).items() if row.is_unfinished]
    if (unsent or run.status is Status.SCHEDULED) and is_being_cancelled(db, run_id):
        return Schedule(withdrawn=True)
    runs.enter_stage(db, run, Stage.PUBLISH)
    if approved is None or (due := approved.subject.publish_at) is None:
        return Schedule(destinations=unsent)
    if taken_back := _how_it_was_taken_back(db, approved):
        return Schedule(ask_again=True, why=finding("schedule.late") if taken_back == MISS else None)
    if now() < due:
        if run.status is not Status.SCHEDULED:
            runs.update(db, run_id, status=Status.SCHEDULED)
            events.add(db, run_id, "scheduled", publish_at=timestamp(due))
        return Schedule(publish_at=due)
    if unsent and _is_too_late(db, approved):
        _take_back(db, Act(run_id, MISS, NOBODY, digest=approved.digest))
        return Schedule(ask_again=True, why=finding("schedule.late"))
    if run.status is Status.SCHEDULED:
        runs.update(db, run_id, status=Status.WORKING)
        events.add(db, run_id, "due")
    return Schedule(destinations=unsent)


def is_being_cancelled(db: Connection, run: str) -> bool:
    """The record knows of a cancellation before Temporal does, and sooner still if Temporal is down."""
    is_asked = any(submission.action == CANCEL for submission in submissions.unjudged(db, run))
    return is_asked or not runs.get(db, run).status.is_open


def _is_too_late(db: Connection, approved: GateRow) -> bool:
    """Once sending has begun, it is finished however long that takes."""
    yes, due = submissions.verdict(db, approved.submission), approved.subject.publish_at
    assert yes is not None
    assert due is not None
    rows = [row for row in deliveries.of(db, approved.run).values() if row.gate_number >= approved.number]
    has_begun = any(row.notes or row.state != "waiting" or row.gate_number > approved.number for row in rows)
    return not has_begun and now() - max(due, yes.at) > _LATEST


def _how_it_was_taken_back(db: Connection, approved: GateRow) -> str | None:
    entries = tables.audit.c
    of_this_yes = (entries.run == approved.run, entries.digest == approved.digest, entries.outcome == "counted")
    action: str | None = db.scalar(select(entries.action).where(*of_this_yes, entries.action.in_((RESCHEDULE, MISS))))
    return action


def _take_back(db: Connection, act: Act, publish_at: str | None = None) -> AuditEntry:
    withdraw_unfinished(db, act.run)
    runs.update(db, act.run, status=Status.WORKING, publish_at=None)
    return audit.append(db, act, publish_at=publish_at)


def submit_rescheduling(
    db: Connection, settings: Settings, run_id: str, asked: Rescheduling, caller: Caller
) -> Submission:
    run, caller = runs.get(db, run_id), caller.declaring(asked.approver)
    permissions.check_may_manage(caller, run.requester)
    actions.check_named(caller)
    if settings.require_reason and not asked.reason:
        raise Invalid("reason_required", 'This desk requires a "reason" with every decision.')
    if run.status is not Status.SCHEDULED or (approved := gates.last_written(db, run_id)) is None:
        raise _not_scheduled(run).as_error()
    answer = Answer(gate_number=approved.number, action=Action.EDIT, package=PackageEdit(publish_at=asked.publish_at))
    waiting = (other for other in submissions.unjudged(db, run_id) if other.action == RESCHEDULE)
    if twin := next((other for other in waiting if (other.answer, other.caller) == (answer, caller)), None):
        return twin
    return submissions.add(
        db, str(uuid4()), Act(run_id, RESCHEDULE, caller, reason=asked.reason or None), answer=answer
    )


def judge_rescheduling(db: Connection, submission: Submission) -> AuditEntry:
    if entry := submissions.verdict(db, submission.id):
        return entry
    run, approved, answer = runs.get(db, submission.run), gates.last_written(db, submission.run), submission.answer
    assert isinstance(answer, Answer)
    assert answer.package is not None
    if run.status is not Status.SCHEDULED or approved is None or approved.number != answer.gate_number:
        entry = refuse(db, submission.as_act(), _not_scheduled(run))
    else:
        packages.store(db, run.id, packages.of(db, run.id).edited(answer.package))
        new_time = answer.package.model_dump(mode="json")["publish_at"]
        entry = _take_back(db, submission.as_act(approved.digest), new_time)
    return submissions.judged(db, submission.id, entry)


def _not_scheduled(run: RunRow) -> Refusal:
    return Refusal(
        "not_scheduled", f"The run is {run.status}, and only a scheduled one can be moved; at a gate, edit its time."
    )
