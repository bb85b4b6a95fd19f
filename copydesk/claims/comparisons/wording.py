"""How much of a claim's wording its sources have."""

from copydesk.claims.comparisons.comparison import Comparison

_ENOUGH = 0.45
_ENOUGH_IN_CHINESE = 0.45


def coverage(comparison: Comparison) -> float:
    """From 0 to 1. A term counts in full near the claim's passages, and for less elsewhere in the sources."""
    terms, corpus = comparison.claim.terms, comparison.corpus
    if not terms:
        return 0
    near = {term for passage in comparison.context for term in terms & passage.terms}
    elsewhere = [term for term in terms - near if corpus.count(term)]
    return (len(near) + 0.5 * len(elsewhere)) / len(terms)


def has_enough_wording(comparison: Comparison) -> bool:
    return coverage(comparison) >= (_ENOUGH_IN_CHINESE if comparison.claim.is_chinese else _ENOUGH)
