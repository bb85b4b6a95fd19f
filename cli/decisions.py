"""Makes one decision: shows the gate, asks for a confirmation and a reason, submits it, and says what follows."""

from tempfile import NamedTemporaryFile

from pydantic import ValidationError

from cli.exits import Exit
from cli.session import Session
from cli.ui import display, prompts, publishing
from cli.ui.answers import Fields, is_later
from copydesk.common import limits
from copydesk.common.clock import now
from copydesk.config import pid_files
from copydesk.errors import DeskError, Invalid, Refused
from copydesk.gate.actions import why_a_reason_is_needed
from copydesk.models.requests import Action, Decision
from copydesk.models.settings import Settings
from copydesk.models.views import AuditEntry, Gate, GateKind, Pending, Run, Stage, Status

SETTLE_SECONDS = 10  # How long to wait for the effect of a decision that leads to no model call.


async def decide(session: Session, run: Run, gate: str | None, fields: Fields) -> Exit:
    """With a `gate` id, the decision is submitted at once. Without one, the open gate is shown first."""
    action = Action(str(fields["action"]))
    if run.status.is_open:
        await session.ensure_desk(needs_model=_leads_to_a_model_call(run, action))
    if gate is None:
        run = await run_at_rest(session, run.id, 2)
        shown = open_gate_for(run, action)
        session.terminal.discard_type_ahead()
        display.show_gate(session.terminal, shown, session.output_folder)
        session.unfinished_run = run.id
        if (confirmed := _confirm(session, shown, fields)) is None:
            session.terminal.json(run)
            session.say_how_to_go_on()
            return Exit.WAITING
        session.unfinished_run = None
        gate, fields = shown.id, confirmed

    sent_at, was_open = now(), run.gate is not None and run.gate.id == gate
    outcome = await submit(session, run, gate, fields)
    session.terminal.json(outcome)
    if isinstance(outcome, Pending):
        session.terminal.warn(outcome.detail)
        return Exit.WAITING
    session.terminal.print(f"Recorded: {outcome.action} by {outcome.approver}, at gate {outcome.gate}.")
    if not was_open and outcome.at < sent_at:
        session.terminal.print(f"That was at {publishing.local_time(outcome.at)}, and this repeat changed nothing.")
    if run.kind == "chat":
        session.terminal.print(f"The chat goes on. Follow it with `copydesk resume {run.id}`")
        return Exit.DONE
    is_write = gate.startswith(GateKind.WRITE) and action is not Action.REVISE
    is_sending = run.stage is Stage.PUBLISH or bool(is_write and run.gate and run.gate.destinations)
    settles_quickly = is_write or action in (Action.REJECT, Action.BACK)
    patience = limits.WAIT_SECONDS if is_sending else SETTLE_SECONDS if settles_quickly else 0
    run = await run_at_rest(session, run.id, patience)
    say_what_is_next(session, run)
    if (is_write or is_sending) and action is Action.APPROVE and run.status not in (Status.DONE, Status.SCHEDULED):
        return Exit.ERROR if is_sending and run.status is Status.HALTED else Exit.WAITING
    return Exit.DONE


async def run_at_rest(session: Session, run: str, seconds: float = SETTLE_SECONDS) -> Run:
    return await session.clients.ask(lambda client: client.get(run, seconds))


async def submit(session: Session, run: Run, gate: str, fields: Fields) -> AuditEntry | Pending:
    try:
        decision = Decision.model_validate({"gate": gate, "approver": session.name, "reason": session.reason, **fields})
        await _start_a_desk_that_stopped(session, run, decision.action)
        if decision.content or decision.sources or decision.pictures:  # These may be too large or slow for HTTP.
            return await (await session.clients.full()).decide(run.id, decision)
        return await session.clients.ask(lambda client: client.decide(run.id, decision))
    except (DeskError, ValidationError):
        content = fields.get("content")
        if content and session.terminal.interactive:  # Text from the editor is saved nowhere else.
            with NamedTemporaryFile("w", encoding="utf-8", prefix=f"{run.id}-", suffix=".md", delete=False) as kept:
                kept.write(str(content))
            session.terminal.warn(f"Your text is kept. Use it with `copydesk edit {run.id} --file {kept.name}`")
        raise


async def _start_a_desk_that_stopped(session: Session, run: Run, action: Action) -> None:
    """A person may read for hours before they answer. If no desk can start, the answer is stored all the same."""
    if run.status.is_open and not pid_files.first(session.desk, *pid_files.OWN_PARTS):
        try:
            await session.ensure_desk(needs_model=_leads_to_a_model_call(run, action))
        except DeskError as error:
            session.terminal.warn(error.detail)


