"""`write` and `resume`: follow a run, and ask at each gate, until it ends or the person leaves."""

from pathlib import Path

from pydantic import ValidationError

from cli import prompting, showing
from cli.deciding import submit
from cli.exits import Exit, exit_for_status
from cli.following import Follower
from cli.prompting import Fields
from cli.session import Session
from cli.sources import as_the_shell_meant
from copydesk.common import limits
from copydesk.common.text import excerpt
from copydesk.config import pid_files
from copydesk.config.local_models import CATALOGUE
from copydesk.editorial.length.wanted import figures_passed_over, length_wanted
from copydesk.editorial.sources.gather import read_file, refuse_if_missing
from copydesk.errors import Forbidden, Invalid, Refused, describe_invalid
from copydesk.models.requests import RunRequest
from copydesk.models.views import Gate, GateKind, Page, Pending, Run, Status

_UNSEEN = "Answered by --yes, without being read."


async def write(session: Session, fields: Fields, yes: bool) -> Exit:
    request = RunRequest.model_validate(fields | {"requester": session.name})
    request.sources = [as_the_shell_meant(session, name) for name in request.sources if isinstance(name, str)]
    session.say_which_desk()
    if not session.remote_url:
        session.desk.settings()  # A mistake in them is reported before anything is made or started.
        for entry in request.sources:
            refuse_if_missing(session.desk.sources, entry, Path.cwd())
    client = await session.client()
    await session.need_desk(model=True)
    say_which_model(session)
    run = await client.start(request)
    session.unfinished_run = run.id
    session.terminal.say(f"Run: {run.id}")
    _say_what_length(session, request)
    return await Conversation(session, run.id, yes).hold()


def _say_what_length(session: Session, request: RunRequest) -> None:
    if not request.length and (length := length_wanted(request)):
        session.terminal.say(
            f"Length: {showing.length_asked(length)}, as understood from the brief. --length overrides it."
        )
    elif not request.only and (passed_over := figures_passed_over(request)):
        figures = excerpt(", ".join(f'"{mention.text}"' for mention in passed_over), 200)
        session.terminal.warn(f"No length is enforced: {figures} may not be for the whole article. --length sets one.")


async def single_step(session: Session, fields: Fields, file: Path | None) -> Exit:
    if file:
        source = await read_file(file, str(file))
        for finding in source.findings:
            session.terminal.warn(finding.message)
        fields = fields | {"text": source.text}
    return await write(session, fields, yes=False)


async def resume(session: Session, typed: str, yes: bool) -> Exit:
    session.say_which_desk()
    run = await session.find(typed)
    if run.status.is_open:
        session.unfinished_run = run.id
        await session.need_desk(model=run.gate is None or run.kind == "chat" or run.gate.kind is not GateKind.WRITE)
        say_which_model(session)
    return await Conversation(session, run.id, yes, halt_to_retry=run.gate.id if run.gate else None).hold()


async def review(session: Session) -> Exit:
    """Each run once, and without waiting for a model: by the end, the first ones are ready to be seen again."""
    session.say_which_desk()
    terminal, left = session.terminal, Page[Run](items=[])
    if session.has_record:
        client = await session.client()
        if waiting := (await client.inbox(limit=limits.PAGE_ITEMS)).items:
            await session.need_desk(model=any(run.gate and run.gate.kind is not GateKind.WRITE for run in waiting))
        for number, listed in enumerate(waiting, 1):
            terminal.tell(f"\n{number} of {len(waiting)}: {listed.id}: {excerpt(listed.brief, 200)}", "bold")
            answered = await Conversation(session, listed.id, yes=False).answer_what_is_open()
            # On a pipe, the lines that follow an answer which did not count were meant for other gates.
            if terminal.input_ended or not (answered or terminal.interactive):
                break
        left = await client.inbox()
    terminal.json(left)
    terminal.tell(f"\nStill waiting: {len(left.items)}{' and more' if left.next else ''}.")
    return Exit.WAITING if left.items else Exit.DONE


