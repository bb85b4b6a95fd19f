"""The parts of a draft that are claims, and what each cites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from copydesk.claims.passages import Passage, passages_of
from copydesk.claims.text.markup import blanked, without_markup
from copydesk.claims.text.segments import segments_of
from copydesk.editorial.markdown.front_matter import front_matter_of
from copydesk.editorial.places import Span
from copydesk.editorial.shortcodes import SHORTCODE
from copydesk.editorial.sources import source_list
from copydesk.editorial.sources.citations import CITATION, CODE

_CLOSING_MARKUP = re.compile(rf"(?:[*_`]++|]\([^()\s]*+\)|\[\^\w+]|[ \t]?{CITATION.pattern})*+")


@dataclass(frozen=True)
class Statement:
    """A passage of the draft. Its span also takes in the markup and the citations at its edges."""

    passage: Passage
    start: int
    end: int
    citations: list[tuple[Span, list[int]]]
    lead_in: Passage | None
    follower: Passage | None

    @property
    def cites(self) -> list[int]:
        return sorted({number for _, numbers in self.citations for number in numbers})


def statements_in(content: str, disclosure: str, has_sources: bool) -> list[Statement]:
    prose = _prose_of(content, disclosure, has_sources)
    plain = without_markup(prose)
    passages = passages_of(0, plain, segments_of(prose, plain, is_draft=True))
    return list(_statements(passages, prose))


def _prose_of(content: str, disclosure: str, has_sources: bool) -> str:
    """Blanks the front matter, code, the list of sources and the disclosure."""
    spans = [(0, len(front_matter_of(content))), *_code_blocks(content)]
    if has_sources and (listed := source_list.located(content)):
        spans.append((listed.start, listed.stop))
    if disclosure:
        spans += [found.span() for found in re.finditer(re.escape(disclosure), content)]
    characters = list(content)
    for start, end in spans:
        characters[start:end] = re.sub(r"[^\n]", " ", content[start:end])
    return blanked("".join(characters), CODE, SHORTCODE)


def _code_blocks(content: str) -> Iterator[Span]:
    if not re.search(r"```|~~~|^(?: {4}|\t)", content, re.MULTILINE):
        return
    from copydesk.editorial.markdown.dialect.parser import block_tokens

    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", content)), len(content)]
    for token in block_tokens(content):
        if token.type in ("fence", "code_block") and token.map:
            yield starts[token.map[0]], starts[min(token.map[1], len(starts) - 1)]


def _statements(passages: Sequence[Passage], prose: str) -> Iterator[Statement]:
    end = 0
    for lead_in, passage, follower in zip([None, *passages], passages, [*passages[1:], None], strict=False):
        opening = prose[max(passage.start - 3, end) : passage.start]
        start = passage.start - (len(opening) - len(opening.rstrip("*_")))
        closing = _CLOSING_MARKUP.match(prose, passage.end, follower.start if follower else len(prose))
        end = closing.end() if closing else passage.end
        marks = CITATION.finditer(prose, start, end)
        citations = [(mark.span(), [int(number) for number in re.findall(r"\d+", mark[1])]) for mark in marks]
        yield Statement(passage, start, end, citations, lead_in, follower)
