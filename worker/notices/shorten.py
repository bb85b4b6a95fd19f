"""Shortens a letter to what a service takes. Its link is the last thing to go, and Apprise would cut that first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from copydesk.common.text import excerpt
from worker.notices.letters import Letter

if TYPE_CHECKING:
    from apprise import NotifyBase

_MARKUP_BYTES = 16  # What Apprise puts between a subject and a body when it joins them.


def fitted(letter: Letter, service: "NotifyBase") -> Letter:
    for version in _ever_shorter(letter):
        if _fits(version, service):
            break
    return version


def _ever_shorter(letter: Letter) -> Iterator[Letter]:
    """Without the runs that a digest lists, then without the lines above the link, then with less of the subject."""
    paragraphs = letter.body.split("\n\n")
    for count in range(len(paragraphs), 0, -1):
        yield Letter(letter.subject, "\n\n".join(paragraphs[:count]))
    *lines, link = paragraphs[0].split("\n")
    for count in range(len(lines) - 1, -1, -1):
        yield Letter(letter.subject, "\n".join([*lines[:count], link]))
    for characters in range(len(letter.subject) - 1, 1, -1):
        yield Letter(excerpt(letter.subject, characters), link)
    yield Letter("", link)


def _fits(letter: Letter, service: "NotifyBase") -> bool:
    """Apprise counts characters where WeCom and others count bytes. What fits in bytes fits either way."""
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    sent_as = service.resolve_format(NotifyFormat.TEXT)  # Escapes for HTML or Markdown take room too.

    def size_of(text: str) -> int:
        as_sent = convert_between(NotifyFormat.TEXT, sent_as, text)  # type: ignore[no-untyped-call]
        return len(as_sent.encode())

    size, lines = size_of(letter.body), len(letter.body.splitlines())
    if letter.subject and (service.title_maxlen <= 0 or service.overflow_amalgamate_title):
        size, lines = size + size_of(letter.subject) + _MARKUP_BYTES, lines + 1
    has_too_many_lines = 0 < service.body_max_line_count < lines
    return size <= service.body_maxlen and not has_too_many_lines
