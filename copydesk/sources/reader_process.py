"""Reads a document in a process of its own, which is killed if it takes too much time or memory."""

import asyncio
import json
import logging
import subprocess
import sys
import time
from collections.abc import MutableMapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock

import psutil
from cachetools import TTLCache

from copydesk import limits
from copydesk.sources.readers.reading import Gap, Kind, Reading, Unreadable
from copydesk.text import excerpt, sha256

_AT_ONCE = 3
_WATCH_SECONDS = 0.05
_THREADS = ThreadPoolExecutor(_AT_ONCE, "readers")  # Their own, so that slow documents hold up no other work.
_RECENT: MutableMapping[tuple[str | None, ...], Reading] = TTLCache(limits.SOURCES, ttl=600)
_RECENT_LOCK = Lock()

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Document:
    content: bytes = field(repr=False)
    kind: Kind
    charset: str | None = None
    url: str | None = None


async def read_apart(document: Document) -> tuple[Reading, str]:
    """Its reading, and the hash of its bytes. Raises Unreadable."""
    return await asyncio.wrap_future(_THREADS.submit(_read_once, document))


def _read_once(document: Document) -> tuple[Reading, str]:
    """A batch gives the same files to each of its rows."""
    digest = sha256(document.content)
    key = (digest, document.kind, document.charset, document.url)
    with _RECENT_LOCK:
        reading = _RECENT.get(key)
    if reading is None:
        reading = _read_here(document) if document.kind == "text" else _read_in_a_process(document)
        with _RECENT_LOCK:
            _RECENT[key] = reading
    return reading, digest


def _read_here(document: Document) -> Reading:
    """Plain text needs no parser, and only so much of it is looked at."""
    from copydesk.sources.readers.documents import read

    return read(document.content, "text")


def _read_in_a_process(document: Document) -> Reading:
    options = {"kind": document.kind, "charset": document.charset, "url": document.url}
    # -P: a folder called `copydesk` where the command was typed is not ours.
    command = [sys.executable, "-P", "-m", "copydesk.sources.readers"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            output, errors = _within_limits(process, json.dumps(options).encode() + b"\n" + document.content)
        finally:
            process.kill()
    if process.returncode:  # Parsers raise every kind there is, and some crash.
        log.info("A reader failed: %s", excerpt(errors.decode(errors="replace").strip().rpartition("\n")[2], 200))
        raise Unreadable("broken")
    outcome = json.loads(output)
    if "refused" in outcome:
        raise Unreadable(outcome["refused"])
    return Reading(**outcome | {"gaps": [Gap(**gap) for gap in outcome["gaps"]]})


def _within_limits(process: subprocess.Popen[bytes], sent: bytes) -> tuple[bytes, bytes]:
    """Memory is watched from outside, since only Linux enforces a limit that a process sets for itself."""
    deadline = time.monotonic() + limits.READING_SECONDS
    with ThreadPoolExecutor(1) as talker:
        talk = talker.submit(process.communicate, sent)
        while True:
            with suppress(TimeoutError):
                return talk.result(_WATCH_SECONDS)
            if time.monotonic() > deadline or _memory_of(process) > limits.READING_MEMORY_BYTES:
                process.kill()
                raise Unreadable("demanding")


def _memory_of(process: subprocess.Popen[bytes]) -> int:
    with suppress(psutil.Error):
        reader = psutil.Process(process.pid)
        # On Windows, a virtual environment's python.exe only starts the real one.
        return sum(each.memory_info().rss for each in (reader, *(reader.children() if psutil.WINDOWS else ())))
    return 0
