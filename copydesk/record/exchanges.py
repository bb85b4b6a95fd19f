"""A call's messages and its reply, as they are stored. A prompt quotes sources and drafts that the record has already.

So a long one is compressed with those as its dictionary, and its first line names them.
"""

import json
from collections.abc import Sequence
from typing import Any

import zstandard
from sqlalchemy import Connection

from copydesk.common.text import sha256
from copydesk.record import blobs

_MARK = b"\0zstd "  # No reply has a control character.
_LEAST_WORTH_IT = 3000  # In bytes. A shorter text stays as it is, which any SQL tool can read.
_LEVEL = 3

Messages = list[dict[str, Any]]


def packed_messages(messages: Messages, quoted: Sequence[str]) -> bytes:
    """Each of `quoted` must be a blob of the same run."""
    return packed(_as_json(messages), quoted)


def packed(plain: bytes, quoted: Sequence[str] = ()) -> bytes:
    if len(plain) < _LEAST_WORTH_IT:
        return plain
    dictionary = _dictionary_of(quoted)
    # The window has to reach from the prompt's end back to the first source.
    window = (len(plain) + len(dictionary or b"")).bit_length()
    settings = zstandard.ZstdCompressionParameters.from_level(_LEVEL, window_log=window, enable_ldm=True)
    frame = zstandard.ZstdCompressor(dict_data=dictionary, compression_params=settings).compress(plain)
    return _MARK + " ".join(sha256(text.encode()) for text in quoted).encode() + b"\n" + frame


def messages(db: Connection, digest: str) -> Messages:
    return list(json.loads(text(db, digest)))


def text(db: Connection, digest: str) -> str:
    stored = blobs.get(db, digest)
    if stored.startswith(_MARK):
        named, _, frame = stored.removeprefix(_MARK).partition(b"\n")
        quoted = [blobs.get(db, each).decode() for each in named.decode().split()]
        stored = zstandard.ZstdDecompressor(dict_data=_dictionary_of(quoted)).decompress(frame)
    return stored.decode()


def _dictionary_of(quoted: Sequence[str]) -> zstandard.ZstdCompressionDict | None:
    """In JSON too, so that its escapes are the prompt's."""
    return zstandard.ZstdCompressionDict(_as_json(quoted), zstandard.DICT_TYPE_RAWCONTENT) if quoted else None


def _as_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()
