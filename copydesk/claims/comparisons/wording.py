"""How much of a claim its sources have."""

from collections.abc import Set

from copydesk.claims.comparisons.comparison import Comparison
from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import terms_of

# Chinese needs more, since common pairs of characters are shared by sentences on any subject.
_ENOUGH, _ENOUGH_IN_CHINESE = 0.45, 0.66
_WORDS_TO_A_FIGURE = 2

# A writer reports on a source in these words, so the source itself need not have them.
_REPORTING = frozenset(
    terms_of(
        "announce article conversation describe discuss document email explain express highlight indicate inform "
        "mention note regard report speaker state suggest talk call known certain different specific various "
        "表示，指出，介绍，认为，显示，根据，例如，比如，首先，其次，最后，另外，然而，方面"
    )
)


def coverage(comparison: Comparison, matched_figures: int) -> float:
    """The share of the claim's words and figures that are in its passages or beside them, from 0 to 1."""
    terms = comparison.claim.terms - _REPORTING
    found = {term for passage in comparison.context for term in terms & passage.terms}
    found.update(term for passage in comparison.nearest[:2] for term in terms_of(passage.heading) if term in terms)
    figures = _WORDS_TO_A_FIGURE * matched_figures
    return (_words_in(found) + figures) / ((_words_in(terms) + figures) or 1)


def _words_in(terms: Set[str]) -> int:
    """Chinese is counted in characters, so that words in another order do not look like other words."""
    return len({word for term in terms for word in ([term] if term.isascii() else term)})


def is_enough(covered: float, claim: Passage) -> bool:
    return covered >= (_ENOUGH_IN_CHINESE if claim.is_chinese else _ENOUGH)
