"""Bytes by their SHA-256: drafts, prompts, replies, and files that were replaced."""

import zstandard
from sqlalchemy import Connection, func, select, text

from copydesk.common import limits
from copydesk.common.text import sha256
from copydesk.errors import NotFound
from copydesk.record.tables import blobs, given

_LEAST_PACKED = 32 * limits.KIB
_INSERT = "INSERT INTO blobs (sha256, content, is_packed) VALUES (:sha256, :content, :is_packed) ON CONFLICT (sha256)"
# Queries join drafts and files directly, so bytes that were a source first are unpacked once they are one of those.
_PUT = text(f"{_INSERT} DO UPDATE SET content = excluded.content, is_packed = excluded.is_packed WHERE blobs.is_packed")
_PUT_PACKED = text(f"{_INSERT} DO NOTHING")
_GET = select(blobs.c.content, blobs.c.is_packed).where(*given(blobs, "sha256"))


def put(db: Connection, content: bytes) -> str:
    db.execute(_PUT, {"sha256": (digest := sha256(content)), "content": content, "is_packed": False})
    return digest


def put_packed(db: Connection, content: bytes) -> str:
    """For a source, which only `get` reads. A long one is compressed."""
    if len(content) < _LEAST_PACKED:
        return put(db, content)
    row = {"sha256": (digest := sha256(content)), "content": zstandard.compress(content), "is_packed": True}
    db.execute(_PUT_PACKED, row)
    return digest


def get(db: Connection, digest: str) -> bytes:
    if (row := db.execute(_GET, {"its_sha256": digest}).first()) is None:
        raise NotFound("erased", "That text was erased from the record; the audit says by whom.")
    return zstandard.decompress(row.content) if row.is_packed else bytes(row.content)


def size_of(db: Connection, digest: str) -> int:
    """0 if it was erased."""
    return db.scalar(select(func.length(blobs.c.content)).where(blobs.c.sha256 == digest)) or 0
