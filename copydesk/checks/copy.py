"""What a check is given."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import regex

from copydesk.checks.sections import split_heading
from copydesk.house import House
from copydesk.models.requests import RunRequest
from copydesk.sources.citations import CODE, without_list
from copydesk.sources.material import Source

_IN_URL = r"[!#-&*-;=?-Z^_a-~]"
URL = re.compile(rf"https?://(?:{_IN_URL}|\({_IN_URL}*+\))++")


def blanked(text: str, *patterns: re.Pattern[str]) -> str:
    """With spaces for these, so that a place in the result is the same place in the text."""
    for pattern in patterns:
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return text


def uses_of(term: str, text: str) -> Iterator[regex.Match[str]]:
    """In any case. A Latin term matches only as a whole word."""
    word = r"[\p{Latin}\d]"
    pattern = rf"(?:(?<!{word})|(?!{word})){regex.escape(term)}(?:(?!{word})|(?<!{word}))"
    return regex.finditer(pattern, text, regex.IGNORECASE)


@dataclass(frozen=True)
class Copy:
    """A draft, with what it has to meet."""

    content: str
    request: RunRequest
    house: House
    sources: Sequence[Source] = ()

    @property
    def is_sourced(self) -> bool:
        return bool(self.sources) or self.request.search

    @cached_property
    def supplied(self) -> list[str]:
        """Each text that the writer was given."""
        about = ((each.name, each.label, each.url, each.title, each.author, each.date) for each in self.sources)
        labels = "\n".join(filter(None, chain.from_iterable(about)))
        return [self.request.brief, self.request.text or "", labels, *(source.text for source in self.sources)]

    @cached_property
    def body(self) -> str:
        return split_heading(without_list(self.content))[1].replace(self.house.profile.disclosure or "\0", "")

    @cached_property
    def prose(self) -> str:
        return blanked(self.content, CODE, URL)

    def places_of(self, term: str) -> list[str]:
        """The text around each use of a term."""
        return [self.around(*use.span()) for use in uses_of(term, self.prose)]

    def around(self, start: int, end: int) -> str:
        before, after = self.content[max(start - 20, 0) : start], self.content[end : end + 20]
        if start > 20:  # Half a word reads as a mistake.
            before = re.sub(r"^[A-Za-z]+ ", "", before)
        if self.content[end + 20 : end + 21].isalpha():
            after = re.sub(r" [A-Za-z]+$", "", after)
        return before.rpartition("\n")[2] + self.content[start:end] + after.partition("\n")[0]
