"""Follows a run and asks at each gate, until it ends or the person leaves."""

from collections.abc import Sequence

from pydantic import ValidationError

from cli.decisions import ask_reason, submit
from cli.exits import Exit
from cli.follow import Follower
from cli.session import Session
from cli.stepping import Stepper
from cli.ui import display, prompts, publishing
from cli.ui.answers import Fields
from copydesk.errors import Forbidden, Invalid, Refused, describe_invalid
from copydesk.models.views import Gate, GateKind, Pending, Run, Stage, Status

_UNSEEN = "Answered by --yes, without being read."


class GateLoop:
    """With `yes`, it answers without asking, but for no destination outside `destinations`.

    A halt ends the loop, unless `halt_to_retry` is the id of its gate.
    """

    def __init__(
        self,
        session: Session,
        run: str,
        *,
        yes: bool = False,
        destinations: Sequence[str] | None = None,
        halt_to_retry: str | None = None,
    ) -> None:
        self._session = session
        self._terminal = session.terminal
        self._run = run
        self._follower = Follower(session, run)
        self._yes = yes
        self._destinations = destinations or ()
        self._halt_to_retry = halt_to_retry
        self._stepper: Stepper | None = None

    async def follow(self) -> Exit:
        while (run := await self._follower.wait_while_working()).gate:
            if run.error and run.gate.id != self._halt_to_retry:
                return self._report_halt(run, run.gate)
            self._show(run.gate)
            if not await self._answer(run, run.gate):
                run = await (await self._session.clients.full()).get(run.id)  # It may have ended during the prompt.
                break
        self._terminal.json(run)
        if run.status is Status.WAITING and run.reply is not None:  # A chat, between turns.
            self._terminal.discard_type_ahead()
            display.show_reply(self._terminal, run.reply)
            return Exit.DONE
        if run.status.is_open and run.status is not Status.SCHEDULED:
            self._session.say_how_to_go_on()
        else:
            display.show_end(self._terminal, run, self._session.output_folder)
        return _exit_for(run.status)

    async def answer_open_gate(self) -> bool:
        """Returns whether the gate was answered. It does not wait for a model to do the next step."""
        client = await self._session.clients.full()
        run = await client.get(self._run)
        while gate := run.gate:
            self._show(gate)
            if not await self._answer(run, gate):
                return False
            run = await client.get(run.id, wait=2 if gate.kind is GateKind.WRITE else 0)
            if not run.status.is_open or run.status is Status.SCHEDULED:
                display.show_end(self._terminal, run, self._session.output_folder)
            # An edit opens another gate of the same kind at once, and a person at a terminal is asked about that too.
            if not (self._terminal.interactive and run.gate and run.gate.kind is gate.kind):
                return True
        return False

    def _show(self, gate: Gate) -> None:
        if not self._yes:
            self._terminal.discard_type_ahead()
        if gate.run != self._run:
            self._terminal.print(f"\nAbout the article {gate.run}:", "bold")
        display.show_gate(self._terminal, gate, self._session.output_folder)

    def _report_halt(self, run: Run, gate: Gate) -> Exit:
        assert run.error is not None
        self._terminal.json(run)
        publishing.show_deliveries(self._terminal, [each for each in run.deliveries if each.state == "sent"])
        self._terminal.fail(f"Halted: {run.error.message}")
        if run.error.code == "budget":
            self._terminal.note(f"The run is kept. Go on with `{display.ways_to_answer(run, gate)[0]}`", "")
        else:
            self._session.say_how_to_go_on()
        if gate.back_to:
            way = "change the piece" if run.stage is Stage.PUBLISH else "give up the revision"
            self._terminal.note(f"Or {way}: `copydesk back {run.id} --gate {gate.id}`", "")
        return Exit.ERROR

    async def _answer(self, run: Run, gate: Gate) -> bool:
        """False if the run is left waiting."""
        client = await self._session.clients.full()
        while (fields := await self._ask(gate)) is not None:
            if fields["action"] == "revise":
                await self._session.ensure_desk(needs_model=True)
            try:
                outcome = await submit(self._session, run, gate.id, fields)
            except Refused as refusal:
                self._terminal.warn(refusal.detail)
                # The remaining piped lines were written for the gate that has gone, so they must not answer the next.
                return self._terminal.interactive or not (await client.get(run.id, wait=5)).status.is_open
            except Forbidden as refusal:
                self._terminal.warn(refusal.detail)
                return False
            except (Invalid, ValidationError) as error:
                if self._yes or not self._terminal.interactive:
                    raise
                self._terminal.warn(error.detail if isinstance(error, Invalid) else describe_invalid(error.errors()))
                continue
            if isinstance(outcome, Pending):
                self._terminal.warn(outcome.detail)
            return not isinstance(outcome, Pending)
        return False

    async def _ask(self, gate: Gate) -> Fields | None:
        if self._yes and not self._may_answer_unseen(gate):
            return None
        if self._yes:
            # Once a write has failed, another unseen yes would only fail again.
            if any(finding.params.get("cause", "target_changed") != "target_changed" for finding in gate.findings):
                return None
            reason = f"{self._session.reason} ({_UNSEEN})" if self._session.reason else _UNSEEN
            answer: Fields = {"action": "pick", "choice": 1} if gate.kind is GateKind.TITLE else {"action": "approve"}
            return answer | {"reason": reason}
        if gate.kind is GateKind.TITLE:
            fields = prompts.ask_title(self._terminal, gate)
        elif gate.kind in (GateKind.DELIVERY, GateKind.RETRACT):
            fields = prompts.ask_about_posts(self._terminal, gate)
        elif gate.content is not None:
            fields = await self._ask_about_text(gate)
        elif gate.kind is GateKind.TOOL:
            fields = prompts.ask_about_tool(self._terminal)
        else:
            fields = {"action": "approve"} if self._terminal.confirm(prompts.APPROVALS[gate.kind]) else None
        return ask_reason(self._session, gate, fields) if fields else None

    def _may_answer_unseen(self, gate: Gate) -> bool:
        """--yes approves an article. It never approves a tool call that a model chose, or settles a doubt."""
        if gate.kind in (GateKind.TOOL, GateKind.DELIVERY, GateKind.RETRACT):
            return False
        if unnamed := [name for name in gate.destinations if name not in self._destinations]:
            flags = " ".join(f"--destination {name}" for name in gate.destinations)
            self._terminal.warn(f"It would go to {', '.join(unnamed)}, so --yes needs {flags}. Nothing was approved.")
            return False
        if overwritten := [parcel.destination for parcel in gate.parcels if parcel.edits]:
            self._terminal.warn(f"It would overwrite an edit at {', '.join(overwritten)}, so a person has to see it.")
        return not overwritten

    async def _ask_about_text(self, gate: Gate) -> Fields | None:
        if self._stepper and (decision := self._stepper.mending_at(gate)):
            return decision
        while (fields := prompts.ask_about_text(self._terminal, gate)) is prompts.STEP_THROUGH:
            self._stepper = Stepper(self._session, gate)
            if decision := await self._stepper.step_through():
                return decision
        return fields


def _exit_for(status: Status) -> Exit:
    if status in (Status.WORKING, Status.WAITING):
        return Exit.WAITING
    return {Status.DONE: Exit.DONE, Status.SCHEDULED: Exit.DONE, Status.HALTED: Exit.ERROR}.get(status, Exit.REFUSED)
