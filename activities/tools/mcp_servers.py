"""The MCP servers of the desk's settings. A worker keeps one connection to each, and makes it again if it breaks."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

import httpx2

from activities.tools.tool import Tool
from copydesk import limits
from copydesk.addresses import is_loopback
from copydesk.desk import VARIABLE, Desk
from copydesk.errors import DeskError, Invalid, Unavailable
from copydesk.models.views import Risk
from copydesk.record.transcript import Route
from copydesk.settings import McpServer
from copydesk.text import excerpt

if TYPE_CHECKING:  # The library takes a second to import, and most desks name no server.
    from mcp import Client, types

SEPARATOR = "__"
_SECONDS_BETWEEN_TRIES = 10
_MOST_PAGES = 20


class McpServers:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._connections: dict[str, Connection] = {}
        self._retired: list[Connection] = []

    async def aclose(self) -> None:
        await asyncio.gather(*(connection.aclose() for connection in (*self._connections.values(), *self._retired)))

    async def tools(self) -> tuple[list[Tool], dict[str, str]]:
        """Those of the servers that answer, and why each other one does not."""
        names: list[str] = []
        with suppress(DeskError):  # The model call that follows meets the same fault, and halts on it.
            names = list(self._desk.settings().mcp)
        found = await asyncio.gather(*map(self.connection, names), return_exceptions=True)
        tools = [tool for each in found if isinstance(each, Connection) for tool in each.tools.values()]
        return tools, {name: str(each) for name, each in zip(names, found, strict=True) if isinstance(each, Exception)}

    async def connection(self, name: str) -> "Connection":
        if (settings := self._desk.settings().mcp.get(name)) is None:
            raise Unavailable("mcp_unavailable", f"The desk's settings no longer name the MCP server {name}.")
        old = self._connections.get(name)
        if old is None or old.settings != settings or old.may_be_tried_again:
            self._connections[name] = Connection(self._desk, name, settings)
            if old:
                self._retired = [each for each in self._retired if not each.is_closed] + [old]
                old.retire()
        return await self._connections[name].ready()


class Connection:
    def __init__(self, desk: Desk, name: str, settings: McpServer) -> None:
        self._desk, self._name, self.settings = desk, name, settings
        self.tools: dict[str, Tool] = {}
        self._own_names: dict[str, str] = {}
        self._client: Client | None = None
        self._calls = 0
        self._problem, self._again_at = "it was closed", float("inf")
        self._settled, self._closing = asyncio.Event(), asyncio.Event()
        # The library must be left by the task that entered it, and activities come and go.
        self._holding = asyncio.create_task(self._hold())

    @property
    def may_be_tried_again(self) -> bool:
        return time.monotonic() >= self._again_at

    async def ready(self) -> "Connection":
        await self._settled.wait()
        if self._client is None:
            raise self._unavailable(self._problem)
        return self

    @property
    def is_closed(self) -> bool:
        return self._holding.done()

    def retire(self) -> None:
        """Other people's calls may be under way, and each has `timeout` to end, as has its reading back."""
        asyncio.get_running_loop().call_later(2 * self.settings.timeout * bool(self._calls), self._closing.set)

    async def aclose(self) -> None:
        self._closing.set()
        await asyncio.wait([self._holding])

    async def _hold(self) -> None:
        try:
            async with asyncio.timeout(self.settings.timeout) as deadline, self._opened() as client:
                await self._list(client)
                deadline.reschedule(None)
                self._client = client
                self._settled.set()
                await self._closing.wait()
        except Exception as error:  # Transports raise every kind there is.
            self._problem = _kind_of(error)
        finally:
            self._again_at = time.monotonic() + (0 if self._client else _SECONDS_BETWEEN_TRIES)
            self._client = None
            self._settled.set()

    @asynccontextmanager
    async def _opened(self) -> AsyncIterator["Client"]:
        from mcp import Client, StdioServerParameters
        from mcp.client.stdio import stdio_client
        from mcp.client.streamable_http import streamable_http_client

        server, fill = self.settings, self._desk.filled_in
        async with AsyncExitStack() as stack:
            if server.command:
                log = stack.enter_context((self._desk.folder("logs") / f"mcp-{self._name}.log").open("a"))
                env = {name: fill(value) for name, value in server.env.items()}
                program = StdioServerParameters(
                    command=server.command, args=[*map(fill, server.args)], env=env, cwd=self._desk.home
                )
                transport = stdio_client(program, log)
            else:
                url, headers = fill(server.url or ""), {name: fill(value) for name, value in server.headers.items()}
                http = httpx2.AsyncClient(
                    headers=headers, timeout=None, trust_env=not is_loopback(httpx2.URL(url).host)
                )
                transport = streamable_http_client(url, http_client=await stack.enter_async_context(http))
            yield await stack.enter_async_context(Client(transport))

    async def _list(self, client: "Client") -> None:
        cursor = None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            for found in page.tools:
                tool = self._as_ours(found)
                if self._own_names.setdefault(tool.name, found.name) == found.name:
                    self.tools[tool.name] = tool
            if not (cursor := page.next_cursor):
                return

    def _as_ours(self, found: "types.Tool") -> Tool:
        hints = found.annotations.model_dump(exclude_none=True) if found.annotations else {}

        def is_listed(patterns: list[str]) -> bool:
            return any(fnmatchcase(found.name, pattern) for pattern in patterns)

        # A server's word can raise the risk, and never lower it.
        risk: Risk = "read" if is_listed(self.settings.read) and hints.get("read_only_hint", True) else "write"
        if is_listed(self.settings.destructive) or (hints.get("destructive_hint") and not hints.get("read_only_hint")):
            risk = "destructive"
        name = re.sub(r"[^\w-]", "_", f"{self._name}{SEPARATOR}{found.name}", flags=re.ASCII)[:64]
        told = excerpt(found.description or "", 1000) + ("" if risk == "read" else " A person must approve each call.")
        route = Route.READ if risk == "read" else Route.TOOL_GATE
        return Tool(name, told, found.input_schema, route, risk, hints or None)

    def tool(self, name: str) -> Tool:
        if name not in self.tools:
            raise Invalid("unknown_tool", f"The MCP server {self._name} no longer has the tool {name}.")
        return self.tools[name]

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        """Raises Invalid if the tool says that it failed, and Unavailable if no answer came."""
        if self._client is None:
            raise self._unavailable(self._problem)
        self._calls += 1
        try:
            async with asyncio.timeout(self.settings.timeout):
                result = await self._client.call_tool(self._own_names[name], arguments)
        except Exception as error:
            self._again_at = 0  # The next call connects afresh.
            raise self._unavailable(_kind_of(error)) from None
        finally:
            self._calls -= 1
        parts = [part.text if part.type == "text" else f"[{part.type}, which is not shown]" for part in result.content]
        text = self._without_secrets("\n".join(parts) or str(result.structured_content or "Done."))
        if result.is_error:
            raise Invalid("tool_failed", text[:10_000])
        return text[: limits.SOURCE_TEXT_BYTES] + "\n[The rest is cut.]" * (len(text) > limits.SOURCE_TEXT_BYTES)

    async def look(self, lookers: dict[str, str], name: str, arguments: dict[str, Any]) -> str | None:
        """Calls the tool that previews or reads back `name`, if it has one, with the arguments that it shares."""
        if (own_name := lookers.get(self._own_names[name])) is None:
            return None
        looker = next((self.tools[ours] for ours, own in self._own_names.items() if own == own_name), None)
        if looker is None or looker.risk != "read" or not isinstance(looker.parameters, dict):
            raise Invalid("bad_settings", f"{own_name} is not a read tool of mcp.{self._name}; list it under read.")
        taken = looker.parameters.get("properties", {})
        return await self.call(looker.name, {key: value for key, value in arguments.items() if key in taken})

    def _without_secrets(self, text: str) -> str:
        for found in VARIABLE.finditer(self.settings.model_dump_json()):
            if len(secret := self._desk.filled_in(found[0])) >= 8:
                text = text.replace(secret, "[key]")
        return text

    def _unavailable(self, why: str) -> Unavailable:
        fix = f"check mcp.{self._name} in copydesk.toml"
        return Unavailable("mcp_unavailable", f"The MCP server {self._name} does not answer ({why}); {fix}.")


def _kind_of(error: BaseException) -> str:
    """Its message may hold an address with a key in it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error.detail.rstrip(".") if isinstance(error, DeskError) else type(error).__name__
