"""Keeps one long draft from taking the server's time and memory from everyone else."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from threading import BoundedSemaphore
from typing import TypeVar, cast

from copydesk.common import child_process, limits

_TURNS = BoundedSemaphore(2)
_PATIENCE_SECONDS = 0.5  # A page that waited longer would hold one of the threads that all reads share.

T = TypeVar("T")


class _Busy(Exception):
    pass


def within_limits(lay_out: Callable[..., T], text: str, *more: Hashable) -> T | None:
    """None if it takes too much, or if other long drafts are being laid out."""
    if len(text) <= limits.SHORT_TEXT_CHARACTERS:
        return lay_out(text, *more)
    try:
        return cast(T | None, _in_another_process(lay_out, text, *more))
    except _Busy:
        return None


@lru_cache(maxsize=16)
def _in_another_process(lay_out: Callable[..., object], text: str, *more: Hashable) -> object:
    if not _TURNS.acquire(timeout=_PATIENCE_SECONDS):
        raise _Busy  # Not returned, so that it is not remembered.
    try:
        return child_process.run(partial(lay_out, text, *more), limits.LAYOUT_SECONDS)
    except child_process.Failed:
        return None
    finally:
        _TURNS.release()
