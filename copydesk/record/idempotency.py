"""Idempotency keys. A key stands for one request: the same again gives what the first gave, and another is refused."""

import re
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection, select

from copydesk.common.text import fingerprint
from copydesk.errors import Invalid
from copydesk.models.requests import Caller, ChatRequest, RunRequest
from copydesk.record import runs, tables, transcript
from copydesk.record.runs import RunRow
from copydesk.record.tables import given, messages

# Such a key is itself the hash of a sheet's row, which is the same row whichever flags the batch is run with.
_OF_A_ROW = re.compile(r"batch-[\w-]*[0-9a-f]{64}-\d+")
_RUN = runs.ROWS.where(*given(tables.runs, "idempotency_key"))
_MESSAGE = select(messages.c.text).where(*given(messages, "idempotency_key"))


@dataclass(frozen=True)
class Key:
    name: str
    request_sha256: str | None = None  # None if the name alone says what is asked.
    words: str | None = None  # The brief, or a chat's first message.

    @classmethod
    def of(cls, caller: Caller, key: str | None, request: RunRequest | ChatRequest, *uploads: str) -> Self | None:
        if not key:
            return None
        # With no defaults, the hash stays the same when a release adds a field. With no message, it tells
        # nothing of a private chat to those who may read `runs`.
        asked = fingerprint([request.model_dump(mode="json", exclude_defaults=True, exclude={"message"}), *uploads])
        if isinstance(request, ChatRequest):
            return cls(own(caller, f"chat\n{key}"), asked, request.message)
        return cls(own(caller, key)) if _OF_A_ROW.fullmatch(key) else cls(own(caller, key), asked, request.brief)

    @property
    def columns(self) -> dict[str, str | None]:
        return {"idempotency_key": self.name, "request_sha256": self.request_sha256}


def own(caller: Caller, key: str) -> str:
    """Keys are kept apart by user, so that nobody is handed another's run."""
    return f"{caller.name or ''}\n{key}"


def run_named(db: Connection, name: str) -> RunRow | None:
    return RunRow.first(db.execute(_RUN, {"its_idempotency_key": name}))


def run_started_with(db: Connection, key: Key) -> RunRow | None:
    """Raises if the key came with another request."""
    run = run_named(db, key.name)
    if run is None or key.request_sha256 is None:
        return run
    words = transcript.last_said(db, run.id, 1, "user") if run.kind == "chat" else runs.request_of(db, run.id).brief
    # A run of the first release has no hash, and one that was erased has no words.
    if run.request_sha256 not in (None, key.request_sha256) or not (run.erased_at or words == key.words):
        raise _reused(run.id)
    return run


def was_said(db: Connection, chat: str, name: str, text: str) -> bool:
    """Raises if the key came with another message."""
    said = db.scalar(_MESSAGE, {"its_idempotency_key": name})
    if said not in (None, text):
        raise _reused(chat)
    return said is not None


def _reused(run: str) -> Invalid:
    problem = f"That idempotency key came with another request before, for run {run}"
    return Invalid("key_reused", f"{problem}; repeat that request exactly, or give this one a new key.", run=run)
