"""How much of a claim its sources have."""

from copydesk.claims.comparisons.candidates import Candidates
from copydesk.claims.passages import Passage

_ENOUGH = 0.45
_ENOUGH_IN_CHINESE = 0.45
_ELSEWHERE = 0.5
_FIGURE = 1


def coverage(candidates: Candidates) -> float:
    """From 0 to 1. A term counts in full near the claim's passages, and for less elsewhere in the sources."""
    comparison = candidates.comparison
    terms = comparison.claim.terms
    near = {term for passage in comparison.context for term in terms & passage.terms}
    elsewhere = [term for term in terms - near if comparison.corpus.count(term)]
    figures = _FIGURE * len(candidates.supporting_passages)
    return (len(near) + _ELSEWHERE * len(elsewhere) + figures) / ((len(terms) + figures) or 1)


def is_enough(covered: float, claim: Passage) -> bool:
    return covered >= (_ENOUGH_IN_CHINESE if claim.is_chinese else _ENOUGH)
