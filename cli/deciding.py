"""The commands that make one decision and return."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import ValidationError

from cli import prompting, showing
from cli.exits import Exit
from cli.prompting import Fields
from cli.session import Session
from copydesk.desk import read_text
from copydesk.errors import DeskError, Invalid, Refused
from copydesk.models.requests import Action, Cancellation, Decision, Reopening
from copydesk.models.views import AuditEntry, Gate, GateKind, Pending, Run, Status

_SETTLE_SECONDS = 10


async def decide(session: Session, typed: str, gate: str | None, action: str, fields: Fields) -> Exit:
    session.say_which_desk()
    return await _decide(session, await session.find(typed), gate, {"action": action, **fields})


async def edit(session: Session, typed: str, gate: str | None, fields: Fields, file: Path | None) -> Exit:
    session.say_which_desk()
    run = await session.find(typed)
    if file is not None:
        if "content" in fields:
            raise Invalid("invalid_decision", "Give either --content or --file, not both.")
        fields = fields | {"content": read_text(file)}
    elif not fields:
        if not session.terminal.interactive:
            raise Invalid("invalid_decision", "Say what to change, with --path, --content or --file.")
        shown = _gate_taking(run, Action.EDIT)
        if (content := prompting.edit_in_editor(session.terminal, shown.content or "")) is None:
            return Exit.WAITING
        fields, gate = {"content": content}, gate or shown.id
    return await _decide(session, run, gate, {"action": Action.EDIT, **fields})


async def _decide(session: Session, run: Run, gate: str | None, fields: Fields) -> Exit:
    client, action = await session.client(), Action(str(fields["action"]))
    if run.status.is_open:
        await session.need_desk(model=_leads_to_a_model_call(run, action))
    if gate is None:
        run = await client.get(run.id, wait=2)
        shown = _gate_taking(run, action)
        session.terminal.discard_type_ahead()
        showing.show_gate(session, shown)
        session.unfinished_run = run.id
        if (confirmed := _confirm(session, shown, fields)) is None:
            session.terminal.json(run)
            session.say_how_to_go_on()
            return Exit.WAITING
        session.unfinished_run, gate, fields = None, shown.id, confirmed

    outcome = await submit(session, run.id, gate, fields)
    session.terminal.json(outcome)
    if isinstance(outcome, Pending):
        session.terminal.warn(outcome.detail)
        return Exit.WAITING
    session.terminal.tell(f"Recorded: {outcome.action} by {outcome.approver}, at gate {outcome.gate}.")
    if run.kind == "chat":
        session.terminal.tell(f"The chat goes on. Follow it with `copydesk resume {run.id}`")
        return Exit.DONE
    is_write = gate.startswith(GateKind.WRITE) and action is not Action.REVISE
    run = await client.get(run.id, wait=_SETTLE_SECONDS if is_write or action in (Action.REJECT, Action.BACK) else 0)
    _say_what_is_next(session, run)
    return Exit.WAITING if is_write and action is Action.APPROVE and run.status is not Status.DONE else Exit.DONE


async def submit(session: Session, run: str, gate: str, fields: Fields) -> AuditEntry | Pending:
    try:
        decision = Decision.model_validate({"gate": gate, "approver": session.name, "reason": session.reason, **fields})
        return await (await session.client()).decide(run, decision)
    except (DeskError, ValidationError) as error:
        if (content := fields.get("content")) and session.terminal.interactive:  # It may be an hour's work.
            with NamedTemporaryFile("w", encoding="utf-8", prefix=f"{run}-", suffix=".md", delete=False) as kept:
                kept.write(str(content))
            session.terminal.warn(f"Your text is kept. Use it with `copydesk edit {run} --file {kept.name}`")
        if isinstance(error, DeskError) and error.code == "reason_required":
            error.detail = error.detail.replace('"reason"', "--reason")
        raise


def _leads_to_a_model_call(run: Run, action: Action) -> bool:
    at_write_gate = run.gate is not None and run.gate.kind is GateKind.WRITE
    return (
        run.kind == "chat" or action is Action.REVISE or (action in (Action.PICK, Action.APPROVE) and not at_write_gate)
    )


def _gate_taking(run: Run, action: Action) -> Gate:
    if not run.status.is_open:
        raise Refused("run_closed", f"Run {run.id} is {run.status}, and takes no more decisions.")
    if run.gate is None:
        raise Refused("stale_gate", f"Run {run.id} is still working; follow it with `copydesk resume {run.id}`.")
    if action not in run.gate.actions:
        valid = ", ".join(run.gate.actions)
        raise Invalid("invalid_action", f"Run {run.id} is at its {run.gate.kind} gate, which takes: {valid}.")
    return run.gate


def _confirm(session: Session, gate: Gate, fields: Fields) -> Fields | None:
    """Anything but a yes leaves the gate open: a no to `approve` is not a rejection."""
    questions = {
        Action.PICK: f"Pick title {fields['choice']}?" if "choice" in fields else "Use your own title?",
        Action.APPROVE: prompting.APPROVALS.get(gate.kind, ""),
        Action.REVISE: "Ask for this revision?",
        Action.EDIT: "Make this change?",
        Action.BACK: "Go back, without the revision?",
        Action.REJECT: "Reject it?",
    }
    if fields == {"action": Action.PICK}:
        answer = prompting.ask_title(session.terminal, gate)
    else:
        answer = fields if session.terminal.confirm(questions[Action(str(fields["action"]))]) else None
    return answer and prompting.ask_reason(session, gate, answer)


def _say_what_is_next(session: Session, run: Run) -> None:
    if not run.status.is_open:
        return showing.show_end(session, run)
    if run.gate:
        showing.show_findings(session.terminal, run.gate)
        return session.terminal.tell(f"Run {run.id} waits at gate {run.gate.id}: `copydesk resume {run.id}`")
    return session.terminal.tell(f"The run goes on. Follow it with `copydesk resume {run.id}`")


async def cancel(session: Session, typed: str) -> Exit:
    session.say_which_desk()
    run = await session.find(typed)
    if run.status.is_open:
        await session.need_desk()
    outcome = await (await session.client()).cancel(run.id, Cancellation(reason=session.reason, approver=session.name))
    session.terminal.json(outcome)
    if isinstance(outcome, Pending):
        session.terminal.warn(outcome.detail)
        return Exit.WAITING
    showing.show_end(session, outcome)
    return Exit.DONE


async def reopen(session: Session, typed: str, expires_in: float | None) -> Exit:
    session.say_which_desk()
    reopening = Reopening(expires_in=expires_in, approver=session.name, reason=session.reason)
    closed, client = await session.find(typed), await session.client()
    await session.need_desk()
    run = await client.get((await client.reopen(closed.id, reopening)).id, wait=_SETTLE_SECONDS)
    session.terminal.json(run)
    _say_what_is_next(session, run)
    return Exit.DONE
