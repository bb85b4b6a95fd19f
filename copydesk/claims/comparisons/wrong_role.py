"""Finds a source's figure that the claim gives another meaning: "a day" for "a week", or "fell by" for "fell to"."""

import re

from copydesk.claims.comparisons.candidates import SAME_SUBJECT, SURELY_SAME_SUBJECT, Candidate, Candidates
from copydesk.claims.comparisons.comparison import Mismatch, differing
from copydesk.claims.figures.figure import Figure
from copydesk.claims.passages import Passage

_CHANGED_TO = re.compile(
    r"(?:\b(?:rose|risen|grew|grown|increased|climbed|fell|fallen|dropped|declined|cut)(?: by \S+)? to"
    r"|(?:增长|增加|提高|减少|降低|[增升涨降跌减])[至到]了?)\s*$"
)
# A rate is itself a change, so "growth rose to 5%" and "it grew by 5%" say the same.
_A_RATE = re.compile(r"growth|inflation|pace|增速|[增涨降跌]幅|增长率", re.IGNORECASE)
_BELOW_ZERO = re.compile(r"(?<![\dCF℃])[-−–]\d|minus|below (?:zero|freez)|零下")
_REACH, _SIGN_REACH = 32, 12


def role_mismatch(stated: Figure, candidates: Candidates) -> Mismatch | None:
    claim, agreeing = candidates.comparison.claim, candidates.agreeing[stated]
    best, likeness = agreeing[0], candidates.likeness(stated, agreeing[0])
    if likeness < SAME_SUBJECT or not all(_has_another_role(stated, claim, each) for each in agreeing):
        return None
    # The figures are the same, so it takes the whole clause to show the difference.
    clauses = (clause.span for clause in best.passage.clauses if clause.has(best.figure.start))
    mark, span = next(clauses, (best.figure.start, best.figure.end)), (stated.start, stated.end)
    is_sure = likeness >= SURELY_SAME_SUBJECT
    return differing("number", claim, span, best.passage, mark, replacement=None, contradicts=is_sure)


def _has_another_role(stated: Figure, claim: Passage, agreeing: Candidate) -> bool:
    known, passage = agreeing.figure, agreeing.passage
    if stated.is_at_another_rate(known):
        return True
    if (
        stated.unit == known.unit
        and stated.unit in ("°C", "°F")
        and _is_below_zero(stated, claim) != _is_below_zero(known, passage)
    ):
        return True
    if stated.direction:
        is_confused = _is_where_a_change_ended(known, passage)
    else:
        is_confused = bool(known.direction) and _is_where_a_change_ended(stated, claim)
    return is_confused and not _A_RATE.search(claim.text + passage.text)


def _is_below_zero(figure: Figure, passage: Passage) -> bool:
    """Figures are read without their signs, since "down 5%" and "-5%" say the same."""
    return bool(_BELOW_ZERO.search(passage.between(figure.start - _SIGN_REACH, figure.end + _SIGN_REACH)))


def _is_where_a_change_ended(figure: Figure, passage: Passage) -> bool:
    return not figure.direction and bool(_CHANGED_TO.search(passage.between(figure.start - _REACH, figure.start)))
