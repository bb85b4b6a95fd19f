"""Ending a run, in one transaction that leaves no gate open and no submission unanswered."""

from dataclasses import replace
from uuid import uuid4

from sqlalchemy import Connection

from copydesk import permissions
from copydesk.common.clock import now
from copydesk.common.fence import Fence
from copydesk.gate.deliveries import are_all_sent, withdraw_unfinished
from copydesk.gate.judge import judge
from copydesk.gate.refusals import Arrival, Refusal, refuse
from copydesk.gate.schedule import judge_rescheduling
from copydesk.gate.write_file import settle_abandoned
from copydesk.models.requests import Caller, Cancellation
from copydesk.models.views import GateKind, Stage, Status
from copydesk.record import audit, events, gates, jobs, lost_runs, notices, runs, submissions, transcript, usage
from copydesk.record.audit import NOBODY, Act
from copydesk.record.runs import RunRow
from copydesk.record.submissions import CANCEL, RESCHEDULE, STOP, ChatContext, Submission


def submit_cancel(db: Connection, run_id: str, cancellation: Cancellation, caller: Caller) -> Submission | None:
    """Stores who cancels and why, which Temporal's own cancellation cannot carry. None if the run is closed."""
    run = runs.get(db, run_id)
    permissions.check_may_manage(caller, run.requester)
    if run.status not in runs.OPEN:
        return None
    earlier = next((other for other in submissions.unjudged(db, run_id) if other.action == CANCEL), None)
    act = Act(run_id, CANCEL, caller.declaring(cancellation.approver), reason=cancellation.reason)
    return earlier or submissions.add(db, str(uuid4()), act)


def close_run(db: Connection, fence: Fence, run_id: str, status: Status, why: str | None = None) -> Status:
    """The run's final status, which is the first that was stored."""
    if (run := runs.get(db, run_id)).status not in runs.OPEN:
        return run.status
    if status is not Status.DONE:
        settle_abandoned(db, fence, run_id)
        run = runs.get(db, run_id)
        if run.file and run.kind == "article" and _has_nothing_left_to_do(db, run):
            status = Status.DONE
    withdraw_unfinished(db, run_id)
    waiting = submissions.unjudged(db, run_id)
    cancel = next((submission for submission in waiting if submission.action == CANCEL), None)
    if run.kind == "chat":
        act = cancel.as_act() if cancel else Act(run_id, CANCEL, NOBODY, reason="Its chat ended.")
        cancel_children(db, fence, act)
        transcript.give_up_calls(db, run_id, run.turns_asked)
    gate = gates.latest(db, run_id)
    if gate and gate.state == gates.GateState.OPEN:
        gates.close(db, run, gate, gates.GateState.WITHDRAWN)
        gates.release_path(db, gate)
    runs.update(db, run_id, status=status, closed_at=now(), error=None)
    usage.mark_interrupted(db, run_id)
    lost_runs.forget(db, run_id)

    if cancel is None and status is Status.CANCELLED:
        audit.append(db, Act(run_id, CANCEL, NOBODY, reason=why or "Cancelled in Temporal."))
    for submission in waiting:
        if submission is cancel:
            _answer_cancel(db, submission, status)
        elif submission.action == STOP:
            too_late = Refusal("run_closed", f"The chat was {status} before its turn could be stopped.")
            submissions.judged(db, submission.id, refuse(db, submission.as_act(), too_late))
        elif submission.action == RESCHEDULE:
            judge_rescheduling(db, submission)
        else:
            judge(db, submission, Arrival(now()))  # Every gate is closed by now, so this cannot count.
    if run.kind == "article" and run.requester and not jobs.of_article(db, run_id).plan.only:
        notices.plan_the_end(db, run_id, run.requester)
    events.add(db, run_id, "end", status=status)
    return status


def _has_nothing_left_to_do(db: Connection, run: RunRow) -> bool:
    written, last = gates.last_written(db, run.id), gates.latest(db, run.id, GateKind.WRITE)
    if written is None or written != last or run.status is Status.SCHEDULED:
        return False
    was_taken_back = written.subject.publish_at != run.publish_at
    return not was_taken_back and are_all_sent(db, written)


def cancel_children(db: Connection, fence: Fence, in_the_chat: Act) -> None:
    """A chat's open articles are cancelled in the name of whoever cancelled it, or stopped its turn."""
    for child in runs.open_children(db, in_the_chat.run):
        if not any(other.action == CANCEL for other in submissions.unjudged(db, child.id)):
            act = replace(in_the_chat, run=child.id, action=CANCEL)
            submissions.add(db, str(uuid4()), act, answer=ChatContext(chat=in_the_chat.run))
        if child.stage == Stage.QUEUED:  # It may never reach Temporal, which cancels the others.
            close_run(db, fence, child.id, Status.CANCELLED)


def _answer_cancel(db: Connection, submission: Submission, status: Status) -> None:
    act = submission.as_act()
    if status is Status.CANCELLED:
        entry = audit.append(db, act, chat=submission.context.chat)
    else:
        entry = refuse(db, act, Refusal("run_closed", f"The run was {status} before it could be cancelled."))
    submissions.judged(db, submission.id, entry)
