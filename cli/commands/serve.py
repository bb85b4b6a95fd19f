"""The commands that start and stop a desk's processes."""

from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from cli.commands.runner import with_session
from cli.exits import Exit

if TYPE_CHECKING:
    from cli.session import Session

app = Typer()
Port = Annotated[int | None, Option(min=0, max=65535, help="Default: the one this desk had before, at first 8470.")]
Host = Annotated[str, Option(help="Any but loopback needs a user: see `copydesk user add`.")]


@app.command()
@with_session
async def up(
    session: "Session",
    port: Port = None,
    host: Host = "127.0.0.1",
    background: Annotated[bool, Option(hidden=True)] = False,
) -> Exit:
    """Run the worker, the inbox, the API and the embedded servers in the foreground."""
    from cli.foreground import serve

    return await serve(session, "desk", host=host, port=port, in_background=background)


@app.command()
@with_session
async def down(session: "Session") -> Exit:
    """Stop the background desk. Its runs wait for the next one."""
    from copydesk.config import pid_files
    from worker import background_desk
    from worker.embedded import servers

    desk, terminal = session.desk, session.terminal
    session.say_which_desk(local=True)
    was_running = pid_files.alive(desk, *pid_files.OWN_PARTS, *pid_files.SERVERS)
    if was_running:
        async with background_desk.start_lock(desk):
            if part := background_desk.find(desk):
                await background_desk.stop(desk, part)
            await servers.stop_if_unused(desk)
    if other := pid_files.first(desk, *pid_files.OWN_PARTS):
        terminal.print(f"Process {other.pid} runs this desk in the foreground; stop it where it was started.")
    else:
        terminal.print("Stopped. Open runs wait for the next start." if was_running else "Nothing is running.")
    return Exit.DONE


@app.command("open")
@with_session
async def open_inbox(session: "Session") -> Exit:
    """Open the inbox in a browser."""
    import webbrowser

    from copydesk.config import pid_files
    from copydesk.errors import Unavailable

    session.say_which_desk()
    await session.ensure_desk()
    url = session.remote_url or session.desk.settings().public_url
    if not url and (serving := pid_files.first(session.desk, "desk", "api")):
        url = serving.address
    if not url:
        raise Unavailable("no_api", "Only a worker is running; start the API with `copydesk api`.")
    session.terminal.print(url)
    webbrowser.open(url)
    return Exit.DONE


@app.command()
@with_session
async def worker(
    session: "Session",
    metrics: Annotated[
        str | None, Option(metavar="IP:PORT", help="Serve Temporal's metrics of this worker there.")
    ] = None,
) -> Exit:
    """Run only the worker. On SIGTERM it lets model calls finish."""
    from cli.foreground import serve

    return await serve(session, "worker", metrics=metrics)


@app.command()
@with_session
async def api(session: "Session", port: Port = None, host: Host = "127.0.0.1") -> Exit:
    """Run only the inbox and the HTTP API."""
    from cli.foreground import serve

    return await serve(session, "api", host=host, port=port)


@app.command()
@with_session
async def mcp(session: "Session") -> Exit:
    """Serve this desk to an MCP client, over standard input and output."""
    import asyncio

    from api.mcp_server import Access, build_server
    from copydesk.common.addresses import public_form
    from copydesk.config import pid_files

    session.channel = "mcp"
    session.say_which_desk()
    starting = asyncio.Lock()

    async def get_access(_: object, needs_model: bool) -> Access:
        async with starting:
            client = await session.clients.reauthenticated()
            # Even a read needs a running desk, because its answer holds a link to a page.
            await session.ensure_desk(needs_model=needs_model)
        address = public_form(session.remote_url) if session.remote_url else pid_files.inbox_address(session.desk)
        return Access(client, session.name, address)

    await build_server(get_access).run_stdio_async()
    return Exit.DONE
