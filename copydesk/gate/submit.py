"""Taking a decision, wherever it arrives. One that can never count is refused, and the rest are stored for judging."""

from dataclasses import replace
from datetime import datetime
from uuid import uuid4

from sqlalchemy import Connection

from copydesk import permissions
from copydesk.common import limits
from copydesk.common.fence import Fence
from copydesk.common.text import excerpt, fingerprint
from copydesk.desk import Desk
from copydesk.editorial.frame import Frame
from copydesk.editorial.markdown.sections import sections_of
from copydesk.errors import Forbidden, Invalid, TooMany
from copydesk.gate import actions
from copydesk.gate.judge import counted_repeat
from copydesk.gate.refusals import Refusal, refuse_on_arrival, why_closed
from copydesk.gate.write_file import current_bytes
from copydesk.models.payloads import Answer
from copydesk.models.requests import Caller, Decision
from copydesk.models.settings import Settings
from copydesk.models.views import AuditEntry, Subject
from copydesk.record import blobs, gates, runs, sources, submissions
from copydesk.record.audit import Act
from copydesk.record.gates import GateRow
from copydesk.record.runs import RunRow
from copydesk.record.submissions import Submission


def submit(
    db: Connection, desk: Desk, run_id: str, decision: Decision, caller: Caller, at: datetime | None = None
) -> AuditEntry | Submission:
    """The entry, if the answer is already certain; else the stored submission, for the workflow to judge."""
    run, settings = runs.get(db, run_id), desk.settings()
    caller = caller.declaring(decision.approver)
    actions.check_named(caller)
    gate = gates.by_id(db, run_id, decision.gate)
    act = Act(run_id, decision.action, caller, decision.gate, gate.digest if gate else None, decision.reason, at)
    same = fingerprint([decision.model_dump(mode="json", exclude={"approver"}), caller.name, caller.identity])

    # The sender of a raw signal is told nothing, so even a repeat of one is recorded.
    if gate and caller.channel != "temporal" and (first := counted_repeat(db, gate, same)):
        return first
    if not permissions.may_manage(caller, run.requester):  # The attempt is recorded, but none of their own words.
        act = replace(act, gate=gate.id if gate else None, reason=None)
        same = fingerprint([act.gate, act.action, caller.name])
    if refusal := _why_forbidden(caller, decision, run, gate, settings) or why_closed(db, run, gate):
        return refuse_on_arrival(db, act, refusal, same)
    assert gate is not None
    subject = gate.subject
    actions.check_fits(decision, subject, settings)

    if caller.channel != "temporal":
        waiting = submissions.unjudged(db, run_id)
        if twin := next((other for other in waiting if other.fingerprint == same), None):
            return twin
        if len(waiting) >= limits.UNJUDGED_SUBMISSIONS:
            raise TooMany(
                "too_many_decisions",
                f"{len(waiting)} decisions on this run wait for a worker already; start one.",
            )
    return submissions.add(
        db,
        str(uuid4()),
        act,
        fingerprint=same,
        answer=_answer(db, desk.output, gate, subject, decision),
        budget=decision.budget,
    )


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


def _answer(db: Connection, fence: Fence, gate: GateRow, subject: Subject, decision: Decision) -> Answer:
    answer = Answer(gate_number=gate.number, action=decision.action, title=decision.title)
    if decision.choice and subject.titles:
        answer.title = subject.titles[decision.choice - 1]
    if decision.path is not None:
        answer.path = fence.admit(decision.path)
        answer.replace = current_bytes(fence.locate(answer.path)) is not None
    if decision.content is not None:
        answer.sha256 = blobs.put(db, decision.content.encode())
    if decision.section is not None and subject.text:
        answer.section, answer.heading = _section(_frame(db, gate.run, subject.text), str(decision.section))
    return answer


def _frame(db: Connection, run: str, version: str) -> Frame:
    return Frame(blobs.get(db, version).decode(), has_sources=bool(sources.names(db, run)))


def read_ahead(db: Connection, run: str, decision: Decision) -> None:
    """Finding a long draft's sections takes seconds. They are cached, so `submit` does not hold the lock for it."""
    gate = gates.by_id(db, gates.owner(db, run, decision.gate), decision.gate)
    if gate and gate.subject.text:
        sections_of(blobs.get(db, gate.subject.text).decode())


def _section(frame: Frame, name: str) -> tuple[int, str]:
    if len(found := frame.sections_named(name)) == 1:
        return sections_of(frame.content).index(found[0]), excerpt(found[0].heading, 200)
    main = frame.offered_sections[:30]
    listed = ", ".join(f'{number} "{excerpt(section.heading, 60)}"' for number, section in enumerate(main, 1))
    fix = f"give the heading or number of one of: {listed}" if main else "it has no headings, so revise it whole"
    problem = "more than one section" if found else "no section"
    raise Invalid("unknown_section", f'The draft has {problem} "{excerpt(name, 60)}"; {fix}.')
