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
_WORDS_OF_A_TOPIC = 2
_WORTH_OF_A_LONE_CHARACTER = 0.5  # Chinese words of like meaning often share a character, as 务工 and 打工 do.
_LONGEST_CONTRACTION = 3
_SOME_OF_A_CAUSE = 1 / 3

# A writer reports on a source in these words, so the source itself need not have them.
_REPORTING = frozenset(
    terms_of(
        "announce article conversation describe discuss document email explain express highlight indicate inform "
        "mention note regard report speaker state suggest talk call known certain different specific various"
    )
)
# These are cut from the text, since each would also form a pair with the characters on either side of it.
_CONNECTING_IN_CHINESE = re.compile(
    "表示|指出|介绍|认为|显示|根据|例如|比如|首先|其次|最后|另外|然而|方面|具体来说|总的来说|一般来说|实际上|事实上"
    "|据悉|不过|但是|而且|并且|所以|因为|由于|如果|虽然|至于|对于|关于|至今|如今"
)
_CAUSE = re.compile(
    r"(?:\b(?:[Bb]ecause|[Dd]ue to|[Tt]hanks to|[Oo]wing to|(?:driven|caused|helped) by|as a result of)\b"
    r"|由于|因为|得益于|(?<![原起成病基主诱])因(?![此而素])(?=[^，。；]+而))"
    r"(?P<cause>[^,.;，。；而]+)"
)


def coverage(comparison: Comparison, matched_figures: int) -> float:
    """The share of the claim's words and figures that are in its passages or beside them, from 0 to 1."""
    claim = comparison.claim
    terms = _stated_terms(" | ".join([claim.text, *(cell.header for cell in claim.cells)]))
    found = {term for passage in comparison.context for term in terms & passage.terms}
    found.update(term for passage in comparison.nearest[:2] for term in terms_of(passage.heading) if term in terms)
    best = comparison.nearest[0].text if comparison.nearest else ""
    found.update(pair for pair in terms - found if _is_contracted_from(best, pair))
    words, matched = _words_in(terms), _words_in(found)
    scattered = [word for word in words - matched if not word.isascii() and word in best]
    figures = _WORDS_TO_A_FIGURE * matched_figures
    if len(matched) + figures <= _WORDS_OF_A_TOPIC <= len(words - matched):
        return 0  # The source names the same thing, and has nothing of what the claim says about it.
    return (len(matched) + _WORTH_OF_A_LONE_CHARACTER * len(scattered) + figures) / ((len(words) + figures) or 1)


def gives_an_unknown_cause(comparison: Comparison) -> bool:
    """A writer may add a reason of their own to a sentence that is otherwise the source's."""
    for found in _CAUSE.finditer(comparison.claim.text):
        terms = _stated_terms(found["cause"])
        known = {term for term in terms if comparison.corpus.count(term)}
        if len(terms) > 1 and len(_words_in(known)) < _SOME_OF_A_CAUSE * len(_words_in(terms)):
            return True
    return False


def _stated_terms(text: str) -> frozenset[str]:
    return frozenset(terms_of(_CONNECTING_IN_CHINESE.sub("|", text))) - _REPORTING


def _is_contracted_from(text: str, pair: str) -> bool:
    """Chinese shortens freely, as 手工采摘 to 手采, so a pair is found if its characters stand close and in order."""
    if pair.isascii():
        return False
    return any(pair[1] in rest[:_LONGEST_CONTRACTION] for rest in text.split(pair[0])[1:])


def _words_in(terms: Set[str]) -> set[str]:
    """Chinese is counted in characters, so that words in another order do not look like other words."""
    return {word for term in terms for word in ([term] if term.isascii() else term)}


def is_enough(covered: float, claim: Passage) -> bool:
    figures = [figure for figure in claim.figures if not figure.is_minor]
    if claim.is_chinese:
        has_an_amount = any(figure.unit not in CALENDAR for figure in figures)
        return covered >= (_ENOUGH_WITH_AN_AMOUNT if has_an_amount else _ENOUGH_IN_CHINESE)
    is_specific = figures or any(not name.opens_sentence for name in claim.names)
    return covered >= (_ENOUGH if is_specific else _ENOUGH_FOR_A_SUMMARY)
