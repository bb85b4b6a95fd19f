"""Tells this host's other processes that the record refuses writes, which the record itself cannot."""

from contextlib import suppress
from datetime import UTC, datetime

from copydesk.desk import Desk


class WriteFailure:
    """An empty file, for which even a full disk usually has room. The next write that succeeds removes it."""

    def __init__(self, desk: Desk) -> None:
        self._mark = desk.state / "record-unwritable"
        self._seen_here_at: datetime | None = None

    def note(self) -> None:
        self._seen_here_at = self._seen_here_at or datetime.now(UTC)
        with suppress(OSError):
            self._mark.touch(exist_ok=False)

    def clear(self) -> None:
        self._seen_here_at = None
        with suppress(OSError):
            self._mark.unlink()

    @property
    def since(self) -> datetime | None:
        try:
            return datetime.fromtimestamp(self._mark.stat().st_mtime, UTC)
        except OSError:
            return self._seen_here_at
