"""A stretch of a source, as it is shown beside a claim."""

from bisect import bisect_right
from collections.abc import Sequence

from copydesk.editorial.places import Span, places_at
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import LONGEST_QUOTE, Evidence

_LONGEST_WORD = 20


def evidence_at(sources: Sequence[Source], number: int, start: int, end: int) -> Evidence:
    """`number` counts from 1. A span that is too long loses its end."""
    source = sources[number - 1]
    end = min(end, start + LONGEST_QUOTE, len(source.text))
    page = max(bisect_right(source.pages, start), 1) if len(source.pages) > 1 else None
    name = source.label or source.name
    quote, header = source.text[start:end], _header_above(source, start)
    return Evidence(source=number, start=start, end=end, quote=quote, name=name, page=page, header=header)


def _header_above(source: Source, start: int) -> str | None:
    """A row's figures mean nothing without the names of their columns."""
    text = source.text
    row = text.rfind("\n", 0, start) + 1
    if source.name.lower().endswith((".csv", ".tsv")):
        first_row = 0
    elif text.startswith("|", row):
        block = max(text.rfind("\n\n", 0, row), 0)
        first_row = block if text.startswith("|", block) else text.find("\n|", block) + 1
    else:
        return None
    return text[first_row : first_row + LONGEST_QUOTE].partition("\n")[0] if first_row < row else None


def evidence_around(sources: Sequence[Source], number: int, span: Span, focus: int, marks: Sequence[Span]) -> Evidence:
    """If the span is too long, shows the part of it round `focus`."""
    text, (start, end) = sources[number - 1].text, span
    if end - start > LONGEST_QUOTE:
        start = max(start, min(focus - LONGEST_QUOTE // 2, end - LONGEST_QUOTE))
        end = start + LONGEST_QUOTE
        # A word or a figure that was cut in half would mislead.
        if start > span[0] and (space := text.find(" ", start, start + _LONGEST_WORD)) >= 0:
            start = space + 1
        if end < span[1] and (space := text.rfind(" ", end - _LONGEST_WORD, end)) >= 0:
            end = space
    shown = [(max(first, start), min(last, end)) for first, last in marks if first < end and last > start]
    return evidence_at(sources, number, start, end).model_copy(update={"marks": places_at(sorted(set(shown)))})
