"""`mcp`: the MCP server on standard input and output. All else goes to standard error."""

import asyncio

from api.mcp_server import Access, build_server
from cli.exits import Exit
from cli.session import Session
from copydesk.common.addresses import public_form
from copydesk.config import pid_files


async def serve(session: Session) -> Exit:
    session.channel = "mcp"
    session.say_which_desk()
    one_start = asyncio.Lock()

    async def admit(_: object, works: bool) -> Access:
        async with one_start:
            client = await session.client_as_of_now()
            await session.need_desk(model=works)  # A link must lead to a page, so a read needs the desk too.
        address = public_form(session.remote_url) if session.remote_url else pid_files.inbox_address(session.desk)
        return Access(client, session.name, address)

    await build_server(admit).run_stdio_async()
    return Exit.DONE
