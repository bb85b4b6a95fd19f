"""A desk keeps its ports, so that its addresses stay good across restarts."""

import asyncio
import json
import os
import random
import socket
import time
from contextlib import suppress

from filelock import FileLock

from copydesk.desk import Desk

# Below the range from which systems give ports to outgoing connections, one of which could take ours.
_RANGE = range(20000, 32000)


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        if os.name == "posix":  # On Windows the same option would share a port that is in use.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def any_free() -> int:
    return next(port for port in random.sample(_RANGE, 200) if is_free(port))


def kept_port(desk: Desk, name: str, *, prefer: int | None = None) -> int:
    """The port that `name` had last time, if it is still free."""
    with FileLock(desk.folder() / "ports.lock"):
        usual = _saved(desk).get(name, prefer)
    return keep(desk, name, usual if usual and is_free(usual) else any_free())


async def wait_until_free(port: int, seconds: float) -> None:
    """A killed server keeps its port until the last of its threads has gone."""
    deadline = time.monotonic() + seconds
    while not is_free(port) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.05)


def keep(desk: Desk, name: str, port: int) -> int:
    with FileLock(desk.folder() / "ports.lock"):
        (desk.state / "ports.json").write_text(json.dumps(_saved(desk) | {name: port}), encoding="utf-8")
    return port


def _saved(desk: Desk) -> dict[str, int]:
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads((desk.state / "ports.json").read_bytes()))
    return {}
