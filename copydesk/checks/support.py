"""What in a draft no source supports. It matches strings: a figure that is found may still be misused."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from copydesk.checks.copy import URL, Copy, blanked
from copydesk.checks.language import is_cjk, length_of
from copydesk.findings import finding
from copydesk.models.views import Finding
from copydesk.sources.citations import CITATION, CODE
from copydesk.text import excerpt

_NUMBER = re.compile(r"\d+(?:[,，]\d{3}(?!\d))*(?:[.．]\d+)?")
_LIST_NUMBER = re.compile(r"^[ \t#>]*\d+[.)、](?!\d)", re.MULTILINE)
_QUOTATION = re.compile(r'“([^“”\n]{1,600})”|「([^「」\n]{1,600})」|(?<!\d)"([^"\n]{1,600})"')
_NOTE_MARK = re.compile(r"\[\^\d+]")
_INSERTED = re.compile(r" <https?://[^\s>]*>|\[\^\d+]|\^[\d,–-]+")
_SHORTEST_QUOTATION = 5  # Words, or twice as many characters. Less is a term in quotes.


def citations(copy: Copy) -> Iterator[Finding]:
    for found in CITATION.finditer(copy.prose) if copy.is_sourced else ():
        if not all(1 <= int(number) <= len(copy.sources) for number in re.findall(r"\d+", found[1])):
            yield finding("citation", quote=copy.around(*found.span()), citation=found[0], sources=len(copy.sources))


def links(copy: Copy) -> Iterator[Finding]:
    """Models invent addresses. None is ever fetched."""
    known = {unquote(url).rstrip("/") for text in copy.supplied for url in _urls_in(text)}
    for url in _urls_in(copy.content):
        if unquote(url).rstrip("/") not in known:
            yield finding("link", quote=url[:200], url=excerpt(url, 500))


def numbers(copy: Copy) -> Iterator[Finding]:
    if not copy.is_sourced:
        return
    known = set[str]().union(*map(_numbers_in, copy.supplied))
    for found in _NUMBER.finditer(blanked(copy.prose, CITATION, _LIST_NUMBER)):
        is_a_small_count = len(found[0]) == 1 and copy.content[found.end() : found.end() + 1] not in ("%", "％")
        if not is_a_small_count and (number := _plain_number(found[0])) not in known:
            known.add(number)
            yield finding("number", quote=copy.around(*found.span())[:200], number=found[0][:40])


def quotations(copy: Copy) -> Iterator[Finding]:
    for found in _QUOTATION.finditer(blanked(copy.content, CODE)) if copy.is_sourced else ():
        said = next(filter(None, found.groups()))
        if length_of(said) < _SHORTEST_QUOTATION * (1 + is_cjk(said)):
            continue
        # An ellipsis stands for words that were left out, and the last stop is the writer's own.
        parts = [_squeezed(part).strip(".,;:!?。、") for part in re.split(r"…+|\.\.\.", said)]
        if not any(all(part in _readings_of(text) for part in parts) for text in copy.supplied):
            yield finding("quotation", quote=copy.content[found.start() : found.end()])


def cut_sources(copy: Copy) -> Iterator[Finding]:
    for source in copy.sources:
        yield from source.findings


def _urls_in(text: str) -> list[str]:
    return list(dict.fromkeys(found.rstrip(".,;:!?*_") for found in URL.findall(text)))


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
