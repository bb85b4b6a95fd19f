"""How much of a claim its sources have."""

import re
from collections.abc import Set

from copydesk.claims.comparisons.comparison import Comparison
from copydesk.claims.figures.figure import CALENDAR
from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import terms_of

# A claim without a name or a figure is often a summary, which is in the writer's own words.
_ENOUGH, _ENOUGH_FOR_A_SUMMARY = 0.5, 0.4
# Sentences on any subject share common pairs of characters, so Chinese needs more unless an amount ties it down.
_ENOUGH_IN_CHINESE, _ENOUGH_WITH_AN_AMOUNT = 0.69, 0.6
_WORDS_TO_A_FIGURE = 2

# A writer reports on a source in these words, so the source itself need not have them.
_REPORTING = frozenset(
    terms_of(
        "announce article conversation describe discuss document email explain express highlight indicate inform "
        "mention note regard report speaker state suggest talk call known certain different specific various "
        "表示，指出，介绍，认为，显示，根据，例如，比如，首先，其次，最后，另外，然而，方面"
    )
)
_CAUSE = re.compile(
    r"(?:\b(?:[Bb]ecause|[Dd]ue to|[Tt]hanks to|[Oo]wing to|(?:driven|caused|helped) by|as a result of)\b"
    r"|由于|因为|得益于)"
    r"(?P<cause>[^,.;，。；]+)"
)


def coverage(comparison: Comparison, matched_figures: int) -> float:
    """The share of the claim's words and figures that are in its passages or beside them, from 0 to 1."""
    terms = comparison.claim.terms - _REPORTING
    found = {term for passage in comparison.context for term in terms & passage.terms}
    found.update(term for passage in comparison.nearest[:2] for term in terms_of(passage.heading) if term in terms)
    figures = _WORDS_TO_A_FIGURE * matched_figures
    return (_words_in(found) + figures) / ((_words_in(terms) + figures) or 1)


def gives_an_unknown_cause(comparison: Comparison) -> bool:
    """A writer may add a reason of their own to a sentence that is otherwise the source's."""
    for found in _CAUSE.finditer(comparison.claim.text):
        terms = set(terms_of(found["cause"])) - _REPORTING
        known = {term for term in terms if comparison.corpus.count(term)}
        if len(terms) > 1 and 3 * _words_in(known) < _words_in(terms):
            return True
    return False


def _words_in(terms: Set[str]) -> int:
    """Chinese is counted in characters, so that words in another order do not look like other words."""
    return len({word for term in terms for word in ([term] if term.isascii() else term)})


def is_enough(covered: float, claim: Passage) -> bool:
    figures = [figure for figure in claim.figures if not figure.is_minor]
    if claim.is_chinese:
        has_an_amount = any(figure.unit not in CALENDAR for figure in figures)
        return covered >= (_ENOUGH_WITH_AN_AMOUNT if has_an_amount else _ENOUGH_IN_CHINESE)
    is_specific = figures or any(not name.opens_sentence for name in claim.names)
    return covered >= (_ENOUGH if is_specific else _ENOUGH_FOR_A_SUMMARY)
