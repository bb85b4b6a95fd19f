"""From a decision to its audit entry.

`submit` runs wherever a decision arrives. It refuses only what can never count, and stores the rest. `judge` runs
in the workflow's order alone, so an open gate has one judge, and any race has one winner.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from uuid import uuid4

from sqlalchemy import Connection

from copydesk.common import limits
from copydesk.common.fence import Fence
from copydesk.common.text import excerpt, fingerprint, timestamp
from copydesk.desk import Desk
from copydesk.editorial.frame import Frame
from copydesk.editorial.markdown.sections import matching, sections_of
from copydesk.errors import Forbidden, Invalid, TooMany
from copydesk.gate import actions
from copydesk.gate.refusals import Refusal, refuse, refuse_on_arrival
from copydesk.gate.write_file import current_bytes
from copydesk.models.payloads import Answer
from copydesk.models.requests import Action, Budget, Caller, Decision
from copydesk.models.settings import Settings
from copydesk.models.views import AuditEntry, GateKind, Subject
from copydesk.record import audit, blobs, gates, runs, sources, submissions, usage
from copydesk.record.audit import Act
from copydesk.record.gates import GateState
from copydesk.record.tables import AnyRow


@dataclass(frozen=True)
class Arrival:
    """When Temporal received a signal, or a later time that is still before the gate's deadline."""

    at: datetime
    after_cancel: bool = False


def submit(
    db: Connection, desk: Desk, run_id: str, decision: Decision, caller: Caller, at: datetime | None = None
) -> AuditEntry | AnyRow:
    """The entry, if the answer is already certain; else the stored submission, for the workflow to judge."""
    run, settings = runs.get(db, run_id), desk.settings()
    caller = caller.declaring(decision.approver)
    actions.check_named(caller)
    gate = gates.by_id(db, run_id, decision.gate)
    act = Act(run_id, decision.action, caller, decision.gate, gate.digest if gate else None, decision.reason, at)
    same = fingerprint([decision.model_dump(mode="json", exclude={"approver"}), caller.name, caller.identity])

    # The sender of a raw signal is told nothing, so even a repeat of one is recorded.
    if gate and caller.channel != "temporal" and (first := _counted_twin(db, gate, same)):
        return first
    if not actions.may_manage(caller, run.requester):  # That they tried is recorded, and none of their own words.
        act = replace(act, gate=gate.id if gate else None, reason=None)
        same = fingerprint([act.gate, act.action, caller.name])
    if refusal := _why_forbidden(caller, decision, run, gate, settings) or why_closed(db, run, gate):
        return refuse_on_arrival(db, act, refusal, same)
    assert gate is not None
    subject = gates.subject_of(gate)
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
        answer=_answer(db, desk.output, gate, subject, decision).model_dump(mode="json"),
        budget=decision.budget and decision.budget.model_dump(exclude_none=True),
    )


def _why_forbidden(
    caller: Caller, decision: Decision, run: AnyRow, gate: AnyRow | None, settings: Settings
) -> Refusal | None:
    try:
        actions.check_may_manage(caller, run.requester)
        if gate:
            actions.check_may_decide(caller, decision, gates.subject_of(gate), run.requester, settings)
    except Forbidden as error:
        return Refusal(error.code, error.detail)
    return None


def _answer(db: Connection, fence: Fence, gate: AnyRow, subject: Subject, decision: Decision) -> Answer:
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
    """Finding a long draft's sections takes seconds. They are kept, so `submit` need not hold the write lock for it."""
    if (gate := gates.by_id(db, gates.owner(db, run, decision.gate), decision.gate)) and gates.subject_of(gate).text:
        sections_of(blobs.get(db, gates.subject_of(gate).text or "").decode())


