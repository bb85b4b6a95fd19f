"""What becomes of a tool call once its gate has closed or its article has ended, and what the model is told."""

import json

from sqlalchemy import Connection

from copydesk.common.fence import Fence
from copydesk.gate.close_run import close_run
from copydesk.gate.write_file import outcome_of
from copydesk.models.payloads import Answer, GateRef
from copydesk.models.requests import Action
from copydesk.models.steps import CallEnded
from copydesk.models.views import AuditEntry, GateKind, Status
from copydesk.record import audit, gates, runs, submissions, transcript
from copydesk.record.gates import GateRow
from copydesk.record.transcript import Route, Shown, ToolCallRow, ToolCallState


def is_to_be_written(db: Connection, ref: GateRef) -> bool:
    gate = gates.by_number(db, ref.run, ref.number)
    answer = gates.answer_of(db, gate) if gate and gate.kind == GateKind.WRITE else None
    return answer is not None and answer.action is Action.APPROVE


def settle_gate(db: Connection, ref: GateRef) -> None:
    gate = gates.by_number(db, ref.run, ref.number)
    assert gate is not None, "the workflow opens a gate before it settles it"
    assert gate.question.call is not None, "an agent's gate names its tool call"
    call = transcript.call(db, gate.question.call)
    if (call.state, call.gate_number) != (ToolCallState.TO_ASK, ref.number):
        return
    answer, entry = gates.answer_of(db, gate), submissions.verdict(db, gate.submission)
    if answer and entry:
        _act_on(db, gate, call, answer, entry)
    else:
        told = f"Nobody answered before the gate expired. {_effect_of(call)} Plan again, or tell the user."
        transcript.answer(db, call.id, told, "expired")
    refuse_what_is_settled(db, call.run, call.turn)


def _act_on(db: Connection, gate: GateRow, call: ToolCallRow, answer: Answer, entry: AuditEntry) -> None:
    match answer.action:
        case Action.APPROVE if gate.kind is GateKind.TOOL:
            transcript.update_call(db, call.id, state=ToolCallState.APPROVED)
        case Action.APPROVE:
            _tell_of_the_write(db, gate, call)
        case Action.REJECT:
            told = f"{_said(entry, 'rejected this')} {_effect_of(call)} Do not ask again."
            transcript.answer(db, call.id, told, "rejected")
        case Action.REVISE:
            where = f' of the section "{answer.heading}"' if answer.heading else ""
            asked = _said(entry, f"asked for a revision{where}")
            transcript.answer(db, call.id, f"{asked} Nothing was written. Revise it, and write it again.", "revise")
        case Action.EDIT:
            assert call.shown.draft is not None, "only a write gate takes an edit"
            transcript.update_call(db, call.id, gate_number=None, shown=Shown(draft=call.shown.draft.edited(answer)))
        case Action.PICK | Action.BACK | Action.ARRIVED:
            raise ValueError(f"A {gate.kind} gate does not take {answer.action}.")


def _effect_of(call: ToolCallRow) -> str:
    if call.may_have_run:
        return "An earlier try may have had its effect; look before anything else."
    return "Nothing was done."


def _said(entry: AuditEntry, deed: str) -> str:
    return f"{entry.approver} {deed}" + (f', and said: "{entry.reason}".' if entry.reason else ".")


def _tell_of_the_write(db: Connection, gate: GateRow, call: ToolCallRow) -> None:
    outcome = outcome_of(db, gate)
    assert outcome is not None, "an approved file is written before its call is settled"
    if failure := outcome.not_written:  # A person is asked again, as things now are.
        transcript.update_call(db, call.id, gate_number=None, shown=Shown(draft=call.shown.draft, findings=[failure]))
        return
    file = runs.get(db, call.run).file
    assert file is not None, "a run records the file that it wrote"
    was_edited = file.sha256 != call.argument("sha256")
    told = file.model_dump() | {"status": "Approved, written, and read back.", "edited_by_the_approver": was_edited}
    transcript.answer(db, call.id, json.dumps(told, ensure_ascii=False))


def refuse_what_is_settled(db: Connection, run: str, turn: int) -> None:
    """Within a turn, nobody is asked twice for what they refused, or again and again for what they do not answer."""
    calls = transcript.calls_of_turn(db, run, turn)
    rejected = {call.fingerprint for call in calls if call.outcome == "rejected"}
    replans = runs.terms_of(db, run).replans
    nobody_answers = sum(call.outcome == "expired" and not call.child for call in calls) > replans
    for call in calls:
        has_a_gate = call.route in (Route.WRITE_GATE, Route.TOOL_GATE)
        if has_a_gate and call.state in (ToolCallState.NEW, ToolCallState.TO_ASK):
            if call.fingerprint in rejected:
                transcript.answer(db, call.id, "A person already rejected this very call. Tell the user.", "error")
            elif nobody_answers:
                transcript.answer(db, call.id, "Nobody is answering, so nobody was asked. Tell the user.", "error")


def end_call(db: Connection, fence: Fence, ended: CallEnded) -> None:
    if (child := transcript.call(db, ended.call).child) is None:
        return transcript.answer(db, ended.call, ended.failure or "", "error")
    status = close_run(db, fence, child, Status.CANCELLED, "Its workflow ended in Temporal.")
    article, last = runs.get(db, child), audit.page(db, child, None, 1, newest_first=True).items
    file = article.file.model_dump() if article.file else None
    told = {"run": child, "status": status, "title": article.title, "file": file}
    if status is not Status.DONE and last:
        told |= {"by": last[0].approver, "reason": last[0].reason}
    return transcript.answer(db, ended.call, json.dumps(told, ensure_ascii=False), status)
