"""Repeats a task for as long as the process lives."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import NoReturn

from copydesk.errors import DeskError

log = logging.getLogger(__name__)


async def every(seconds: float, name: str, duty: Callable[[], Awaitable[None]]) -> NoReturn:
    """A problem is logged when it first occurs, and not on each repeat."""
    last_problem = None
    while True:
        try:
            await duty()
            last_problem = None
        except DeskError as error:
            if error.code != last_problem:
                log.warning("%s", error.detail)
            last_problem = error.code
        except Exception:
            if last_problem != "unexpected":
                log.exception("%s failed, and is tried again", name)
            last_problem = "unexpected"
        await asyncio.sleep(seconds)
