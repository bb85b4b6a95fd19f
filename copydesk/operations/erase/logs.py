"""Erasing runs from this host's logs. Lines are overwritten where they stand, since other processes still append."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from copydesk.desk import Desk
from copydesk.errors import Unavailable

_BEGINS_AN_ENTRY = re.compile(rb"\{|\d{4}-\d\d-\d\d|time=")  # Any other line is part of a traceback.
_MARK = b'{"erased": true}'


def erase(desk: Desk, runs: Collection[str], *, used_tools: bool) -> None:
    names = re.compile(b"|".join(re.escape(run.encode()) for run in runs))
    for file in sorted(desk.folder("logs").iterdir()):
        try:
            if used_tools and file.name.startswith("mcp-"):  # A tool's server does not say which run a line is about.
                os.truncate(file, 0)
            elif file.is_file():
                _overwrite_entries(file, names)
        except OSError as error:
            raise Unavailable("erasure_unfinished", f"Cannot change {file}: {error.strerror}.") from None


def _overwrite_entries(file: Path, names: re.Pattern[bytes]) -> None:
    with file.open("rb") as reading, file.open("r+b") as writing:
        position, is_theirs = 0, False
        for line in reading:
            is_theirs = bool(names.search(line)) or (is_theirs and not _BEGINS_AN_ENTRY.match(line))
            if is_theirs:
                size = len(line.rstrip(b"\r\n"))
                writing.seek(position)
                writing.write(_MARK.ljust(size) if size >= len(_MARK) else b" " * size)
            position += len(line)
        writing.flush()
        os.fsync(writing.fileno())
