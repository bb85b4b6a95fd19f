"""One command's run: its desk, its client, and the one place where errors become exit codes."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Concatenate, NoReturn, ParamSpec

from pydantic import ValidationError

from cli.exits import Exit, exit_for_error
from cli.terminal import Terminal
from copydesk.common.addresses import public_form
from copydesk.common.login import login_name
from copydesk.common.text import excerpt
from copydesk.desk import Desk
from copydesk.errors import DeskError, Invalid, NotFound, describe_invalid
from copydesk.models.requests import Channel
from copydesk.models.views import Problem, Run
from copydesk.protocol import DeskClient

if TYPE_CHECKING:
    from copydesk.record.database import Record

P = ParamSpec("P")


class Session:
    def __init__(self, as_json: bool = False, approver: str | None = None, reason: str | None = None) -> None:
        self.terminal = Terminal(as_json)
        self.reason = reason
        self.channel: Channel = "cli"
        self.unfinished_run: str | None = None  # What to point to, if the command is cut short.
        self._approver = approver
        self._client: DeskClient | None = None
        self.cleanup = AsyncExitStack()

    def run(
        self, command: Callable[Concatenate["Session", P], Awaitable[Exit]], *args: P.args, **kwargs: P.kwargs
    ) -> NoReturn:
        async def run_and_clean_up() -> Exit:
            async with self.cleanup:
                return await command(self, *args, **kwargs)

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
            self.terminal.say("\nInterrupted. Nothing is lost" + ("." if self.unfinished_run else _ANY_RUN))
            code = Exit.WAITING if self.unfinished_run else Exit.INTERRUPTED
            self.say_how_to_go_on()
        except BrokenPipeError:  # As in `copydesk audit | head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            code = Exit.ERROR
        sys.exit(code)

    def _report(self, error: DeskError) -> Exit:
        self.terminal.json(Problem.of(error))
        self.terminal.fail(error.detail)
        self.say_how_to_go_on()
        return exit_for_error(error)

    def say_how_to_go_on(self) -> None:
        if self.unfinished_run:
            self.terminal.say(f"The run is kept. Go on with `copydesk resume {self.unfinished_run}`", "")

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
        self.terminal.say(f"Desk: {self.desk.home if local or not self.remote_url else public_form(self.remote_url)}")

    @property
    def has_record(self) -> bool:
        return bool(self.remote_url) or self.desk.has_record

    async def client(self) -> DeskClient:
        if self._client is None:
            token = self.desk.variables().get("COPYDESK_TOKEN")
            if self.remote_url:
                from copydesk.remote import RemoteCopydesk

                self._client = RemoteCopydesk(self.remote_url, token, self.channel)
            else:
                from copydesk.client import Copydesk

                self._client = await Copydesk(self.desk).signed_in(token, self.channel)
            self.cleanup.push_async_callback(self._client.aclose)
        return self._client

    async def client_as_of_now(self) -> DeskClient:
        """For a command that lasts: since it began, its user may have been removed, or the desk given its first."""
        from copydesk.client import Copydesk

        client, token = await self.client(), self.desk.variables().get("COPYDESK_TOKEN")
        return await client.signed_in(token, self.channel) if isinstance(client, Copydesk) else client

    def record(self) -> "Record":
        """This folder's own record, for the commands that need no token."""
        from copydesk.record.database import Record

        record = Record.open(self.desk)
        self.cleanup.callback(record.close)
        return record

    async def need_desk(self, *, model: bool = False) -> None:
        """Makes sure that something will carry out what this command is about to ask."""
        if not self.remote_url:
            from cli.background import ensure_desk

            await ensure_desk(self, model=model)

    async def find(self, typed: str) -> Run:
        """The one run whose id begins or ends so."""
        if not typed.strip():
            raise Invalid("no_run", "Name a run; `copydesk runs` lists them.")
        found = (await (await self.client()).runs(match=typed.strip()[:200], limit=20)).items if self.has_record else []
        if len(meant := [run for run in found if run.id == typed] or found) == 1:
            return meant[0]
        if not found:
            raise NotFound("run_not_found", f'No run on this desk matches "{excerpt(typed, 80)}"; see `copydesk runs`.')
        some = ", ".join(run.id for run in found[:5])
        raise Invalid("ambiguous_run", f'Several runs match "{typed}" ({some}); give the last six characters of one.')


_ANY_RUN = ": run the command again, or see `copydesk runs`."


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt


def _unless_interrupted(loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
    if not isinstance(context.get("exception"), KeyboardInterrupt):
        loop.default_exception_handler(context)
