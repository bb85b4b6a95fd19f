"""What changed between two versions: by word, and by character in Chinese and Japanese."""

from collections.abc import Iterator
from itertools import accumulate

import regex
from rapidfuzz.distance import Indel

from copydesk.common import limits
from copydesk.common.decoding import decoded
from copydesk.models.views import Change

_BY_CHARACTER = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_BY_CHARACTER}]]+"
_TOKEN = regex.compile(rf"{_WORD}(?:['’]{_WORD})*|\s+|.\p{{M}}*", regex.V1)
_CONTEXT = 30
_LONGEST_FILE_COMPARED = 2 * limits.CONTENT_BYTES
# Comparing takes memory by the product of the two lengths. Past this, a block is shown as replaced whole.
_MOST_PAIRS = 400_000_000

_Span = tuple[int, int, int, int]  # Start and end in the old text, and in the new.


def changes_between(old: str, new: str) -> list[Change]:
    spans: list[_Span] = []
    for old_at, old_end, new_at, new_end in _differing(old.splitlines(True), new.splitlines(True)):
        for a, b, c, d in _differing(_TOKEN.findall(old[old_at:old_end]), _TOKEN.findall(new[new_at:new_end])):
            span = (old_at + a, old_at + b, new_at + c, new_at + d)
            # A shared space between two changed words is no help to a reader.
            if spans and not new[spans[-1][3] : span[2]].strip(" "):
                joined = spans.pop()
                span = (joined[0], span[1], joined[2], span[3])
            spans.append(span)
    return [
        Change(
            at=c, removed=old[a:b], added=new[c:d], before=new[max(c - _CONTEXT, 0) : c], after=new[d : d + _CONTEXT]
        )
        for a, b, c, d in spans
    ]


def changes_to_file(file: bytes, new: str) -> list[Change]:
    """All that a file loses, in whichever encoding it was saved. Other line ends are no loss."""
    old = decoded(file) if len(file) <= _LONGEST_FILE_COMPARED else None
    if old is None:
        return replaced_whole(new)
    return changes_between(old if "\r\n" in new else old.replace("\r\n", "\n"), new)


def replaced_whole(new: str) -> list[Change]:
    """For an old version that cannot be compared."""
    return [Change(at=0, removed="…", added=new, before="", after="")]


def _differing(old: list[str], new: list[str]) -> Iterator[_Span]:
    old_at, new_at = ([0, *accumulate(map(len, pieces))] for pieces in (old, new))
    shared = Indel.opcodes(old, new).as_matching_blocks() if len(old) * len(new) <= _MOST_PAIRS else []
    a = b = 0
    for same_a, same_b, size in [*((block.a, block.b, block.size) for block in shared), (len(old), len(new), 0)]:
        if (a, b) != (same_a, same_b):
            yield old_at[a], old_at[same_a], new_at[b], new_at[same_b]
        a, b = same_a + size, same_b + size
