"""Bytes by their SHA-256: drafts, prompts, replies, and files that were replaced."""

from sqlalchemy import Connection, func, select, text

from copydesk.common.text import sha256
from copydesk.errors import NotFound
from copydesk.record.tables import blobs, given

_PUT = text("INSERT INTO blobs (sha256, content) VALUES (:sha256, :content) ON CONFLICT DO NOTHING")
_GET = select(blobs.c.content).where(*given(blobs, "sha256"))


def put(db: Connection, content: bytes) -> str:
    db.execute(_PUT, {"sha256": (digest := sha256(content)), "content": content})
    return digest


def get(db: Connection, digest: str) -> bytes:
    content: bytes | None = db.scalar(_GET, {"its_sha256": digest})
    if content is None:
        raise NotFound("erased", "That text was erased from the record; the audit says by whom.")
    return content


def size_of(db: Connection, digest: str) -> int:
    """0 if it was erased."""
    return db.scalar(select(func.length(blobs.c.content)).where(blobs.c.sha256 == digest)) or 0
