"""What a check is given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from copydesk.claims.text.markup import URL, blanked
from copydesk.config.house_style import HouseStyle
from copydesk.editorial.frame import Frame
from copydesk.editorial.places import Span, places_at, uses_of
from copydesk.editorial.sources.citations import CODE
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import Claim
from copydesk.models.findings import finding
from copydesk.models.requests import RunRequest
from copydesk.models.views import Finding

# A few words in quotation marks are a term, and not what someone said.
_QUOTATION = re.compile(r'“[^“”\n]{12,1000}”|「[^「」\n]{12,1000}」|(?<![^\s(:：])"(?=\S)[^"\n]{12,1000}"')


@dataclass(frozen=True)
class Copy:
    """Copy in an editor's sense: the draft to check, with what it has to meet."""

    content: str
    request: RunRequest
    house: HouseStyle
    sources: Sequence[Source] = ()

    @property
    def is_sourced(self) -> bool:
        return bool(self.sources) or self.request.search

    @cached_property
    def supplied(self) -> list[str]:
        """Each text that the model was given: the brief, the text to rewrite, and the sources with their details."""
        return [*self._besides_sources, *(source.text for source in self.sources)]

    @cached_property
    def claims(self) -> list[Claim]:
        """Each claim, with its evidence and code's verdict."""
        if not self.is_sourced:
            return []
        from copydesk.claims.verdicts import claims_in  # Its many patterns are slow to compile.

        return claims_in(self.content, self.sources, self._besides_sources, self.house.profile.disclosure)

    @property
    def _besides_sources(self) -> list[str]:
        about = ((each.name, each.label, each.url, each.title, each.author, each.date) for each in self.sources)
        labels = "\n\n".join(filter(None, chain.from_iterable(about)))
        return [self.request.brief, self.request.text or "", labels]

    @cached_property
    def body(self) -> str:
        return Frame(self.content, self.house.profile.disclosure, bool(self.sources)).body

    @cached_property
    def prose(self) -> str:
        """The content with its code and addresses blanked out."""
        return blanked(self.content, CODE, URL)

    def places_of(self, term: str) -> list[str]:
        """The text around each use of a term."""
        return [self.around(*span) for span in uses_of(term, self.prose)]

    def finding_at(self, spans: Sequence[Span], code: str, **params: Any) -> Finding:
        return finding_at(self.content, spans, code, **params)

    def around(self, start: int, end: int) -> str:
        return _around(self.content, start, end)


def own_words_of(content: str) -> str:
    """Without its code, addresses and quotations, which no rule of style may change."""
    return blanked(content, CODE, URL, _QUOTATION)


def finding_at(content: str, spans: Sequence[Span], code: str, **params: Any) -> Finding:
    """Makes one finding for something that occurs at all these spans. It quotes the first."""
    params.setdefault("quote", _around(content, *spans[0])[:200])
    params.setdefault("places", len(spans))
    return finding(code, **params).model_copy(update={"places": places_at(spans)})


def _around(content: str, start: int, end: int) -> str:
    before, after = content[max(start - 20, 0) : start], content[end : end + 20]
    if start > 20:  # A word that was cut in half would read as a mistake.
        before = re.sub(r"^[A-Za-z]+ ", "", before)
    if content[end + 20 : end + 21].isalpha():
        after = re.sub(r" [A-Za-z]+$", "", after)
    return before.rpartition("\n")[2] + content[start:end] + after.partition("\n")[0]
