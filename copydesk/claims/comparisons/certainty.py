"""How sure code is that a source's figure is the one that a claim should have had."""

import re

from copydesk.claims.comparisons.candidates import SAME_SUBJECT, SURELY_SAME_SUBJECT, Candidate, Candidates
from copydesk.claims.comparisons.subjects import clause_of, is_a_baseline, subject_of, times_in
from copydesk.claims.figures.agreement import agrees, digits_of, is_equal
from copydesk.claims.figures.arithmetic import (
    may_be_worked_out,
    speaks_of_a_comparison,
    speaks_of_a_total,
    speaks_of_arithmetic,
)
from copydesk.claims.figures.figure import CALENDAR, ORDINAL, PERCENT, POINTS, TIMES, YEAR, Figure
from copydesk.claims.passages import Passage

_AS_GOOD_A_RIGHT = 0.2  # Likenesses that differ by less do not say which figure a source's belongs to.
_RELATED_IN_ANOTHER_UNIT = 0.1  # 96 kilograms beside 96 tonnes is seldom chance.
_BEFORE_A_LIMIT = re.compile(r"\b(?:before|after) $", re.IGNORECASE)
_AFTER_A_LIMIT = re.compile("年?[之以][前后]")
_NUMERAL = re.compile(r"\d[\d,.]*")
_REACH = 8


def is_its_counterpart(rival: Candidate, stated: Figure, candidates: Candidates) -> bool:
    """Whether the source's figure answers the same question, and does not merely stand near the answer."""
    known = rival.figure
    if _is_spoken_for(rival, stated, candidates) or _is_a_part_of(stated, rival, candidates):
        return False
    if stated.is_origin and not stated.begins_range:
        return not known.direction and (known.is_origin or not candidates.stated_by(rival))
    return not (stated.is_outcome and known.direction)


def is_a_slip(stated: Figure, rival: Candidate, candidates: Candidates) -> bool:
    """Whether it has the source's very digits, in another scale or unit, as 1280亿元 has for 1280万元."""
    known = rival.figure
    if stated.unit in (*CALENDAR, ORDINAL) or len(digits_of(stated)) < 2 or digits_of(stated) != digits_of(known):
        return False
    is_rescaled = stated.unit == known.unit and bool(stated.scale or known.scale or stated.factor != known.factor)
    if not is_rescaled or stated.is_at_another_rate(known):
        return False
    # Two digits are often the same by chance, so they must be written alike, and need more than a word in common.
    if len(digits_of(stated)) == 2:
        is_written_alike = _NUMERAL.findall(stated.text) == _NUMERAL.findall(known.text)
        needed = SAME_SUBJECT if stated.factor == known.factor else _RELATED_IN_ANOTHER_UNIT
        return is_written_alike and candidates.likeness(stated, rival) >= needed
    return candidates.likeness(stated, rival) > 0


def is_beyond_doubt(stated: Figure, rival: Candidate, candidates: Candidates) -> bool:
    comparison = candidates.comparison
    if is_a_slip(stated, rival, candidates):
        return True
    if comparison.is_translated or candidates.fitness(stated, rival) < SURELY_SAME_SUBJECT:
        return False
    if _measures_something_else(stated, rival, candidates):
        return False
    # A total, an average or a gap that code could not work out may still be right.
    claim, passage = comparison.claim.text, rival.passage.text
    is_worked_out = any(says(claim) and not says(passage) for says in (speaks_of_arithmetic, speaks_of_a_comparison))
    return stated.unit in CALENDAR or not is_worked_out


def may_replace(stated: Figure, rival: Candidate, candidates: Candidates) -> bool:
    """A replacement is taken with one click, and a wrong one may make a true sentence false, so none is a guess."""
    if (stated.direction < 0) != (rival.figure.direction < 0):
        return False  # The size of a fall must not be put where the sentence speaks of a rise, nor the reverse.
    if is_a_slip(stated, rival, candidates):
        return True
    if _has_its_digits_jumbled(stated, rival.figure):
        return not _measures_something_else(stated, rival, candidates)
    if not is_beyond_doubt(stated, rival, candidates):
        return _is_pinned_down(stated, rival, candidates)
    fitness = candidates.fitness(stated, rival)
    others = (each for each in candidates.rivals(stated) if not agrees(rival.figure, each.figure))
    return not any(
        is_equal(candidates.fitness(stated, each), fitness) and is_its_counterpart(each, stated, candidates)
        for each in others
    )


