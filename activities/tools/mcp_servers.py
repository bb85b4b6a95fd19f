"""The MCP servers of the desk's settings. A worker keeps one connection to each, and makes it again if it breaks."""

import asyncio
import time
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from activities.tools import mcp_names, mcp_results
from activities.tools.mcp_transport import Endpoint, open_client
from activities.tools.tool import Tool, find_tool
from copydesk.common import limits
from copydesk.common.text import excerpt
from copydesk.config.redaction import redact
from copydesk.desk import Desk
from copydesk.errors import DeskError, Invalid, Unavailable
from copydesk.models.settings import McpServer
from copydesk.models.views import Risk
from copydesk.record.transcript import Route

if TYPE_CHECKING:  # The library takes a second to import, and most desks name no server.
    from mcp import Client, types

_SECONDS_BETWEEN_TRIES = 10
_MOST_PAGES = 20
_ERROR_CHARACTERS = 10_000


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
        try:
            endpoint = Endpoint.of(self._desk, settings)
        except DeskError as error:
            raise _unavailable(name, error.detail.rstrip(".")) from None
        old = self._connections.get(name)
        if old is None or (old.settings, old.endpoint) != (settings, endpoint) or old.may_be_tried_again:
            self._connections[name] = Connection(self._desk, name, settings, endpoint)
            if old:
                self._retired = [each for each in self._retired if not each.is_closed] + [old]
                old.retire()
        return await self._connections[name].ready()


class Connection:
    def __init__(self, desk: Desk, name: str, settings: McpServer, endpoint: Endpoint) -> None:
        self._desk, self._name, self.settings, self.endpoint = desk, name, settings, endpoint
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
            raise _unavailable(self._name, self._problem)
        return self

    @property
    def is_closed(self) -> bool:
        return self._holding.done()

    def retire(self) -> None:
        """Other people's calls may be under way, and each has `timeout` to end, as has its reading back."""
        delay = 2 * self.settings.timeout if self._calls else 0
        asyncio.get_running_loop().call_later(delay, self._closing.set)

    async def aclose(self) -> None:
        self._closing.set()
        await asyncio.wait([self._holding])

    async def _hold(self) -> None:
        opening = open_client(self._desk, self._name, self.endpoint, self._connect_afresh)
        try:
            async with asyncio.timeout(self.settings.timeout) as deadline, opening as client:
                await self._list(client)
                deadline.reschedule(None)
                self._client = client
                self._settled.set()
                await self._closing.wait()
        except Exception as error:  # Transports raise every kind there is.
            self._problem = self._cause_of(error)
        finally:
            self._again_at = time.monotonic() + (0 if self._client else _SECONDS_BETWEEN_TRIES)
            self._client = None
            self._settled.set()

    def _connect_afresh(self) -> None:
        """From the next call on."""
        self._again_at = 0

    async def _list(self, client: "Client") -> None:
        listed: dict[str, types.Tool] = {}
        cursor = None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            listed |= {found.name: found for found in page.tools}
            if not (cursor := page.next_cursor):
                break
        names, aliases = mcp_names.model_names(self._name, listed), mcp_names.aliases(self._name, listed)
        for own_name, found in listed.items():
            name = names[own_name]
            self.tools[name] = self._as_ours(found, name, aliases.get(own_name))
            self._own_names[name] = own_name

    def _as_ours(self, found: "types.Tool", name: str, alias: str | None) -> Tool:
        hints = found.annotations.model_dump(exclude_none=True) if found.annotations else {}

        def is_listed(patterns: list[str]) -> bool:
            return any(fnmatchcase(found.name, pattern) for pattern in patterns)

        # A server's word can raise the risk, and never lower it.
        risk: Risk = "read" if is_listed(self.settings.read) and hints.get("read_only_hint", True) else "write"
        if is_listed(self.settings.destructive) or (hints.get("destructive_hint") and not hints.get("read_only_hint")):
            risk = "destructive"
        told = excerpt(found.description or "", 1000) + ("" if risk == "read" else " A person must approve each call.")
        whole_name = f"{self._name}{mcp_names.SEPARATOR}{found.name}"
        if name != whole_name:
            told = f'Its own name is "{excerpt(found.name, 200)}". {told}'.strip()
            hints["name"] = found.name  # The gate shows the hints, so the person learns which tool this is too.
        route = Route.READ if risk == "read" else Route.TOOL_GATE
        aliases = (whole_name, alias) if alias else (whole_name,)
        return Tool(name, told, found.input_schema, route, risk, hints or None, aliases)

    def tool(self, name: str) -> Tool:
        if (tool := find_tool(self.tools, name)) is None:
            raise Invalid("unknown_tool", f"The MCP server {self._name} no longer has the tool {name}.")
        return tool

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        """Raises Invalid if the server says that the call failed, and Unavailable if no answer came."""
        from mcp import MCPError

        if self._client is None:
            raise _unavailable(self._name, self._problem)
        own_name = self._own_names[self.tool(name).name]
        self._calls += 1
        try:
            async with asyncio.timeout(self.settings.timeout):
                result = await self._client.call_tool(own_name, arguments)
        except Exception as error:
            if isinstance(error, MCPError) and mcp_results.is_from_the_server(error):
                said = self._redacted_error(mcp_results.text_of_error(error))
                raise Invalid("tool_failed", f"The MCP server {self._name} answered with {said}") from None
            self._connect_afresh()
            raise _unavailable(self._name, self._cause_of(error)) from None
        finally:
            self._calls -= 1
        text = mcp_results.text_of_result(result)
        if result.is_error:
            raise Invalid("tool_failed", self._redacted_error(text))
        text = redact(text, self.endpoint.variables, shortest=8)
        if len(text) > limits.SOURCE_TEXT_BYTES:
            return text[: limits.SOURCE_TEXT_BYTES] + "\n[The rest is cut.]"
        return text

    async def look(self, lookers: dict[str, str], name: str, arguments: dict[str, Any]) -> str | None:
        """Calls the tool that previews or reads back `name`, if it has one, with the arguments that it shares."""
        if (own_name := lookers.get(self._own_names[self.tool(name).name])) is None:
            return None
        looker = next((self.tools[ours] for ours, own in self._own_names.items() if own == own_name), None)
        if looker is None or looker.risk != "read" or not isinstance(looker.parameters, dict):
            raise Invalid("bad_settings", f"{own_name} is not a read tool of mcp.{self._name}; list it under read.")
        taken = looker.parameters.get("properties", {})
        return await self.call(looker.name, {key: value for key, value in arguments.items() if key in taken})

    def _redacted_error(self, text: str) -> str:
        """An error is likelier than a result to quote the request, so more is taken out of it."""
        return redact(text, self.endpoint.possible_secrets, shortest=6)[:_ERROR_CHARACTERS]

    def _cause_of(self, error: BaseException) -> str:
        from mcp import MCPError

        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, DeskError):
            return error.detail.rstrip(".")
        if isinstance(error, MCPError):
            return excerpt(self._redacted_error(error.message), 200).rstrip(".")
        return type(error).__name__  # A transport's message may hold the address, in a form that we cannot foresee.


def _unavailable(server: str, why: str) -> Unavailable:
    fix = f"check mcp.{server} in copydesk.toml"
    return Unavailable("mcp_unavailable", f"The MCP server {server} does not answer ({why}); {fix}.")
