"""Where a text may be cut, and what it says twice."""

from collections import Counter
from itertools import accumulate

import regex

from copydesk.checks.language import length_of
from copydesk.checks.length import Length

_CLOSERS = r"""(?:["'”’)）」』*_]|\[\d{1,3}]){0,4}"""
_NO_END = r"(?<!\b(?:\p{Lu}|\d{1,2}|Mr|Mrs|Ms|Dr|Prof|St|vs|No|e\.g|i\.e))"
_PIECE = regex.compile(
    r"^[ \t]*+(?P<fence>`{3,9}|~{3,9})(?s:.*?)(?:^[ \t]*+(?P=fence)[ \t]*$|\Z)\s*+"
    rf"|.*?(?:(?:{_NO_END}\.|[!?…]){_CLOSERS} ++(?![\p{{Ll}}\d])|[。！？]++{_CLOSERS}[ \t]*+|\n|\Z)\n*+",
    regex.MULTILINE,
)
_COMPLETE = regex.compile(rf"(?:[.!?…。！？]{_CLOSERS}|```|~~~)$")
_SHORTEST_REPEAT = 7  # Words, or characters. "Yes, she said." may come twice.


def pieces(text: str) -> list[str]:
    """Sentences, other lines and whole blocks of code, which add up to the text."""
    return [found[0] for found in _PIECE.finditer(text) if found[0]]


def _may_end_with(piece: str) -> bool:
    bare = piece.strip()
    is_block_end = piece.endswith("\n\n") and not bare.endswith((":", "：", ",", "，", "**"))
    return not bare.startswith("#") and (is_block_end or bool(_COMPLETE.search(bare[-24:])))


def whole_sentences(text: str) -> str:
    """Without the beginning of a sentence that a token cap cut off."""
    kept = pieces(text)
    while kept and not _may_end_with(kept[-1]):
        kept.pop()
    return "".join(kept).rstrip() or text


def cut_to(text: str, length: Length) -> str:
    """At the end of a paragraph if one is close enough, else at the end of a sentence."""
    parts = pieces(text)
    counts = list(accumulate(map(length_of, parts)))

    def badness(index: int) -> tuple[bool, bool, int]:
        fits = length.low <= counts[index] <= length.high
        return not fits, not (fits and parts[index].endswith("\n\n")), abs(counts[index] - length.target)

    ends = [index for index, part in enumerate(parts) if _may_end_with(part) or index == len(parts) - 1]
    return "".join(parts[: min(ends, key=badness, default=0) + 1]).rstrip()


def _gist(piece: str) -> str | None:
    if length_of(piece) < _SHORTEST_REPEAT or piece.lstrip().startswith(("```", "~~~", "|", "#")):
        return None
    return regex.sub(r"^\s*\d+[.)]|[\W_]+", "", piece.casefold())


def repeats(text: str) -> list[str]:
    """Each sentence that says again what an earlier one said."""
    seen: set[str] = set()
    found = []
    for piece in pieces(text):
        if gist := _gist(piece):
            if gist in seen:
                found.append(piece.strip())
            seen.add(gist)
    return found


def without_repeats(text: str, earlier: str, *, refrains: bool) -> tuple[str, int]:
    """The text without what `earlier` or it has already said, and how many sentences that was."""
    said, own = set(map(_gist, pieces(earlier))), Counter[str]()
    kept: list[str] = []
    dropped = 0
    for piece in pieces(text):
        if gist := _gist(piece):
            own[gist] += 1
        if gist and (gist in said or own[gist] > (3 if refrains else 1)):
            dropped += 1
            if kept and piece.endswith("\n") and not kept[-1].endswith("\n\n"):  # Its paragraph still ends here.
                kept[-1] = kept[-1].rstrip() + piece[len(piece.rstrip()) :]
        else:
            kept.append(piece)
    return "".join(kept).strip(), dropped
