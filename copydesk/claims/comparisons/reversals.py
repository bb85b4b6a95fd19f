"""Finds a claim that has its source's words and says the opposite, by a negation or by a word such as "fell"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from copydesk.claims.comparisons.comparison import Comparison, Mismatch, differing
from copydesk.claims.passages import Passage
from copydesk.claims.text.opposites import IMPLIED_NEGATION, NEGATION, Pole, poles_in
from copydesk.claims.text.terms import terms_of
from copydesk.editorial.places import Span

_CLAUSE_BREAK = re.compile(
    r"[;:，；：。]|,(?!\d)|\.\s|\s[—–-]\s|\b(?:but|while|whereas|although|though|because|and)\b|但"
)
_SAME_STATEMENT = 0.5
_SURELY_SAME_STATEMENT = 0.75


@dataclass(frozen=True)
class Clause:
    passage: Passage
    start: int
    text: str
    keys: frozenset[str]  # Its terms and the values of its figures, without the words that could turn it round.
    poles: list[Pole]
    negation: re.Match[str] | None

    def span_of(self, start: int, end: int) -> Span:
        """Takes places in its own text, and widens them to whole words."""
        start -= len(re.split(r"[^A-Za-z]", self.text[:start])[-1])
        return self.start + start, self.start + end

    @property
    def span(self) -> Span:
        return self.start + len(self.text) - len(self.text.lstrip()), self.start + len(self.text.rstrip())


def reversals(comparison: Comparison) -> Iterator[Mismatch]:
    claim = comparison.claim
    if claim.cells:
        return
    theirs = [clause for passage in comparison.nearest[:3] if not passage.cells for clause in _clauses_of(passage)]
    for ours in _clauses_of(claim):
        ranked = sorted(((_likeness(ours, each, comparison), each) for each in theirs), key=lambda pair: -pair[0])
        likeness = ranked[0][0] if ranked else 0
        alike = [clause for score, clause in ranked if score >= max(0.8 * likeness, _SAME_STATEMENT)]
        # A source may say both things, of different times or places, so every clause that is alike must differ.
        if alike and all(places := [_opposition(ours, clause) for clause in alike]) and places[0]:
            is_sure = likeness >= _SURELY_SAME_STATEMENT and len(ours.keys & alike[0].keys) >= 3
            span, mark = places[0]
            yield differing("negation", claim, span, alike[0].passage, mark, replacement=None, contradicts=is_sure)
        elif _is_in_doubt(ours, comparison):
            yield Mismatch()


def _clauses_of(passage: Passage) -> Iterator[Clause]:
    edges = [0, *(edge for found in _CLAUSE_BREAK.finditer(passage.text) for edge in found.span()), len(passage.text)]
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        text, start = passage.text[first:last], passage.start + first
        poles = list(poles_in(text))
        rest = NEGATION.sub("|", text)
        for pole in poles:
            rest = rest.replace(text[pole.start : pole.end], "|")
        values = [f"={each.value:.12g}" for each in passage.figures if start <= each.start < start + len(text)]
        if keys := frozenset([*terms_of(rest), *values]):
            yield Clause(passage, start, text, keys, poles, NEGATION.search(text))


def _likeness(ours: Clause, theirs: Clause, comparison: Comparison) -> float:
    shared, weight = ours.keys & theirs.keys, comparison.corpus.weight
    if not shared or (len(shared) < 2 and not (min(shared).startswith("=") and ours.poles and theirs.poles)):
        return 0
    return weight(shared) / ((3 * weight(ours.keys) + weight(theirs.keys)) / 4)


def _opposition(ours: Clause, theirs: Clause) -> tuple[Span, Span] | None:
    """Where each says the opposite of the other. A negation and an opposite word cancel out."""
    opposed = _opposed_words(ours, theirs)
    if bool(ours.negation) == bool(theirs.negation):
        return opposed
    denying, affirming = (ours, theirs) if ours.negation else (theirs, ours)
    assert denying.negation
    denied = terms_of(denying.text[denying.negation.end() :])[:2]
    if opposed or IMPLIED_NEGATION.search(affirming.text) or not set(denied).intersection(terms_of(affirming.text)):
        return None
    if NEGATION.search(affirming.passage.between(affirming.start - 40, affirming.start)):
        return None  # As in "does not cover fire and theft".
    denial = denying.span_of(*denying.negation.span())
    return (denial, theirs.span) if ours.negation else (ours.span, denial)


def _opposed_words(ours: Clause, theirs: Clause) -> tuple[Span, Span] | None:
    our_sides, their_sides = ({(pole.pair, pole.side) for pole in clause.poles} for clause in (ours, theirs))
    for pole in ours.poles:
        for other in theirs.poles:
            is_opposite = pole.pair == other.pair and pole.side != other.side
            if is_opposite and (pole.pair, pole.side) not in their_sides and (other.pair, other.side) not in our_sides:
                return ours.span_of(pole.start, pole.end), theirs.span_of(other.start, other.end)
    return None


def _is_in_doubt(ours: Clause, comparison: Comparison) -> bool:
    """Whether the clause denies or opposes where nothing in the nearest passages does. That is no match."""
    texts = [passage.text for passage in comparison.nearest[:3]]
    if ours.negation and not any(NEGATION.search(text) for text in texts):
        return True
    their_sides = {(pole.pair, pole.side) for text in texts for pole in poles_in(text)}
    return any(
        (pole.pair, pole.side) not in their_sides and (pole.pair, 1 - pole.side) in their_sides for pole in ours.poles
    )
