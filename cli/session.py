"""What one command works with: its desk, its client, and the one place where errors become exit codes."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import cached_property
from pathlib import PurePath, PurePosixPath
from typing import TYPE_CHECKING, NoReturn, TypeVar

from pydantic import ValidationError

from cli import running_desk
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
from copydesk.protocol import DeskClient

if TYPE_CHECKING:  # Slow to import, and a command on a remote desk needs none.
    from copydesk.client import Copydesk
    from copydesk.queries.reader import Reader
    from copydesk.record.database import Record

T = TypeVar("T")


class Session:
    def __init__(self, as_json: bool = False, approver: str | None = None, reason: str | None = None) -> None:
        self.terminal = Terminal(as_json)
        self.reason = reason
        self.channel: Channel = "cli"
        self.unfinished_run: str | None = None  # The run to name in `copydesk resume`, if the command is cut short.
        self._approver = approver
        self._opened: Copydesk | None = None
        self._local: Copydesk | None = None
        self._reader: Reader | None = None
        self._remote: DeskClient | None = None
        self._running: running_desk.RunningDesk | None = None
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

    async def client(self) -> DeskClient:
        if not self.remote_url:
            return await self.local_client()
        if self._remote is None:
            from copydesk.remote import RemoteCopydesk

            self._remote = RemoteCopydesk(self.remote_url, self._token(), self.channel)
            self.cleanup.push_async_callback(self._remote.aclose)
        return self._remote

    async def reader(self) -> "DeskClient | Reader":
        """For a command that only reads. It then need not import Temporal's SDK, or the checks."""
        if running := await self._running_desk():
            return running.client
        return await self.client() if self.remote_url else await self.local_reader()

    async def ask(self, request: Callable[[DeskClient], Awaitable[T]]) -> T:
        """Of the running desk if there is one. If that stops meanwhile, the request is made again without it."""
        if running := await self._running_desk():
            try:
                return await request(running.client)
            except DeskError as error:
                if error.code not in running_desk.GONE:
                    raise
        return await request(await self.client())

    async def _running_desk(self) -> running_desk.RunningDesk | None:
        """None, too, once this command has opened the record itself."""
        if self.remote_url or self._opened or self._reader:
            return None
        if self._running and not self._running.part.process():  # Another program may have its port by now.
            self._running = None
        if self._running is None and (found := await running_desk.find(self.desk, self._token(), self.channel)):
            self._running = found
            self.cleanup.push_async_callback(found.client.aclose)
        return self._running

    async def local_reader(self) -> "Reader":
        if self._local is not None:
            return self._local
        if self._reader is None:
            from copydesk.queries.reader import Reader

            self._reader = await Reader(self.desk).signed_in(self._token(), self.channel)
            self.cleanup.push_async_callback(self._reader.aclose)
        return self._reader

    async def local_client(self) -> "Copydesk":
        """For the few things that only a desk on this host can do. Check `remote_url` first."""
        if self._local is None:
            self._local = await self.open_desk().signed_in(self._token(), self.channel)
        return self._local

    def open_desk(self) -> "Copydesk":
        """The local client before anyone has signed in."""
        if self._opened is None:
            from copydesk.client import Copydesk

            self._opened = Copydesk(self.desk)
            self.cleanup.push_async_callback(self._opened.aclose)
        return self._opened

    async def reauthenticated_client(self) -> DeskClient:
        """For a long-lived command. Since it began, its user may have been removed, or the desk given its first."""
        if self.remote_url:  # A remote desk checks the token at each request.
            return await self.client()
        return await (await self.local_client()).signed_in(self._token(), self.channel)

    def _token(self) -> str | None:
        return self.desk.variables().get("COPYDESK_TOKEN")

    def record(self) -> "Record":
        """This folder's own record, for the commands that need no token."""
        from copydesk.record.database import Record

        record = Record.open(self.desk)
        self.cleanup.callback(record.close)
        return record

    async def ensure_desk(self, *, needs_model: bool = False) -> None:
        """Starts the background desk, unless a desk is running. `needs_model` says that a model may be called."""
        running = None if needs_model else await self._running_desk()
        if not (self.remote_url or (running and running.needs_no_restart(self.desk))):
            from cli import background

            await background.ensure_desk(self, needs_model=needs_model)

    async def find_run(self, typed: str) -> Run:
        """Returns the one run whose id is, begins with or ends with what was typed."""
        if not (typed := ascii_if_broken(typed)).strip():
            raise Invalid("no_run", "Name a run; `copydesk runs` lists them.")
        found: list[Run] = []
        if self.has_record:
            client = await self.reader()
            found = (await client.runs(match=typed.strip()[:200], limit=20)).items
        for run in found:
            if run.id == typed or len(found) == 1:
                return await client.get(run.id) if run.gate else run  # A list leaves out a gate's claims.
        if not found:
            raise NotFound("run_not_found", f'No run on this desk matches "{excerpt(typed, 80)}"; see `copydesk runs`.')
        some = ", ".join(run.id for run in found[:5])
        raise Invalid("ambiguous_run", f'Several runs match "{typed}" ({some}); give the last six characters of one.')


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt


def _unless_interrupted(loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
    if not isinstance(context.get("exception"), KeyboardInterrupt):
        loop.default_exception_handler(context)
