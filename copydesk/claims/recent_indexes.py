"""Keeps the indexes of the latest sources, since every revision of a draft is checked against the same ones."""

from collections.abc import Sequence

from copydesk.claims.index import SourceIndex
from copydesk.editorial.sources.source import Source

_MOST_CHARACTERS = 8 * 2**20  # An index takes some fifty times the memory of its text.
_Key = tuple[int, str, bool]
_kept: dict[_Key, SourceIndex] = {}


def indexes_of(sources: Sequence[Source]) -> list[SourceIndex]:
    """Numbered from 1. Those of the previous call are used again, and any others are let go."""
    global _kept
    keys = [(number, source.text, source.name.lower().endswith(".csv")) for number, source in enumerate(sources, 1)]
    # The old ones go first, so that two sets of sources are never in memory at once.
    _kept = reusable = {key: index for key, index in _kept.items() if key in keys}
    indexes = {key: reusable.get(key) or SourceIndex(*key) for key in keys}
    _kept = indexes if sum(len(source.text) for source in sources) <= _MOST_CHARACTERS else {}
    return list(indexes.values())
