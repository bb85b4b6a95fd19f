"""Reads a document in a process of its own, which is killed if it takes too much time or memory."""

import asyncio
import logging
from collections.abc import MutableMapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Lock

from cachetools import TTLCache

from copydesk.common import child_process, limits
from copydesk.common.text import sha256
from copydesk.editorial.sources.readers.result import Kind, Reading, Unreadable

_AT_ONCE = 3
# Readers have their own threads, so that slow documents hold up no other work.
_THREADS = ThreadPoolExecutor(_AT_ONCE, "readers")
_RECENT: MutableMapping[tuple[str | None, ...], Reading] = TTLCache(limits.SOURCES, ttl=600)
_RECENT_LOCK = Lock()

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Document:
    content: bytes = field(repr=False)
    kind: Kind
    charset: str | None = None
    url: str | None = None


async def read_in_child_process(document: Document) -> tuple[Reading, str]:
    """Returns the reading and the hash of the document's bytes. Raises Unreadable."""
    return await asyncio.wrap_future(_THREADS.submit(_read_once, document))


def _read_once(document: Document) -> tuple[Reading, str]:
    """Readings are cached, because a batch gives the same files to each of its rows."""
    digest = sha256(document.content)
    key = (digest, document.kind, document.charset, document.url)
    with _RECENT_LOCK:
        reading = _RECENT.get(key)
    if reading is None:
        reading = _read(document)
        with _RECENT_LOCK:
            _RECENT[key] = reading
    return reading, digest


def _read(document: Document) -> Reading:
    work = partial(_reading_or_refusal, document)
    try:
        # Plain text needs no parser, and only so much of it is looked at.
        outcome = work() if document.kind == "text" else child_process.run(work, limits.READING_SECONDS)
    except child_process.TooDemanding:
        raise Unreadable("demanding") from None
    except child_process.Failed as failure:  # Parsers raise all kinds of exception, and some crash.
        log.info("A reader failed: %s", failure)
        raise Unreadable("broken") from None
    if isinstance(outcome, str):
        raise Unreadable(outcome)
    return outcome


def _reading_or_refusal(document: Document) -> Reading | str:
    from copydesk.editorial.sources.readers.documents import read

    try:
        return read(document.content, document.kind, charset=document.charset, url=document.url)
    except Unreadable as refusal:
        return refusal.why
    except MemoryError:
        return "demanding"