def say_which_model(session: Session) -> None:
    if session.remote_url or (server := pid_files.first(session.desk, "ollama")) is None or server.model is None:
        return
    if CATALOGUE[server.model].demonstration:
        session.terminal.warn(
            f"The local model {server.model} is a demonstration: it writes English only, and gets facts wrong. "
            "Set a real one with `copydesk init`."
        )
    else:
        session.terminal.say(f"Model: {server.model}, on this computer. `copydesk init` sets a stronger one.")


class Conversation:
    def __init__(self, session: Session, run: str, yes: bool, halt_to_retry: str | None = None) -> None:
        self._session, self._terminal = session, session.terminal
        self._run, self._follower = run, Follower(session, run)
        self._yes = yes
        self._halt_to_retry = halt_to_retry

    async def hold(self) -> Exit:
        while (run := await self._follower.until_it_rests()).gate:
            if run.error and run.gate.id != self._halt_to_retry:
                return self._halted(run, run.gate)
            self._show(run.gate)
            if not await self._answer(run, run.gate):
                run = await (await self._session.client()).get(run.id)  # It may have ended while they thought.
                break
        self._terminal.json(run)
        if run.status is Status.WAITING and run.reply is not None:  # A chat, between turns.
            self._terminal.discard_type_ahead()
            showing.show_reply(self._terminal, run.reply)
            return Exit.DONE
        if run.status.is_open:
            self._session.say_how_to_go_on()
        else:
            showing.show_end(self._session, run)
        return exit_for_status(run.status)

    async def answer_what_is_open(self) -> bool:
        client = await self._session.client()
        run = await client.get(self._run)
        while gate := run.gate:
            self._show(gate)
            if not await self._answer(run, gate):
                return False
            run = await client.get(run.id, wait=2 if gate.kind is GateKind.WRITE else 0)
            if not run.status.is_open:
                showing.show_end(self._session, run)
            if not (self._terminal.interactive and run.gate and run.gate.kind is gate.kind):  # As after an edit.
                return True
        return False

    def _show(self, gate: Gate) -> None:
        if not self._yes:
            self._terminal.discard_type_ahead()
        if gate.run != self._run:
            self._terminal.tell(f"\nAbout the article {gate.run}:", "bold")
        showing.show_gate(self._session, gate)

    def _halted(self, run: Run, gate: Gate) -> Exit:
        assert run.error is not None
        self._terminal.json(run)
        self._terminal.fail(f"Halted: {run.error.message}")
        if run.error.code == "budget":
            self._terminal.say(f"The run is kept. Go on with `{showing.ways_to_answer(run, gate)[0]}`", "")
        else:
            self._session.say_how_to_go_on()
        if gate.back_to:
            self._terminal.say(f"Or give up the revision: `copydesk back {run.id} --gate {gate.id}`", "")
        return Exit.ERROR

    async def _answer(self, run: Run, gate: Gate) -> bool:
        """False if the run is left waiting."""
        client = await self._session.client()
        while (fields := self._ask(gate)) is not None:
            if fields["action"] == "revise":
                await self._session.need_desk(model=True)
            try:
                outcome = await submit(self._session, run.id, gate.id, fields)
            except Refused as refusal:
                self._terminal.warn(refusal.detail)
                # A line that was piped for this gate says nothing about the next, and nor do those after it.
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

    def _ask(self, gate: Gate) -> Fields | None:
        if self._yes and gate.kind is GateKind.TOOL:
            return None  # That yes was to an article, and not to whatever a model calls.
        if self._yes:
            # Once a write has failed, another unseen yes would only fail again.
            if any(finding.params.get("cause", "target_changed") != "target_changed" for finding in gate.findings):
                return None
            reason = f"{self._session.reason} ({_UNSEEN})" if self._session.reason else _UNSEEN
            answer: Fields = {"action": "pick", "choice": 1} if gate.kind is GateKind.TITLE else {"action": "approve"}
            return answer | {"reason": reason}
        if gate.kind is GateKind.TITLE:
            fields = prompting.ask_title(self._terminal, gate)
        elif gate.content is not None:
            fields = prompting.ask_about_text(self._terminal, gate)
        elif gate.kind is GateKind.TOOL:
            fields = prompting.ask_about_tool(self._terminal)
        else:
            fields = {"action": "approve"} if self._terminal.confirm(prompting.APPROVALS[gate.kind]) else None
        return fields and prompting.ask_reason(self._session, gate, fields)
