"""Which of a waiting run's files in `sources/` have changed since it read them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from copydesk.common.fence import Fence
from copydesk.common.text import sha256
from copydesk.editorial.sources.gather import bytes_of, read_from_folder
from copydesk.editorial.sources.source import Source
from copydesk.errors import DeskError

# Less than the activity has. A file that takes longer stays as the run has it, like one that is gone or broken.
_SECONDS = 40


async def changed_sources(fence: Fence, stored: Sequence[Source], since: datetime) -> dict[int, Source]:
    """Each as it is now, by its number."""
    changed = {}
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS):
            for number, old in enumerate(stored, 1):
                with suppress(DeskError, OSError):
                    if old.is_in_the_folder and await asyncio.to_thread(_is_another_file, fence, old, since):
                        new = await read_from_folder(fence, old.name)
                        if new.text != old.text:
                            changed[number] = replace(new, label=old.label, url=old.url, internal=old.internal)
    return changed


def _is_another_file(fence: Fence, source: Source, since: datetime) -> bool:
    """By the file and not by its text, since a newer reader gives another text for the same file."""
    file = fence.locate(source.name)
    if source.file_sha256 is None:
        return file.stat().st_mtime > since.timestamp()
    return sha256(bytes_of(file, source.name)) != source.file_sha256
