"""Locates findings in a text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice

import regex
from rapidfuzz import fuzz

from copydesk.models.place import Place
from copydesk.models.views import Finding

MOST_PLACES = 100
_LEAST_SIMILARITY = 85  # In percent.
_SHORTEST_FUZZY_MATCH = 12
_LONGEST_OMISSION = 2000
_ELLIPSIS = re.compile(r"…+|\.{3,}|。{3,}")
_SIGNIFICANT = regex.compile(r"[\p{L}\p{N}%]")
_NEVER_QUOTED = re.compile(r"]\([^()\s]*+\)|\[\^?\d{1,3}]")  # Addresses and citations, which nobody quotes.
_LONGEST_PROOF = 2000
_FEWEST_WORDS_OF_PROOF = 3
_WORD_OR_FIGURE = regex.compile(r"\d+(?:[.,]\d+)*|%|\p{Han}|[\p{L}--\p{Han}]+", regex.V1)
_BETWEEN_WORDS = r"[^\p{L}\p{N}%]{0,40}+"
_WHOLE_FIGURES = r"(?:(?<!\d[.,]?)|(?!\d)){}(?:(?<!\d)|(?![.,]?\d))"  # "9%" is not a part of "39%".

Span = tuple[int, int]


def places_at(spans: Iterable[Span]) -> list[Place]:
    return [Place(start=start, end=end) for start, end in islice(spans, MOST_PLACES)]


def uses_of(term: str, text: str) -> list[Span]:
    """Finds the term, ignoring case. A term in Latin letters matches only as a whole word."""
    word = r"[\p{Latin}\d]"
    pattern = rf"(?:(?<!{word})|(?!{word})){regex.escape(term)}(?:(?!{word})|(?<!{word}))"
    return [use.span() for use in regex.finditer(pattern, text, regex.IGNORECASE)]


def placed(found: Finding, content: str) -> Finding:
    """If the finding has a quote and no places, gives it the places where that quote occurs."""
    if found.places or not found.quote:
        return found
    start, end = _subject_in(found.quote, found.params)
    spans = ((each.start() + start, each.start() + end) for each in re.finditer(re.escape(found.quote), content))
    return found.model_copy(update={"places": places_at(spans)})


def _subject_in(quote: str, params: Mapping[str, object]) -> Span:
    """Narrows a quote to what was found. Release 0.1.0 stored no places, and its quotes include some context."""
    subject = next((str(params[name]) for name in ("word", "number", "citation") if name in params), quote)
    found = re.search(re.escape(subject), quote, re.IGNORECASE)
    return found.span() if found else (0, len(quote))


def passage_meant(quote: str, content: str) -> str | None:
    """Finds the passage that a model quoted, although the quote may have other punctuation, an ellipsis or a typo."""
    if quote in content:
        return quote
    letters, offsets = _letters_of(content)
    start = end = None
    for piece in filter(None, (_letters_of(part)[0] for part in _ELLIPSIS.split(quote))):
        within = letters if end is None else letters[end : end + _LONGEST_OMISSION]
        if (span := _nearest(piece, within)) is None:
            break
        if start is None:
            start = span[0]
        end = (end or 0) + span[1]
    return None if start is None or not end else content[offsets[start] : offsets[end - 1] + 1]


def span_quoted(quote: str, text: str) -> Span | None:
    """Finds a quote that is given as proof. Case, punctuation and an ellipsis may differ, but no word or figure."""
    parts = [_WORD_OR_FIGURE.findall(part) for part in _ELLIPSIS.split(quote[:_LONGEST_PROOF])]
    if sum(map(len, parts)) < _FEWEST_WORDS_OF_PROOF:
        return None
    start, end = None, 0
    for words in filter(None, parts):
        pattern = _WHOLE_FIGURES.format(_BETWEEN_WORDS.join(map(regex.escape, words)))
        within = len(text) if start is None else end + _LONGEST_OMISSION
        if (found := regex.search(pattern, text, regex.IGNORECASE, pos=end, endpos=within)) is None:
            return None
        start, end = found.start() if start is None else start, found.end()
    return start or 0, end


@lru_cache(maxsize=8)
def _letters_of(text: str) -> tuple[str, list[int]]:
    """Returns the text's letters and digits, normalised in case and width, and the offset of each."""
    read = _NEVER_QUOTED.sub(lambda found: " " * len(found[0]), text)
    found = [
        (letter, each.start())
        for each in _SIGNIFICANT.finditer(read)
        for letter in unicodedata.normalize("NFKC", each[0]).casefold()
    ]
    return "".join(letter for letter, _ in found), [offset for _, offset in found]


def _nearest(piece: str, letters: str) -> Span | None:
    if (at := letters.find(piece)) >= 0:
        return at, at + len(piece)
    if not _SHORTEST_FUZZY_MATCH <= len(piece) <= len(letters):
        return None
    match = fuzz.partial_ratio_alignment(piece, letters, score_cutoff=_LEAST_SIMILARITY)
    return (match.dest_start, match.dest_end) if match else None