def _has_its_digits_jumbled(stated: Figure, known: Figure) -> bool:
    """As 68.4 has for 86.4. With only two digits, that is too often chance."""
    ours, theirs = digits_of(stated), digits_of(known)
    return (
        stated.unit == known.unit and stated.unit not in CALENDAR and len(ours) > 2 and sorted(ours) == sorted(theirs)
    )


def _is_pinned_down(stated: Figure, rival: Candidate, candidates: Candidates) -> bool:
    """Whether the passage has the claim's other figures, and leaves only this one that could be meant."""
    if stated.unit in CALENDAR:  # A passage often has one date, and the claim may be about another.
        return False
    unstated = [each for each in candidates.rivals(stated) if not candidates.stated_by(each)]
    is_alone = [each for each in unstated if each.passage is rival.passage] == [rival]
    is_anchored = rival.passage in candidates.supporting_passages and stated.unit == rival.figure.unit
    is_worked_out = speaks_of_arithmetic(candidates.comparison.claim.text)
    return is_alone and is_anchored and not is_worked_out and not _measures_something_else(stated, rival, candidates)


def _is_spoken_for(rival: Candidate, stated: Figure, candidates: Candidates) -> bool:
    """Whether another figure of the claim states this one, and has as good a right to it."""
    likeness = candidates.likeness(stated, rival)
    return any(
        candidates.likeness(other, rival) >= likeness - _AS_GOOD_A_RIGHT for other in candidates.stated_by(rival)
    )


def _is_a_part_of(stated: Figure, rival: Candidate, candidates: Candidates) -> bool:
    """Whether the claim gives a total, and the source's figure is only one of the smaller amounts that make it up."""
    known, passage = rival.figure, rival.passage
    if stated.unit in CALENDAR or stated.value <= known.value or digits_of(stated) == digits_of(known):
        return False
    if not speaks_of_a_total(candidates.comparison.claim.text) or speaks_of_a_total(passage.text):
        return False
    others = (each.figure for each in candidates.rivals(stated) if each != rival and not candidates.stated_by(each))
    return any(other.unit == known.unit and not other.direction and other.value < stated.value for other in others)


def _measures_something_else(stated: Figure, rival: Candidate, candidates: Candidates) -> bool:
    """Both figures may be true if they are for other times or periods, or if only one is the size of a change."""
    known = rival.figure
    if stated.is_at_another_rate(known) or _may_be_worked_out(stated, rival, candidates):
        return True
    if stated.unit not in (PERCENT, POINTS, TIMES) and bool(stated.direction) != bool(known.direction):
        return True
    claim = candidates.comparison.claim
    if stated.unit in CALENDAR:
        is_only_compared_with = is_a_baseline(known, rival.passage) and not is_a_baseline(stated, claim)
        return (stated.unit == YEAR and is_only_compared_with) or _is_a_limit(stated, claim)
    if stated.unit != PERCENT and stated.value < known.value and _speaks_of_a_share_of(rival, claim):
        return True
    ours, theirs = times_in(subject_of(stated, claim)), times_in(rival.subject)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _may_be_worked_out(stated: Figure, rival: Candidate, candidates: Candidates) -> bool:
    """A figure that a source has, though about something else, was more likely copied than worked out."""
    return not candidates.agreeing[stated] and may_be_worked_out(stated, rival.figure, rival.passage.figures)


def _is_a_limit(date: Figure, claim: Passage) -> bool:
    """What happened in 2011 also happened "before 2020"."""
    before, after = claim.between(date.start - _REACH, date.start), claim.between(date.end, date.end + _REACH)
    return bool(_BEFORE_A_LIMIT.search(before) or _AFTER_A_LIMIT.match(after))


def _speaks_of_a_share_of(whole: Candidate, claim: Passage) -> bool:
    """In "Of 800 pupils, 35% walk", the 800 is not how many walk."""
    passage = whole.passage
    shares = (figure for figure in passage.figures if figure.unit == PERCENT and not figure.direction)
    of_the_whole = clause_of(whole.figure, passage)
    is_given = any(figure.unit == PERCENT for figure in claim.figures)
    return not is_given and any((clause_of(share, passage) - of_the_whole) & claim.terms for share in shares)
