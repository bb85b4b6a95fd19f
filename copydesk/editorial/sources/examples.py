"""Reading a profile's examples, which are files in sources/."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from cachetools import LRUCache

from copydesk.common.fence import Fence
from copydesk.editorial.sources.gather import found_in, read_file
from copydesk.errors import Invalid

# Each call of each article wants them, and reading a document takes a process of its own.
_TEXTS: LRUCache[tuple[Path, int, int], str] = LRUCache(maxsize=100)
_KEPT_CHARACTERS = 100_000


async def read_examples(folder: Fence, names: Sequence[str]) -> list[str]:
    try:
        return [await _text_of(folder, name) for name in names]
    except Invalid as error:
        raise Invalid("bad_example", f"One of the profile's examples cannot be used. {error.detail}") from None


async def _text_of(folder: Fence, typed: str) -> str:
    name, file = await asyncio.to_thread(found_in, folder, typed)
    state = await asyncio.to_thread(file.stat)
    version = (file, state.st_mtime_ns, state.st_size)
    if (text := _TEXTS.get(version)) is None:
        text = _TEXTS[version] = (await read_file(file, name)).text[:_KEPT_CHARACTERS]
    return text
