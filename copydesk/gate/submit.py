"""Taking a decision, wherever it arrives. One that can never count is refused, and the rest are stored for judging."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from uuid import uuid4

from sqlalchemy import Connection

from copydesk import permissions
from copydesk.common import limits
from copydesk.common.text import fingerprint
from copydesk.desk import Desk
from copydesk.editorial.pictures import PictureBytes
from copydesk.editorial.sources.source import Source
from copydesk.errors import Forbidden, TooMany
from copydesk.gate import actions
from copydesk.gate.answers import answer_for
from copydesk.gate.judge import counted_repeat
from copydesk.gate.package_edits import package_edit_for
from copydesk.gate.refusals import Refusal, refuse_on_arrival, why_closed
from copydesk.models.requests import Caller, Decision
from copydesk.models.settings import Settings
from copydesk.models.views import AuditEntry
from copydesk.record import gates, runs, submissions
from copydesk.record.audit import Act
from copydesk.record.gates import GateRow
from copydesk.record.runs import RunRow
from copydesk.record.submissions import Submission

_NEWER_FIELDS = (
    "selection",
    "findings",
    "apply",
    "version",
    "sources",
    "meta",
    "pictures",
    "destinations",
    "publish_at",
    "remember",
)


def submit(
    db: Connection,
    desk: Desk,
    run_id: str,
    decision: Decision,
    caller: Caller,
    at: datetime | None = None,
    added: Sequence[Source] = (),
    pictures: Sequence[PictureBytes] = (),
) -> AuditEntry | Submission:
    """The entry, if the answer is already certain; else the stored submission, for the workflow to judge.

    `added` and `pictures` hold the decision's sources and pictures, which the client has read.
    """
    run, settings = runs.get(db, run_id), desk.settings()
    caller = caller.declaring(decision.approver)
    actions.check_named(caller)
    gate = gates.by_id(db, run_id, decision.gate)
    act = Act(run_id, decision.action, caller, decision.gate, gate.digest if gate else None, decision.reason, at)
    same = _fingerprint_of(decision, caller, added)

    # The sender of a raw signal is told nothing, so even a repeat of one is recorded.
    if gate and caller.channel != "temporal" and (first := counted_repeat(db, gate, same)):
        return first
    if not permissions.may_manage(caller, run.requester):  # The attempt is recorded, but none of their own words.
        act = replace(act, gate=gate.id if gate else None, reason=None)
        same = fingerprint([act.gate, act.action, caller.name])
    if refusal := _why_forbidden(caller, decision, run, gate, settings) or why_closed(db, run, gate):
        return refuse_on_arrival(db, act, refusal, same)
    assert gate is not None
    actions.check_fits(decision, gate.subject, settings)

    if caller.channel != "temporal":
        waiting = submissions.unjudged(db, run_id)
        if twin := next((other for other in waiting if other.fingerprint == same), None):
            return twin
        if len(waiting) >= limits.UNJUDGED_SUBMISSIONS:
            raise TooMany(
                "too_many_decisions",
                f"{len(waiting)} decisions on this run wait for a worker already; start one.",
            )
    answer = answer_for(db, desk.output, gate, decision, added)
    answer.package = package_edit_for(db, settings, run, gate, decision, pictures)
    return submissions.add(db, str(uuid4()), act, fingerprint=same, answer=answer, budget=decision.budget)


def _fingerprint_of(decision: Decision, caller: Caller, added: Sequence[Source]) -> str:
    """Fields that release 0.1.0 lacked count only if they are given, so a repeat is known across an upgrade."""
    unused = {name for name in _NEWER_FIELDS if getattr(decision, name) is None}
    sent = decision.model_dump(mode="json", exclude={"approver", *unused})
    return fingerprint([sent, caller.name, caller.identity, *(source.text for source in added)])


def _why_forbidden(
    caller: Caller, decision: Decision, run: RunRow, gate: GateRow | None, settings: Settings
) -> Refusal | None:
    try:
        permissions.check_may_manage(caller, run.requester)
        if gate:
            permissions.check_may_decide(caller, decision, gate.subject, run.requester, settings)
    except Forbidden as error:
        return Refusal(error.code, error.detail)
    return None
