"""What changed between two versions: by word, and by character in Chinese and Japanese."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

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
# Comparing takes memory in proportion to the product of the two lengths. Past this, a block is replaced whole.
_MOST_PAIRS = 400_000_000


class _Difference(NamedTuple):
    """The offsets of a removed stretch of the old text, and of the stretch that replaces it in the new."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def changes_between(old: str, new: str) -> list[Change]:
    """Compares by line first, and then by word within the lines that differ."""
    differences: list[_Difference] = []
    for lines in _differences(old.splitlines(keepends=True), new.splitlines(keepends=True)):
        old_words = _TOKEN.findall(old[lines.old_start : lines.old_end])
        new_words = _TOKEN.findall(new[lines.new_start : lines.new_end])
        for words in _differences(old_words, new_words, lines.old_start, lines.new_start):
            # Two changes with only spaces between them are easier to read as one.
            if differences and not new[differences[-1].new_end : words.new_start].strip(" "):
                differences[-1] = differences[-1]._replace(old_end=words.old_end, new_end=words.new_end)
            else:
                differences.append(words)
    return [
        Change(
            at=new_start,
            removed=old[old_start:old_end],
            added=new[new_start:new_end],
            before=new[max(new_start - _CONTEXT, 0) : new_start],
            after=new[new_end : new_end + _CONTEXT],
        )
        for old_start, old_end, new_start, new_end in differences
    ]


def changes_to_file(file: bytes, new: str) -> list[Change]:
    """The changes from an existing file, in any encoding, to the new text. Line ends are not compared."""
    old = decoded(file) if len(file) <= _LONGEST_FILE_COMPARED else None
    if old is None:
        return replaced_whole(new)
    return changes_between(old if "\r\n" in new else old.replace("\r\n", "\n"), new)


def replaced_whole(new: str) -> list[Change]:
    """For an old version that cannot be compared."""
    return [Change(at=0, removed="…", added=new, before="", after="")]


def _differences(old: list[str], new: list[str], old_offset: int = 0, new_offset: int = 0) -> Iterator[_Difference]:
    old_at = list(accumulate(map(len, old), initial=old_offset))
    new_at = list(accumulate(map(len, new), initial=new_offset))
    blocks = Indel.opcodes(old, new).as_matching_blocks() if len(old) * len(new) <= _MOST_PAIRS else []
    matches = [(block.a, block.b, block.size) for block in blocks]
    old_index = new_index = 0
    for old_match, new_match, size in [*matches, (len(old), len(new), 0)]:
        if (old_index, new_index) != (old_match, new_match):
            yield _Difference(old_at[old_index], old_at[old_match], new_at[new_index], new_at[new_match])
        old_index, new_index = old_match + size, new_match + size
