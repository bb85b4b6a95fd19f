"""Where in a text a finding stands."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Any

import regex
from rapidfuzz import fuzz

from copydesk.models.views import Finding, Place

MOST_PLACES = 100
_LEAST_LIKENESS = 85  # In percent.
_SHORTEST_FOR_LIKENESS = 12
_LONGEST_OMISSION = 2000
_ELLIPSIS = re.compile(r"…+|\.{3,}|。{3,}")
_TELLING = regex.compile(r"[\p{L}\p{N}%]")
_UNREAD = re.compile(r"]\([^()\s]*+\)|\[\^?\d{1,3}]")  # Addresses and citations, which nobody quotes.

Span = tuple[int, int]


def places_at(spans: Iterable[Span]) -> list[Place]:
    return [Place(start=start, end=end) for start, end in islice(spans, MOST_PLACES)]


def uses_of(term: str, text: str) -> list[Span]:
    """In any case. A Latin term matches only as a whole word."""
    word = r"[\p{Latin}\d]"
    pattern = rf"(?:(?<!{word})|(?!{word})){regex.escape(term)}(?:(?!{word})|(?<!{word}))"
    return [use.span() for use in regex.finditer(pattern, text, regex.IGNORECASE)]


def placed(found: Finding, content: str) -> Finding:
    """One that has only a quote stands wherever that does."""
    if found.places or not found.quote:
        return found
    start, end = _thing_in(found.quote, found.params)
    spans = ((each.start() + start, each.start() + end) for each in re.finditer(re.escape(found.quote), content))
    return found.model_copy(update={"places": places_at(spans)})


def _thing_in(quote: str, params: dict[str, Any]) -> Span:
    """Release 0.1.0 stored no places, and its quotes have some words around what was found."""
    thing = next((str(params[name]) for name in ("word", "number", "citation") if name in params), quote)
    found = re.search(re.escape(thing), quote, re.IGNORECASE)
    return found.span() if found else (0, len(quote))


def passage_meant(quote: str, content: str) -> str | None:
    """The text's own words for a model's quote, which may have other marks, an ellipsis, or a slip."""
    if quote in content:
        return quote
    letters, offsets = _letters_of(content)
    start = end = None
    for piece in filter(None, (_letters_of(part)[0] for part in _ELLIPSIS.split(quote))):
        within = letters if end is None else letters[end : end + _LONGEST_OMISSION]
        if (span := _nearest(piece, within)) is None:
            break
        start, end = span[0] if start is None else start, (end or 0) + span[1]
    return None if start is None or not end else content[offsets[start] : offsets[end - 1] + 1]


@lru_cache(maxsize=8)
def _letters_of(text: str) -> tuple[str, list[int]]:
    """Its letters and digits in one case and width, and where each stands."""
    read = _UNREAD.sub(lambda found: " " * len(found[0]), text)
    found = [
        (letter, each.start())
        for each in _TELLING.finditer(read)
        for letter in unicodedata.normalize("NFKC", each[0]).casefold()
    ]
    return "".join(letter for letter, _ in found), [offset for _, offset in found]


def _nearest(piece: str, letters: str) -> Span | None:
    if (at := letters.find(piece)) >= 0:
        return at, at + len(piece)
    if not _SHORTEST_FOR_LIKENESS <= len(piece) <= len(letters):
        return None
    like = fuzz.partial_ratio_alignment(piece, letters, score_cutoff=_LEAST_LIKENESS)
    return (like.dest_start, like.dest_end) if like else None
