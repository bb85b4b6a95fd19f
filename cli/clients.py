"""The ways in which a command reaches its desk. Each is imported and opened only when it is first needed."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, TypeVar

from cli import running_desk
from cli.running_desk import RunningDesk
from copydesk.desk import Desk
from copydesk.errors import DeskError
from copydesk.models.requests import Channel
from copydesk.protocol import DeskClient

if TYPE_CHECKING:
    from copydesk.client import Copydesk
    from copydesk.queries.reader import Reader

T = TypeVar("T")
Own = TypeVar("Own")


class Clients:
    def __init__(self, desk: Desk, remote_url: str | None, channel: Channel, cleanup: AsyncExitStack) -> None:
        self._desk = desk
        self._remote_url = remote_url
        self._channel = channel
        self._cleanup = cleanup
        self._opened: Copydesk | None = None
        self._local: Copydesk | None = None
        self._reader: Reader | None = None
        self._remote: DeskClient | None = None
        self._running: RunningDesk | None = None

    async def full(self) -> DeskClient:
        """It can do everything, and outlasts a restart of the desk. On this host it is slow to import."""
        if not self._remote_url:
            return await self.local()
        if self._remote is None:
            from copydesk.remote import RemoteCopydesk

            self._remote = RemoteCopydesk(self._remote_url, self._token(), self._channel)
            self._cleanup.push_async_callback(self._remote.aclose)
        return self._remote

    async def read(self, query: "Callable[[DeskClient | Reader], Awaitable[T]]") -> T:
        """Like `ask`. With no running desk, it need not import Temporal's SDK, or the checks."""
        if self._remote_url:
            return await self.ask(query)
        return await self._of_the_running_desk_or(query, self.local_reader)

    async def ask(self, request: Callable[[DeskClient], Awaitable[T]]) -> T:
        """Of the running desk if there is one. If that stops meanwhile, the request is made again without it."""
        return await self._of_the_running_desk_or(request, self.full)

    async def _of_the_running_desk_or(
        self, request: Callable[[DeskClient | Own], Awaitable[T]], own_client: Callable[[], Awaitable[Own]]
    ) -> T:
        if running := await self.running():
            try:
                return await request(running.client)
            except DeskError as error:
                if error.code not in running_desk.GONE:
                    raise
        return await request(await own_client())

    async def running(self) -> RunningDesk | None:
        """None, too, once this command has opened the record itself."""
        if self._remote_url or self._opened or self._reader:
            return None
        if self._running and not self._running.part.process():  # Another program may have its port by now.
            self._running = None
        if self._running is None and (found := await running_desk.find(self._desk, self._token(), self._channel)):
            self._running = found
            self._cleanup.push_async_callback(found.client.aclose)
        return self._running

    async def local_reader(self) -> "Reader":
        if self._local is not None:
            return self._local
        if self._reader is None:
            from copydesk.queries.reader import Reader

            self._reader = await Reader(self._desk).signed_in(self._token(), self._channel)
            self._cleanup.push_async_callback(self._reader.aclose)
        return self._reader

    async def local(self) -> "Copydesk":
        """For the few things that only a desk on this host can do. The caller has checked that it is not remote."""
        if self._local is None:
            self._local = await self.open_local().signed_in(self._token(), self._channel)
        return self._local

    def open_local(self) -> "Copydesk":
        """The local client before anyone has signed in."""
        if self._opened is None:
            from copydesk.client import Copydesk

            self._opened = Copydesk(self._desk)
            self._cleanup.push_async_callback(self._opened.aclose)
        return self._opened

    async def reauthenticated(self) -> DeskClient:
        """For a long-lived command. Since it began, its user may have been removed, or the desk given its first."""
        if self._remote_url:  # A remote desk checks the token at each request.
            return await self.full()
        return await (await self.local()).signed_in(self._token(), self._channel)

    def _token(self) -> str | None:
        return self._desk.variables().get("COPYDESK_TOKEN")
