"""The time, for all code but workflows, which take theirs from Temporal."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)
