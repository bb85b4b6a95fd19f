"""Work on a draft that may be slow. A long text gets a process of its own, with limits of time and memory."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from copydesk.common import child_process, limits

_LONG_TEXTS = ThreadPoolExecutor(2, "long-texts")  # Their own queue, so that they hold up no other run.

T = TypeVar("T")

log = logging.getLogger(__name__)


async def bounded(work: Callable[[], T], characters: int) -> T:
    """Raises Failed."""
    try:
        if characters <= limits.SHORT_TEXT_CHARACTERS:
            return await asyncio.to_thread(work)
        return await child_process.run_on(_LONG_TEXTS, work, limits.PREPARING_SECONDS)
    except child_process.Failed as failure:
        log.warning("Work on a draft failed: %s", failure)
        raise
    except Exception as error:
        log.exception("Work on a draft failed.")
        raise child_process.Failed(child_process.cause_of(error)) from error
