"""The clauses of a sentence, each with the words that could turn it round."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from copydesk.claims.text.opposites import NEGATION, Pole, poles_in
from copydesk.claims.text.terms import terms_of
from copydesk.editorial.places import Span

_BREAK = re.compile(r"[;:，；：。但]|,(?!\d)|\.\s|\s[—–-]\s|\s(?:but|while|whereas|although|though|because|and)\b")


@dataclass(frozen=True, slots=True)
class Clause:
    start: int
    text: str
    terms: frozenset[str]  # Without its negation and its poles.
    poles: list[Pole]
    negation: re.Match[str] | None

    @property
    def span(self) -> Span:
        return self.start + len(self.text) - len(self.text.lstrip()), self.start + len(self.text.rstrip())

    def has(self, offset: int) -> bool:
        return self.start <= offset < self.start + len(self.text)

    def span_of(self, start: int, end: int) -> Span:
        """Takes places in its own text, and widens them to the start of a word, as for the n't of "isn't"."""
        if self.text[start].isascii():
            start -= len(re.split(r"[^A-Za-z]", self.text[:start])[-1])
        return self.start + start, self.start + end


def clauses_in(sentence: str, offset: int) -> Iterator[Clause]:
    edges = [0, *(edge for found in _BREAK.finditer(sentence) for edge in found.span()), len(sentence)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if (text := sentence[start:end]).strip():
            poles, negation = list(poles_in(text)), NEGATION.search(text)
            rest = text.replace(negation[0], "|") if negation else text
            turning = (term for pole in poles for term in terms_of(text[pole.start : pole.end]))
            yield Clause(offset + start, text, frozenset(terms_of(rest)).difference(turning), poles, negation)