def _leads_to_a_model_call(run: Run, action: Action) -> bool:
    if run.kind == "chat" or action is Action.REVISE:
        return True
    is_written = run.stage is Stage.PUBLISH or (run.gate is not None and run.gate.kind is GateKind.WRITE)
    return action in (Action.PICK, Action.APPROVE) and not is_written


def open_gate_for(run: Run, action: Action) -> Gate:
    if not run.status.is_open:
        raise Refused("run_closed", f"Run {run.id} is {run.status}, and takes no more decisions.")
    if run.status is Status.SCHEDULED:
        raise Refused(
            "stale_gate", f"Run {run.id} is scheduled; `reschedule` opens its gate again, and `cancel` withdraws it."
        )
    if run.gate is None:
        raise Refused("stale_gate", f"Run {run.id} is still working; follow it with `copydesk resume {run.id}`.")
    if action not in run.gate.actions:
        valid = ", ".join(run.gate.actions)
        raise Invalid("invalid_action", f"Run {run.id} is at its {run.gate.kind} gate, which takes: {valid}.")
    return run.gate


def write_gate_of(run: Run) -> Gate:
    if run.gate is None or run.gate.kind is not GateKind.WRITE:
        raise Refused("no_open_gate", f"Run {run.id} has no draft that waits for approval; see `copydesk show`.")
    return run.gate


def selection_of(passage: str, gate: Gate) -> Fields:
    content = gate.content or ""
    if (count := content.count(passage)) != 1:
        problem = f"is in {count:,} places; give more of it" if count else "is not in the draft; copy it exactly"
        raise Invalid("bad_selection", f"That passage {problem}.")
    return {"start": content.index(passage), "end": content.index(passage) + len(passage)}


def _confirm(session: Session, gate: Gate, fields: Fields) -> Fields | None:
    """Anything but a yes leaves the gate open: a no to `approve` is not a rejection."""
    questions = {
        Action.PICK: f"Pick title {fields['choice']}?" if "choice" in fields else "Use your own title?",
        Action.APPROVE: prompts.approval_question(gate),
        Action.REVISE: "Ask for this revision?",
        Action.EDIT: "Make this change?",
        Action.BACK: "Go back to the gate before this?",
        Action.ARRIVED: "Record that it arrived, and send nothing?",
        Action.REJECT: "Reject it?",
    }
    if "choice" in fields and fields["choice"] not in range(1, (offered := len(gate.titles or [])) + 1):
        raise Invalid(
            "invalid_decision", f"There is no title {fields['choice']}; pick 1 to {offered}, or give your own."
        )
    if fields == {"action": Action.PICK}:
        answer = prompts.ask_title(session.terminal, gate)
    else:
        answer = fields if session.terminal.confirm(questions[Action(str(fields["action"]))]) else None
    return ask_reason(session, gate, answer) if answer else None


def say_what_is_next(session: Session, run: Run) -> None:
    if not run.status.is_open or run.status is Status.SCHEDULED:
        display.show_end(session.terminal, run, session.output_folder)
    elif run.gate:
        if run.stage is Stage.PUBLISH and run.gate.error:
            publishing.show_deliveries(session.terminal, [each for each in run.deliveries if each.state == "sent"])
            session.terminal.warn(run.gate.error.message)
        display.show_findings(session.terminal, run.gate)
        session.terminal.print(f"Run {run.id} waits at gate {run.gate.id}: `copydesk resume {run.id}`")
    else:
        session.terminal.print(f"The run goes on. Follow it with `copydesk resume {run.id}`")


def ask_reason(session: Session, gate: Gate, fields: Fields) -> Fields | None:
    if fields.get("reason"):
        return fields
    names_findings = "findings" in fields
    if fields["action"] == "revise" and session.terminal.interactive and not names_findings:
        note = session.terminal.ask("What should change? Or Enter to leave it as it is:") or ""
        return fields | {"reason": note} if note.strip() and not is_later(note) else None
    if session.reason or not session.terminal.interactive:
        return fields | {"reason": session.reason}
    # A remote desk's settings are not known here. It refuses a decision that lacks a reason, and says so.
    settings = Settings() if session.remote_url else session.desk.settings()
    action = Action(str(fields["action"]))
    required = why_a_reason_is_needed(action, gate, settings, names_findings=names_findings) is not None
    if fields["action"] not in ("approve", "reject") and not required:
        return fields
    if fields["action"] == "reject":
        session.terminal.note("Enter records the rejection. Ctrl-C takes it back, and leaves the gate open.")
    prompt = "Why? This needs a reason:" if required else "Why? For the record, or Enter to skip:"
    while (line := session.terminal.ask(prompt)) is not None:
        if line.strip() or not required:
            return fields | {"reason": line}
    return None
