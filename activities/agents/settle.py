"""What becomes of a tool call once its gate has closed or its article has ended, and what the model is told."""

import json

from sqlalchemy import Connection

from copydesk.common.fence import Fence
from copydesk.gate.close_run import close_run
from copydesk.gate.write_file import outcome_of
from copydesk.models.payloads import CallEnded, Draft, GateRef
from copydesk.models.requests import Action
from copydesk.models.views import AuditEntry, GateKind, Status
from copydesk.record import audit, gates, runs, submissions, transcript
from copydesk.record.tables import AnyRow
from copydesk.record.transcript import Route, ToolCallState


def is_to_be_written(db: Connection, ref: GateRef) -> bool:
    gate = gates.by_number(db, ref.run, ref.number)
    answer = gates.answer_of(db, gate) if gate and gate.kind == GateKind.WRITE else None
    return answer is not None and answer.action is Action.APPROVE


def settle_gate(db: Connection, ref: GateRef) -> None:
    gate = gates.by_number(db, ref.run, ref.number)
    assert gate is not None, "the workflow opens a gate before it settles it"
    call, answer = transcript.call(db, gate.question["call"]), gates.answer_of(db, gate)
    if (call.state, call.gate_number) != (ToolCallState.TO_ASK, ref.number):
        return
    entry = submissions.verdict(db, gate.submission) if gate.submission else None
    effect = (
        "An earlier try may have had its effect; look before anything else."
        if transcript.may_have_run(call)
        else "Nothing was done."
    )
    if answer is None or entry is None:
        told = f"Nobody answered before the gate expired. {effect} Plan again, or tell the user."
        transcript.answer(db, call.id, told, "expired")
    elif answer.action is Action.REJECT:
        transcript.answer(db, call.id, f"{_said(entry, 'rejected this')} {effect} Do not ask again.", "rejected")
    elif answer.action is Action.REVISE:
        where = f' of the section "{answer.heading}"' if answer.heading else ""
        told = f"{_said(entry, f'asked for a revision{where}')} Nothing was written. Revise it, and write it again."
        transcript.answer(db, call.id, told, "revise")
    elif answer.action is Action.EDIT:
        draft = Draft(**call.shown["draft"]).edited(answer)
        transcript.update_call(db, call.id, gate_number=None, shown={"draft": draft.model_dump()})
    elif gate.kind == GateKind.TOOL:
        transcript.update_call(db, call.id, state=ToolCallState.APPROVED)
    else:
        _tell_of_the_write(db, gate, call)
    refuse_what_is_settled(db, call.run, call.turn)


def _said(entry: AuditEntry, deed: str) -> str:
    return f"{entry.approver} {deed}" + (f', and said: "{entry.reason}".' if entry.reason else ".")


def _tell_of_the_write(db: Connection, gate: AnyRow, call: AnyRow) -> None:
    outcome = outcome_of(db, gate)
    assert outcome is not None, "an approved file is written before its call is settled"
    if failure := outcome.not_written:  # A person is asked again, as things now are.
        transcript.update_call(db, call.id, gate_number=None, shown=call.shown | {"findings": [failure.model_dump()]})
        return
    file = runs.get(db, call.run).file or {}
    was_edited = file.get("sha256") != call.arguments["sha256"]
    told = file | {"status": "Approved, written, and read back.", "edited_by_the_approver": was_edited}
    transcript.answer(db, call.id, json.dumps(told, ensure_ascii=False))


def refuse_what_is_settled(db: Connection, run: str, turn: int) -> None:
    """Within a turn, nobody is asked twice for what they refused, or again and again for what they do not answer."""
    calls = transcript.calls_of_turn(db, run, turn)
    rejected = {call.fingerprint for call in calls if call.outcome == "rejected"}
    replans = runs.get(db, run).request["replans"]
    nobody_answers = sum(call.outcome == "expired" and not call.child for call in calls) > replans
    for call in calls:
        if call.route in (Route.WRITE_GATE, Route.TOOL_GATE) and call.state in (
            ToolCallState.NEW,
            ToolCallState.TO_ASK,
        ):
            if call.fingerprint in rejected:
                transcript.answer(db, call.id, "A person already rejected this very call. Tell the user.", "error")
            elif nobody_answers:
                transcript.answer(db, call.id, "Nobody is answering, so nobody was asked. Tell the user.", "error")


def end_call(db: Connection, fence: Fence, ended: CallEnded) -> None:
    if (child := transcript.call(db, ended.call).child) is None:
        return transcript.answer(db, ended.call, ended.failure or "", "error")
    status = close_run(db, fence, child, Status.CANCELLED, "Its workflow ended in Temporal.")
    article, last = runs.get(db, child), audit.page(db, child, None, 1, newest_first=True).items
    told = {"run": child, "status": status, "title": article.title, "file": article.file}
    if status is not Status.DONE and last:
        told |= {"by": last[0].approver, "reason": last[0].reason}
    return transcript.answer(db, ended.call, json.dumps(told, ensure_ascii=False), status)
