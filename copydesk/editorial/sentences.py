"""Where a text may be cut."""

from collections.abc import Iterator
from itertools import accumulate

import regex

from copydesk.common.language import length_of
from copydesk.editorial.length.wanted import Length

_CLOSERS = r"""(?:["'”’)）」』*_]|\[\d{1,3}]){0,4}"""
ABBREVIATION = r"\p{Lu}|Mr|Mrs|Ms|Dr|Prof|St|Mt|Gov|Gen|Sen|Rep|Rev|Inc|Co|Ltd|Jr|Fig|vs|No|e\.g|i\.e"
_NO_END = rf"(?<!\b(?:\d{{1,2}}|{ABBREVIATION}))"
_PIECE = regex.compile(
    r"^[ \t]*+(?P<fence>`{3,9}|~{3,9})(?s:.*?)(?:^[ \t]*+(?P=fence)[ \t]*$|\Z)\s*+"
    rf"|.*?(?:(?:{_NO_END}\.|[!?…]){_CLOSERS} ++(?![\p{{Ll}}\d])|[。！？]++{_CLOSERS}[ \t]*+|\n|\Z)\n*+",
    regex.MULTILINE,
)
_COMPLETE = regex.compile(rf"(?:[.!?…。！？]{_CLOSERS}|```|~~~)$")


def pieces(text: str) -> list[str]:
    """Splits the text into sentences, other lines and whole code blocks. Joined, they give the text again."""
    return [found[0] for found in _PIECE.finditer(text, concurrent=False) if found[0]]


def piece_at(text: str, offset: int) -> str:
    """The piece that holds the character there or, at the end of the text, the last."""
    return next((found[0] for found in _PIECE.finditer(text) if found.end() > min(offset, len(text) - 1)), "")


def _may_end_with(piece: str) -> bool:
    bare = piece.strip()
    is_block_end = piece.endswith("\n\n") and not bare.endswith((":", "：", ",", "，", "**"))
    return not bare.startswith("#") and (is_block_end or bool(_COMPLETE.search(bare[-24:])))


def is_closed(text: str) -> bool:
    pairs = all(text.count(opening) == text.count(closing) for opening, closing in ("“”", "「」", "（）", "()"))
    return pairs and text.count('"') % 2 == 0 and text.count("**") % 2 == 0


def _possible_ends(parts: list[str]) -> Iterator[int]:
    """The indexes of the pieces that a text may end with: none inside a quotation, a bracket or bold type."""
    still_open = ""
    for index, part in enumerate(parts):
        still_open += part
        still_open = "" if part.endswith("\n") or is_closed(still_open) else still_open[-4000:]
        if not still_open and _may_end_with(part):
            yield index


def whole_sentences(text: str) -> str:
    """Drops the unfinished last sentence of a text that a token cap cut off."""
    parts = pieces(text)
    return "".join(parts[: max(_possible_ends(parts), default=len(parts)) + 1]).rstrip()


def cut_to(text: str, length: Length) -> str:
    """Cuts at the end of a paragraph if that gives a length in range, and otherwise at the end of a sentence."""
    parts = pieces(text)
    counts = list(accumulate(map(length_of, parts)))

    def badness(index: int) -> tuple[bool, bool, int]:
        fits = length.low <= counts[index] <= length.high
        return not fits, not (fits and parts[index].endswith("\n\n")), abs(counts[index] - length.target)

    ends = [*_possible_ends(parts), len(parts) - 1] if parts else []
    return "".join(parts[: min(ends, key=badness, default=0) + 1]).rstrip()