def _section(frame: Frame, name: str) -> tuple[int, str]:
    sections = sections_of(frame.content)
    if len(found := matching(list(filter(frame.is_revisable, sections)), name)) == 1:
        return sections.index(found[0]), excerpt(found[0].heading, 200)
    main = frame.offered_sections[:30]
    listed = ", ".join(f'{number} "{excerpt(section.heading, 60)}"' for number, section in enumerate(main, 1))
    fix = f"give the heading or number of one of: {listed}" if main else "it has no headings, so revise it whole"
    problem = "more than one section" if found else "no section"
    raise Invalid("unknown_section", f'The draft has {problem} "{excerpt(name, 60)}"; {fix}.')


def judge(db: Connection, submission: AnyRow, arrival: Arrival) -> AuditEntry:
    if entry := submissions.verdict(db, submission.id):
        return entry
    run, gate = runs.get(db, submission.run), gates.by_id(db, submission.run, submission.gate)
    assert gate is not None, "a decision is stored only for a gate that exists"
    act = submissions.act_of(submission, gate.digest)
    if act.caller.channel != "temporal" and (first := _counted_twin(db, gate, submission.fingerprint)):
        entry = first
    elif refusal := why_closed(db, run, gate) or _why_late(gate, arrival):
        entry = refuse(db, act, refusal)
    else:
        entry = _count(db, run, gate, submission, act)
    return submissions.judged(db, submission.id, entry)


def _counted_twin(db: Connection, gate: AnyRow, same: str) -> AuditEntry | None:
    winner = submissions.get(db, gate.run, gate.submission) if gate.submission else None
    return audit.get(db, winner.entry) if winner and winner.fingerprint == same else None


def why_closed(db: Connection, run: AnyRow, gate: AnyRow | None) -> Refusal | None:
    if gate is None:
        return Refusal("stale_gate", "This run has no such gate; read the run again, and answer the gate it shows.")
    if gate.state == GateState.DECIDED:
        won = submissions.verdict(db, gate.submission)
        assert won is not None
        return Refusal(
            "already_decided",
            f"{won.approver} already decided this gate: {won.action}, at {timestamp(won.at)}.",
        )
    if gate.state == GateState.EXPIRED:
        return _expired(gate)
    if gate.state in (GateState.STOPPED, GateState.REPLACED):
        return Refusal("stale_gate", "The run has moved on from this gate; read the run again.")
    if gate.state == GateState.WITHDRAWN:
        return Refusal("run_closed", f"The run is {run.status}, and takes no more decisions.")
    return None


def _why_late(gate: AnyRow, arrival: Arrival) -> Refusal | None:
    if arrival.at >= gate.expires_at:
        return _expired(gate)
    if arrival.after_cancel:
        return Refusal("run_closed", "The run was cancelled before this decision arrived.")
    return None


def _expired(gate: AnyRow) -> Refusal:
    return Refusal("expired", f"This gate expired at {timestamp(gate.expires_at)}; read the run again.")


def _count(db: Connection, run: AnyRow, gate: AnyRow, submission: AnyRow, act: Act) -> AuditEntry:
    answer, subject = Answer.model_validate(submission.answer), gates.subject_of(gate)
    new_draft = answer.sha256 if subject.kind is GateKind.WRITE else None
    gates.close(
        db, run, gate, GateState.DECIDED, submission.id, title=answer.title or run.title, draft=new_draft or run.draft
    )
    if answer.action is not Action.APPROVE:
        gates.release_path(db, gate)
    if submission.budget:
        _raise_budget(db, run, subject, Budget(**submission.budget))
    approved = subject if answer.action is Action.APPROVE else Subject(kind=subject.kind)
    return audit.append(
        db,
        act,
        title=answer.title,
        path=answer.path or approved.path,
        sha256=answer.sha256 or approved.sha256,
        replaces=approved.replaces and approved.replaces.sha256,
        tool=subject.tool,
        section=answer.heading,
        budget=submission.budget,
    )


def _raise_budget(db: Connection, run: AnyRow, subject: Subject, budget: Budget) -> None:
    if scope := actions.daily_scope(subject):
        usage.raise_for_today(db, scope, run, budget)
    else:
        runs.update(db, run.id, budget=budget.over(Budget(**run.budget)).model_dump())
