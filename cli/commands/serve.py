from typing import Annotated

from typer import Option, Typer

app = Typer()
Port = Annotated[int | None, Option(min=0, max=65535, help="Default: the one this desk had before, at first 8470.")]
Host = Annotated[str, Option(help="Any but loopback needs a user: see `copydesk user add`.")]


@app.command()
def up(port: Port = None, host: Host = "127.0.0.1", background: Annotated[bool, Option(hidden=True)] = False) -> None:
    """Run the worker, the inbox, the API and the embedded servers in the foreground."""
    from cli import serving
    from cli.session import Session

    Session().run(serving.serve, "desk", host, port, background)


@app.command()
def down() -> None:
    """Stop the background desk. Its runs wait for the next one."""
    from cli import background
    from cli.session import Session

    Session().run(background.down)


@app.command("open")
def open_inbox() -> None:
    """Open the inbox in a browser."""
    from cli import background
    from cli.session import Session

    Session().run(background.open_in_browser)


@app.command()
def worker(
    metrics: Annotated[
        str | None, Option(metavar="IP:PORT", help="Serve Temporal's metrics of this worker there.")
    ] = None,
) -> None:
    """Run only the worker. On SIGTERM it lets model calls finish."""
    from cli import serving
    from cli.session import Session

    Session().run(serving.serve, "worker", "", None, False, metrics)


@app.command()
def api(port: Port = None, host: Host = "127.0.0.1") -> None:
    """Run only the inbox and the HTTP API."""
    from cli import serving
    from cli.session import Session

    Session().run(serving.serve, "api", host, port, False)


@app.command()
def mcp() -> None:
    """Serve this desk to an MCP client, over standard input and output."""
    from cli import mcp
    from cli.session import Session

    Session().run(mcp.serve)
