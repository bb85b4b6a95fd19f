"""`/mcp`: the MCP server over HTTP, with the API's own tokens."""

from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from api.authentication import Authenticator
from api.problems import problem_of
from copydesk.common.login import login_name
from copydesk.config import pid_files
from copydesk.errors import DeskError

if TYPE_CHECKING:  # The library takes a second to import, so that waits for the first request.
    from mcp.server import MCPServer

    from api.mcp_server import Access


class McpRoute:
    def __init__(self, door: Authenticator) -> None:
        self._door = door
        self._server: MCPServer | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from mcp.server.transport_security import TransportSecuritySettings

        from api.mcp_server import build_server

        request = Request(scope)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        try:
            bearer = token.strip() if scheme.lower() == "bearer" else None
            request.state.client = await self._door.with_token(request, bearer, "mcp")
        except DeskError as error:
            return await problem_of(error)(scope, receive, send)
        self._server = self._server or build_server(self._admit)
        # The guard has checked the host. With no sessions, nothing outlives a request, so any API can answer any.
        anywhere = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        app = self._server.streamable_http_app(stateless_http=True, json_response=True, transport_security=anywhere)
        async with self._server.session_manager.run():
            return await app(scope, receive, send)

    async def _admit(self, request: Request, _: bool) -> "Access":
        from api.mcp_server import Access

        return Access(request.state.client, login_name(), pid_files.inbox_address(self._door.desk))
