"""Reading the pictures that come with a request or an edit, so that a bad one is refused before anything is stored."""

import asyncio
from collections.abc import Collection, Sequence

from copydesk.common import limits
from copydesk.common.fence import Fence
from copydesk.editorial.pictures import PictureBytes, plain_name
from copydesk.editorial.sources.gather import from_base64
from copydesk.errors import Forbidden, Invalid
from copydesk.models.requests import Meta, PictureFile


async def read_pictures(
    folder: Fence,
    entries: Sequence[str | PictureFile],
    meta: Meta | None,
    known: Collection[str] = (),
    *,
    by_a_model: bool,
) -> list[PictureBytes]:
    """With the cover, unless it is one of them or of those that the run has, whose names are `known`."""
    by_name = {plain_name(entry if isinstance(entry, str) else entry.name): entry for entry in entries}
    if meta and meta.cover and plain_name(meta.cover) not in known:
        by_name.setdefault(plain_name(meta.cover), meta.cover)
    if by_name and by_a_model:
        raise Forbidden("picture_refused", "Only a person may add a picture; they can do so at the run's gate.")
    read: list[PictureBytes] = []
    for entry in by_name.values():
        read.append(await asyncio.to_thread(_read, folder, entry))
        if sum(each.picture.bytes for each in read) > limits.ALL_PICTURES_BYTES:
            most = limits.ALL_PICTURES_BYTES // limits.MIB
            raise Invalid("invalid_request", f"The pictures have over {most} MiB together; add smaller copies.")
    return read


def _read(folder: Fence, entry: str | PictureFile) -> PictureBytes:
    if isinstance(entry, str):
        return PictureBytes.from_folder(folder, entry)
    return PictureBytes.of(entry.name, from_base64(entry.name, entry.base64))
