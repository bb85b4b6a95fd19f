"""Bytes by their SHA-256: drafts, prompts, replies, and files that were replaced."""

from sqlalchemy import Connection, select

from copydesk.record.tables import blobs
from copydesk.text import sha256


def put(db: Connection, content: bytes) -> str:
    digest = sha256(content)
    if db.scalar(select(blobs.c.sha256).where(blobs.c.sha256 == digest)) is None:
        db.execute(blobs.insert(), {"sha256": digest, "content": content})
    return digest


def get(db: Connection, digest: str) -> bytes:
    content: bytes = db.execute(select(blobs.c.content).where(blobs.c.sha256 == digest)).scalar_one()
    return content
