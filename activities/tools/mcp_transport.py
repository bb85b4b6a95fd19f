"""How one MCP server is reached, with the desk's variables filled in, and which of that is secret."""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import httpx2

from copydesk.common.addresses import is_loopback
from copydesk.config.redaction import secrets_in
from copydesk.config.url_variables import readings_of, values_in
from copydesk.desk import Desk
from copydesk.models.settings import McpServer

if TYPE_CHECKING:  # The library takes a second to import, and most desks name no server.
    from mcp import Client

_NAMES_A_SECRET = re.compile("auth|cookie|key|pass|secret|token", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Endpoint:
    """A server's settings as they were when its connection was made."""

    command: str | None
    args: list[str]
    env: dict[str, str]
    urls: list[str]  # The readings of its address.
    headers: dict[str, str]
    variables: list[str]

    @classmethod
    def of(cls, desk: Desk, server: McpServer) -> "Endpoint":
        fill = desk.filled_in
        written = [*server.args, *server.env.values(), server.url or "", *server.headers.values()]
        return cls(
            server.command,
            args=[fill(argument) for argument in server.args],
            env={name: fill(value) for name, value in server.env.items()},
            urls=readings_of(desk, server.url) if server.url else [],
            headers={name: fill(value) for name, value in server.headers.items()},
            variables=[value for text in written for value in values_in(desk, text)],
        )

    @property
    def possible_secrets(self) -> list[str]:
        """Every variable, the parts of the address, and each header or environment value that is named like a key."""
        named = [value for name, value in (self.env | self.headers).items() if _NAMES_A_SECRET.search(name)]
        without_scheme = [value.rpartition(" ")[2] for value in named]  # What follows `Bearer`.
        in_address = [part for url in self.urls for part in secrets_in(url)]
        return [*self.variables, *named, *without_scheme, *in_address]


@asynccontextmanager
async def open_client(
    desk: Desk, name: str, endpoint: Endpoint, on_session_error: Callable[[], None]
) -> AsyncIterator["Client"]:
    """`on_session_error` is called when HTTP refuses a request in a session, which the server may have forgotten."""
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    async with AsyncExitStack() as stack:
        if endpoint.command:
            log = stack.enter_context((desk.folder("logs") / f"mcp-{name}.log").open("a"))
            program = StdioServerParameters(
                command=endpoint.command, args=endpoint.args, env=endpoint.env, cwd=desk.home
            )
            # A result that misses its own schema is still of use to a model.
            yield await stack.enter_async_context(Client(stdio_client(program, log), validate_tool_results=False))
        else:
            yield await _first_that_is_let_in(stack, endpoint, on_session_error)


async def _first_that_is_let_in(
    stack: AsyncExitStack, endpoint: Endpoint, on_session_error: Callable[[], None]
) -> "Client":
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    is_denied = False

    async def note(response: httpx2.Response) -> None:
        nonlocal is_denied
        if response.request.method == "POST" and response.is_error:
            is_denied = response.status_code in (401, 403)
            if "mcp-session-id" in response.request.headers:
                on_session_error()

    async def connect(url: str) -> "Client":
        headers = {name.encode(): value.encode() for name, value in endpoint.headers.items()}  # Not only ASCII.
        is_local = is_loopback(httpx2.URL(url).host)
        http = httpx2.AsyncClient(
            headers=headers, timeout=None, trust_env=not is_local, event_hooks={"response": [note]}
        )
        transport = streamable_http_client(url, http_client=await stack.enter_async_context(http))
        return await stack.enter_async_context(Client(transport, validate_tool_results=False))

    for url in endpoint.urls[:-1]:
        try:
            return await connect(url)
        except Exception:
            if not is_denied:
                raise
    return await connect(endpoint.urls[-1])
