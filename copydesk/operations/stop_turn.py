"""Stopping a chat's turn. Like a decision, a stop is stored, signalled, and then judged in Temporal's order."""

from sqlalchemy import Connection

from copydesk import permissions
from copydesk.common.fence import Fence
from copydesk.errors import NotFound, Refused
from copydesk.gate.close_run import cancel_children
from copydesk.gate.refusals import Refusal, refuse
from copydesk.models.payloads import Verdict
from copydesk.models.requests import Caller, Cancellation
from copydesk.models.views import AuditEntry
from copydesk.record import audit, gates, privacy, runs, submissions
from copydesk.record.audit import Act
from copydesk.record.submissions import STOP, ChatContext, Submission

_NO_TURN = Refusal("no_turn", "This chat has answered its last message, so there is nothing to stop.")


def submit_stop(db: Connection, chat: str, asked: Cancellation, caller: Caller) -> Submission:
    """A turn has one stop, so asking again gives the same."""
    run = runs.get(db, chat)
    if run.kind != "chat":
        raise NotFound("run_not_found", f"Run {chat} is an article, and has no turn to stop; cancel it.")
    privacy.check_may_see(db, caller, chat)
    permissions.check_may_manage(caller, run.requester)
    key = submissions.id_of_stop(chat, run.turns_asked)
    if earlier := submissions.get(db, chat, key):
        return earlier
    if run.status not in runs.OPEN:
        raise Refused("run_closed", f"This chat is {run.status}, so there is nothing to stop.")
    if run.turns_asked == run.turns_answered:
        raise _NO_TURN.as_error()
    act = Act(chat, STOP, caller.declaring(asked.approver), reason=asked.reason)
    return submissions.add(db, key, act, answer=ChatContext(turn=run.turns_asked))


def judge_stop(db: Connection, fence: Fence, submission: Submission) -> Verdict:
    entry = submissions.verdict(db, submission.id)
    if entry is None:
        entry = submissions.judged(db, submission.id, _carry_out(db, fence, submission))
    return Verdict(refused=entry.code, stopped_turn=None if entry.code else submission.context.turn)


def _carry_out(db: Connection, fence: Fence, submission: Submission) -> AuditEntry:
    run, act, turn = runs.get(db, submission.run), submission.as_act(), submission.context.turn
    if turn is None or run.turns_answered >= turn:
        return refuse(db, act, _NO_TURN)
    if (gate := gates.latest(db, run.id)) and gate.state == gates.GateState.OPEN:
        gates.close(db, run, gate, gates.GateState.STOPPED)
        gates.release_path(db, gate)
    entry = audit.append(db, act, turn=turn)
    cancel_children(db, fence, act)
    return entry


def is_being_stopped(db: Connection, run_id: str) -> bool:
    run = runs.get(db, run_id)
    return run.turns_asked > run.turns_answered and submissions.stop_of(db, run_id, run.turns_asked) is not None
