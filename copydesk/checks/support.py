"""What in a draft no source supports. It matches strings: a figure that is found may still be misused."""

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
_SHORTEST_QUOTATION = 5  # Words, or twice as many characters. Less is a term in quotes.


def citations(copy: Copy) -> Iterator[Finding]:
    for mark, spans in _grouped(CITATION.finditer(copy.prose) if copy.is_sourced else ()).items():
        if not all(1 <= int(number) <= len(copy.sources) for number in re.findall(r"\d+", mark)):
            yield copy.finding_at(spans, "citation", citation=mark[:200], sources=len(copy.sources))


def links(copy: Copy) -> Iterator[Finding]:
    """Models invent addresses. None is ever fetched."""
    known = {_plain_url(url) for text in copy.supplied for url in URL.findall(text)}
    for plain, spans in _grouped(URL.finditer(copy.content), _plain_url).items():
        if plain not in known:
            urls = [(start, copy.content[start:end].rstrip(_AFTER_A_URL)) for start, end in spans]
            places, first = [(start, start + len(url)) for start, url in urls], urls[0][1]
            yield copy.finding_at(places, "link", quote=first[:200], url=excerpt(first, 500))


def numbers(copy: Copy) -> Iterator[Finding]:
    if not copy.is_sourced:
        return
    known = set[str]().union(*map(_numbers_in, copy.supplied))
    in_the_text = _NUMBER.finditer(blanked(copy.prose, CITATION, _LIST_NUMBER), len(front_matter_of(copy.content)))
    for number, spans in _grouped(filterfalse(_is_a_small_count, in_the_text), _plain_number).items():
        if number not in known:
            yield copy.finding_at(spans, "number", number=copy.content[slice(*spans[0])][:40])


def quotations(copy: Copy) -> Iterator[Finding]:
    if not copy.is_sourced:
        return
    in_the_text = _QUOTATION.finditer(blanked(copy.content, CODE), len(front_matter_of(copy.content)))
    for said, spans in _grouped(in_the_text, lambda quoted: quoted[1:-1]).items():
        if length_of(said) < _SHORTEST_QUOTATION * (1 + is_cjk(said)):
            continue
        # An ellipsis stands for words that were left out, and the last stop is the writer's own.
        parts = [_squeezed(part).strip(".,;:!?。、") for part in re.split(r"…+|\.\.\.", said)]
        if not any(all(part in _readings_of(text) for part in parts) for text in copy.supplied):
            yield copy.finding_at(spans, "quotation", quote=copy.content[slice(*spans[0])])


def cut_sources(copy: Copy) -> Iterator[Finding]:
    for source in copy.sources:
        yield from source.findings


def _grouped(matches: Iterable[re.Match[str]], plain: Callable[[str], str] = str) -> dict[str, list[Span]]:
    """The places of each thing, however it is spelled there."""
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
    """Digits in an address, or in a note's mark, vouch for no figure."""
    return frozenset(map(_plain_number, set(_NUMBER.findall(blanked(text, URL, _NOTE_MARK)))))


def _squeezed(text: str) -> str:
    """Line breaks and hyphens in a PDF, and the shape of an apostrophe, are no difference."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return "".join(re.sub(r"[*^]|(?<=[a-z])-", "", plain).split())


@lru_cache(maxsize=64)
def _readings_of(source: str) -> str:
    """As it is, and without what a reader put inside its sentences, which nobody would quote."""
    return f"{_squeezed(source)}\n{_squeezed(_INSERTED.sub('', source))}"
