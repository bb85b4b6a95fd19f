"""Checks for what no source supports. They only match strings, so a figure that is found may still be misused."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse
from urllib.parse import unquote

from copydesk.checks.copy import URL, Copy, blanked
from copydesk.common.language import is_cjk, length_of
from copydesk.common.text import excerpt
from copydesk.editorial.markdown.front_matter import front_matter_of
from copydesk.editorial.places import Span
from copydesk.editorial.sources.citations import CITATION, CODE
from copydesk.models.views import Finding

_NUMBER = re.compile(r"\d+(?:[,，]\d{3}(?!\d))*(?:[.．]\d+)?")
_LIST_NUMBER = re.compile(r"^[ \t#>]*\d+[.)、](?!\d)", re.MULTILINE)
_QUOTATION = re.compile(r'“([^“”\n]{1,600})”|「([^「」\n]{1,600})」|(?<!\d)"([^"\n]{1,600})"')
_AFTER_A_URL = ".,;:!?*_"
_NOTE_MARK = re.compile(r"\[\^\d+]")
_INSERTED = re.compile(r" <https?://[^\s>]*>|\[\^\d+]|\^[\d,–-]+")
# Anything shorter is a term in quotation marks, and not something that was said.
_SHORTEST_QUOTATION = 5  # Words.
_SHORTEST_CJK_QUOTATION = 10  # Characters.


def citations(copy: Copy) -> Iterator[Finding]:
    if not copy.is_sourced:
        return
    for mark, spans in _grouped(CITATION.finditer(copy.prose)).items():
        if not all(1 <= int(number) <= len(copy.sources) for number in re.findall(r"\d+", mark)):
            yield copy.finding_at(spans, "citation", citation=mark[:200], sources=len(copy.sources))


def links(copy: Copy) -> Iterator[Finding]:
    """Models invent addresses, so each must appear in the supplied material. None is fetched."""
    known = {_plain_url(url) for text in copy.supplied for url in URL.findall(text)}
    for plain, spans in _grouped(URL.finditer(copy.content), _plain_url).items():
        if plain not in known:
            urls = [(start, copy.content[start:end].rstrip(_AFTER_A_URL)) for start, end in spans]
            places, first = [(start, start + len(url)) for start, url in urls], urls[0][1]
            yield copy.finding_at(places, "link", quote=first[:200], url=excerpt(first, 500))


def numbers(copy: Copy) -> Iterator[Finding]:
    if not copy.is_sourced:
        return
    known = {number for text in copy.supplied for number in _numbers_in(text)}
    in_the_text = _NUMBER.finditer(blanked(copy.prose, CITATION, _LIST_NUMBER), len(front_matter_of(copy.content)))
    for number, spans in _grouped(filterfalse(_is_a_small_count, in_the_text), _plain_number).items():
        if number not in known:
            yield copy.finding_at(spans, "number", number=copy.content[slice(*spans[0])][:40])


def quotations(copy: Copy) -> Iterator[Finding]:
    if not copy.is_sourced:
        return
    in_the_text = _QUOTATION.finditer(blanked(copy.content, CODE), len(front_matter_of(copy.content)))
    for quotation, spans in _grouped(in_the_text, lambda quoted: quoted[1:-1]).items():
        if length_of(quotation) < (_SHORTEST_CJK_QUOTATION if is_cjk(quotation) else _SHORTEST_QUOTATION):
            continue
        # An ellipsis stands for words that were left out, and the last stop is the writer's own.
        parts = [_normalized(part).strip(".,;:!?。、") for part in re.split(r"…+|\.\.\.", quotation)]
        if not any(all(part in _searchable_text(text) for part in parts) for text in copy.supplied):
            yield copy.finding_at(spans, "quotation", quote=copy.content[slice(*spans[0])])


def cut_sources(copy: Copy) -> Iterator[Finding]:
    for source in copy.sources:
        yield from source.findings


def _grouped(matches: Iterable[re.Match[str]], plain: Callable[[str], str] = str) -> dict[str, list[Span]]:
    """Groups the spans of the matches by their text, as `plain` normalises it."""
    spans = defaultdict(list)
    for found in matches:
        spans[plain(found[0])].append(found.span())
    return spans


def _is_a_small_count(found: re.Match[str]) -> bool:
    return len(found[0]) == 1 and not found.string.startswith(("%", "％"), found.end())


def _plain_url(url: str) -> str:
    return unquote(url.rstrip(_AFTER_A_URL)).rstrip("/")


def _plain_number(number: str) -> str:
    plain = unicodedata.normalize("NFKC", number).replace(",", "")
    return (plain.rstrip("0").rstrip(".") if "." in plain else plain).lstrip("0")


@lru_cache(maxsize=64)
def _numbers_in(text: str) -> frozenset[str]:
    """Digits in an address or in a footnote's mark are not figures, so they are left out."""
    return frozenset(map(_plain_number, set(_NUMBER.findall(blanked(text, URL, _NOTE_MARK)))))


def _normalized(text: str) -> str:
    """Ignores differences that do not matter: case, spacing, a PDF's hyphens, and the shape of an apostrophe."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return "".join(re.sub(r"[*^]|(?<=[a-z])-", "", plain).split())


@lru_cache(maxsize=64)
def _searchable_text(source: str) -> str:
    """The source twice: as it is, and without the links and note marks that were inserted when it was read."""
    return f"{_normalized(source)}\n{_normalized(_INSERTED.sub('', source))}"
