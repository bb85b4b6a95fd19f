"""What one command works with: its desk, its clients, and the one place where errors become exit codes."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import cached_property
from pathlib import PurePath, PurePosixPath
from typing import TYPE_CHECKING, NoReturn

from pydantic import ValidationError

from cli.clients import Clients
from cli.exits import Exit, exit_for_error
from cli.ui.terminal import Terminal
from copydesk.common.addresses import public_form
from copydesk.common.login import login_name
from copydesk.common.text import excerpt
from copydesk.config import pid_files
from copydesk.config.local_models import CATALOGUE
from copydesk.desk import Desk
from copydesk.errors import DeskError, Invalid, NotFound, ascii_if_broken, describe_invalid
from copydesk.models.requests import Channel
from copydesk.models.views import Problem, Run

if TYPE_CHECKING:  # Slow to import, and most commands do without.
    from copydesk.record.database import Record


class Session:
    def __init__(self, as_json: bool = False, approver: str | None = None, reason: str | None = None) -> None:
        self.terminal = Terminal(as_json)
        self.reason = reason
        self.channel: Channel = "cli"
        self.unfinished_run: str | None = None  # The run to name in `copydesk resume`, if the command is cut short.
        self._approver = approver
        self.cleanup = AsyncExitStack()

    def run(self, command: Callable[[], Awaitable[Exit]]) -> NoReturn:
        async def run_and_clean_up() -> Exit:
            async with self.cleanup:
                return await command()

        # With any handler but Python's own, asyncio leaves Ctrl-C alone, and so it also interrupts a prompt.
        signal.signal(signal.SIGINT, _interrupt)
        try:
            with asyncio.Runner() as runner:
                # The interrupted task's exception is reported below, and not a second time by the loop.
                runner.get_loop().set_exception_handler(_unless_interrupted)
                code = runner.run(run_and_clean_up())
            sys.stdout.flush()
        except DeskError as error:
            code = self._report(error)
        except ValidationError as error:
            code = self._report(Invalid("invalid_request", describe_invalid(error.errors())))
        except KeyboardInterrupt:
            code = self._report_interrupt()
        except BrokenPipeError:  # As in `copydesk audit | head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            code = Exit.ERROR
        sys.exit(code)

    def _report(self, error: DeskError) -> Exit:
        if error.code == "reason_required":
            error.detail = error.detail.replace('"reason"', "--reason")
        self.terminal.json(Problem.of(error))
        self.terminal.fail(error.detail)
        self.say_how_to_go_on()
        return exit_for_error(error)

    def _report_interrupt(self) -> Exit:
        if not self.unfinished_run:
            self.terminal.note("\nInterrupted. Nothing is lost: run the command again, or see `copydesk runs`.")
            return Exit.INTERRUPTED
        self.terminal.note("\nInterrupted. Nothing is lost.")
        self.say_how_to_go_on()
        return Exit.WAITING

    def say_how_to_go_on(self) -> None:
        if self.unfinished_run:
            self.terminal.note(f"The run is kept. Go on with `copydesk resume {self.unfinished_run}`", "")

    @cached_property
    def desk(self) -> Desk:
        return Desk.find()

    @cached_property
    def remote_url(self) -> str | None:
        return self.desk.variables().get("COPYDESK_URL")

    @cached_property
    def clients(self) -> Clients:
        return Clients(self.desk, self.remote_url, self.channel, self.cleanup)

    @cached_property
    def name(self) -> str:
        return self._approver or login_name()

    def say_which_desk(self, *, local: bool = False) -> None:
        place = public_form(self.remote_url) if self.remote_url and not local else self.desk.home
        self.terminal.note(f"Desk: {place}")

    def say_which_model(self) -> None:
        server = None if self.remote_url else pid_files.first(self.desk, "ollama")
        if server is None or server.model is None:
            return
        if CATALOGUE[server.model].demonstration:
            self.terminal.warn(
                f"The local model {server.model} is a demonstration: it writes English only, and gets facts wrong. "
                "Set a real one with `copydesk init`."
            )
        else:
            self.terminal.note(f"Model: {server.model}, on this computer. `copydesk init` sets a stronger one.")

    @property
    def has_record(self) -> bool:
        return bool(self.remote_url) or self.desk.has_record

    @property
    def output_folder(self) -> PurePath:
        """Where approved files go, for messages. A remote desk's own path is not known here."""
        return PurePosixPath("output") if self.remote_url else self.desk.output.root

    def record(self) -> "Record":
        """This folder's own record, for the commands that need no token."""
        from copydesk.record.database import Record

        record = Record.open(self.desk)
        self.cleanup.callback(record.close)
        return record

    async def ensure_desk(self, *, needs_model: bool = False) -> None:
        """Starts the background desk, unless a desk is running. `needs_model` says that a model may be called."""
        running = None if needs_model else await self.clients.running()
        if not (self.remote_url or (running and running.needs_no_restart(self.desk))):
            from cli import background

            await background.ensure_desk(self, needs_model=needs_model)

    async def start_desk_if_a_run_is_stuck(self) -> None:
        """For a command that only reads, which goes on even if no desk can start."""
        if self.remote_url or not self.has_record or pid_files.first(self.desk, *pid_files.OWN_PARTS):
            return
        if await (await self.clients.local_reader()).needs_a_worker():
            try:
                await self.ensure_desk()
            except DeskError as error:
                self.terminal.warn(error.detail)

    async def find_run(self, typed: str) -> Run:
        """Returns the one run whose id is, begins with or ends with what was typed."""
        if not (typed := ascii_if_broken(typed)).strip():
            raise Invalid("no_run", "Name a run; `copydesk runs` lists them.")
        found: list[Run] = []
        if self.has_record:
            match = typed.strip()[:200]
            found = (await self.clients.read(lambda client: client.runs(match=match, limit=20))).items
        if run := next((each for each in found if each.id == typed or len(found) == 1), None):
            # A list leaves out a gate's claims.
            return await self.clients.read(lambda client: client.get(run.id)) if run.gate else run
        if not found:
            raise NotFound("run_not_found", f'No run on this desk matches "{excerpt(typed, 80)}"; see `copydesk runs`.')
        some = ", ".join(each.id for each in found[:5])
        raise Invalid("ambiguous_run", f'Several runs match "{typed}" ({some}); give the last six characters of one.')


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt


def _unless_interrupted(loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
    if not isinstance(context.get("exception"), KeyboardInterrupt):
        loop.default_exception_handler(context)
