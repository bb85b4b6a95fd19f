"""The parts of a draft that are claims, what each cites, and which state nothing to check."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from copydesk.claims.passages import Passage, passages_of
from copydesk.claims.text.markup import blanked, without_markup
from copydesk.claims.text.segments import segments_of
from copydesk.claims.text.terms import any_of
from copydesk.editorial.markdown.front_matter import front_matter_of
from copydesk.editorial.places import Span
from copydesk.editorial.sources import source_list
from copydesk.editorial.sources.citations import CITATION, CODE

_CLOSING_MARKUP = re.compile(rf"(?:[*_`]++|]\([^()\s]*+\)|\[\^\w+]|[ \t]?{CITATION.pattern})*+")
_QUESTION = re.compile(r"[?？][\s)）]*$")
# How advice and transitions begin.
_OPENINGS = """
    let's, let us, consider, imagine, try, remember, read on, make sure, be sure, keep, check, ask, don't, do not,
    avoid, choose, think, take, start, visit, contact, see, learn, stay, if you, you should, you can, you may,
    you might, you could, here is, here are, here's, in this article, in this post, in this guide, this article,
    this post, this guide, we'll look, we will look, thank you, 让我们, 下面, 接下来, 本文, 建议, 不妨, 请, 欢迎, 记得,
    希望, 如果你, 如果您, 你可以, 您可以, 一起来, 敬请, 感谢
"""
_ADVICE = re.compile(
    rf"(?:(?:so|then|first|next|finally|always|please|just),? )?{any_of(map(str.strip, _OPENINGS.split(',')))}",
    re.IGNORECASE,
)
_FEWEST_TERMS, _FEWEST_CHINESE_TERMS = 3, 5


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


def states_nothing(passage: Passage) -> bool:
    """Whether it is a heading, a question, advice or a transition, with no figure in it."""
    if passage.kind == "table_head":
        return True
    if any(not figure.is_minor for figure in passage.figures):
        return False
    if passage.kind == "heading" or _QUESTION.search(passage.text) or _ADVICE.match(passage.text.replace("’", "'")):
        return True
    fewest = _FEWEST_CHINESE_TERMS if passage.is_chinese else _FEWEST_TERMS
    if passage.text.rstrip().endswith((":", "：")):
        fewest *= 2  # It only leads in to a list or a quotation.
    has_a_name = any(not name.opens_sentence for name in passage.names)
    return len(passage.terms) < fewest and not has_a_name and not passage.figures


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
    return blanked("".join(characters), CODE)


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
