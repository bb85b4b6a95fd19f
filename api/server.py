"""Serving the application on a socket."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from api.app import create_app
from copydesk.client import Copydesk
from copydesk.common.addresses import is_loopback
from copydesk.errors import Unavailable


async def listen(copydesk: Copydesk, host: str, port: int) -> socket.socket:
    """Done before anything is started, so that a busy port costs nothing."""
    if not is_loopback(host) and not await copydesk.has_users():
        raise Unavailable(
            "loopback_only",
            f"This desk has no users, so it serves loopback only and not {host}; "
            "first run `copydesk user add NAME --role admin`.",
        )
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Unavailable("port_busy", f"Port {port} is already in use; choose another with --port.") from None
        raise Unavailable("cannot_listen", f"Cannot listen: {error.strerror}; check --host and --port.") from None
    # Connections inherit it. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    def __init__(self, copydesk: Copydesk) -> None:
        config = uvicorn.Config(
            create_app(copydesk),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=1,  # Event streams and long polls never end by themselves. Both can resume.
        )
        super().__init__(config)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command that runs this server handles signals, for it and for the worker beside it."""
        yield
