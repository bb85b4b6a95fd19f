"""Compares each figure of a claim with the figure that its sources give for the same subject."""

from collections.abc import Iterator

from copydesk.claims.comparisons.candidates import SAME_SUBJECT, SURELY_SAME_SUBJECT, Candidate, Candidates
from copydesk.claims.comparisons.certainty import is_a_slip, is_beyond_doubt, is_its_counterpart, may_replace
from copydesk.claims.comparisons.comparison import Mismatch, differing, missing
from copydesk.claims.comparisons.implied import dates_an_implied_figure, is_implied
from copydesk.claims.comparisons.operands import operands_for
from copydesk.claims.comparisons.wrong_role import role_mismatch
from copydesk.claims.comparisons.wrong_subject import figure_meant
from copydesk.claims.figures.agreement import digits_of, is_equal
from copydesk.claims.figures.arithmetic import (
    can_be_worked_out,
    speaks_of_arithmetic,
)
from copydesk.claims.figures.figure import CALENDAR, COUNT, ORDINAL, PERCENT, Figure
from copydesk.claims.figures.replacement import replacement_for
from copydesk.models.claims import Difference


def figure_mismatches(candidates: Candidates) -> Iterator[Mismatch]:
    for stated, agreeing in candidates.agreeing.items():
        mismatch = _misplaced(stated, candidates) if agreeing else _unmatched(stated, candidates)
        if mismatch and not agreeing and candidates.comparison.supplied.figures_agreeing_with(stated):
            # A date from the brief or from a source's details only says when, and leaves the claim as it is.
            mismatch = None if stated.unit in CALENDAR and not mismatch.contradicts else Mismatch()
        if mismatch:
            yield mismatch


def _unmatched(stated: Figure, candidates: Candidates) -> Mismatch | None:
    """For a value that no source has."""
    claim = candidates.comparison.claim
    if is_implied(stated, candidates) or dates_an_implied_figure(stated, candidates):
        return None
    rival = next((each for each in candidates.rivals(stated) if is_its_counterpart(each, stated, candidates)), None)
    fitness = candidates.fitness(stated, rival) if rival else 0
    # Some pair of amounts gives nearly any percentage, so the source's own percentage is believed first.
    is_given = stated.unit == PERCENT and fitness >= SURELY_SAME_SUBJECT and not speaks_of_arithmetic(claim.text)
    is_small_count = stated.is_minor and stated.unit == COUNT  # Too many sums and differences give one.
    if not is_given and not is_small_count and _is_derived(stated, candidates):
        return None
    if stated.is_minor:
        return _unmatched_small_count(stated, rival if fitness >= SURELY_SAME_SUBJECT else None, candidates)
    if misscaled := _with_another_scale(stated, candidates):
        return _differing(stated, misscaled, candidates, is_sure=True)
    if rival and _is_their_sum(stated, rival):
        return None
    if rival and (fitness >= SAME_SUBJECT or is_a_slip(stated, rival, candidates)):
        return _differing(stated, rival, candidates)
    return missing("number", claim, (stated.start, stated.end))


def _unmatched_small_count(stated: Figure, rival: Candidate | None, candidates: Candidates) -> Mismatch | None:
    """The writer may have counted for themselves, so it takes a rival to make a finding."""
    if stated.written_value == 1 and stated.unit not in CALENDAR:  # "One" is seldom a count.
        return None
    if rival:
        return _differing(stated, rival, candidates)
    claim = candidates.comparison.claim
    is_an_item_number = claim.between(stated.end, stated.end + 1) in (")", "）", "、")
    return None if stated.unit == ORDINAL or claim.kind == "heading" or is_an_item_number else Mismatch()


def _misplaced(stated: Figure, candidates: Candidates) -> Mismatch | None:
    """For a value that a source has, though perhaps about something else."""
    rival = figure_meant(stated, candidates)
    if not rival:
        return role_mismatch(stated, candidates) or _only_elsewhere(stated, candidates)
    if not candidates.stated_by(rival) and is_implied(stated, candidates):
        return None
    # A figure that was worked out from the claim's others may happen to equal one that is about something else.
    others = [figure for figure, agreeing in candidates.agreeing.items() if agreeing and figure is not stated]
    if not candidates.stated_by(rival) and can_be_worked_out(stated, candidates.comparison.claim.text, [others]):
        return None
    return _differing(stated, rival, candidates)


def _only_elsewhere(stated: Figure, candidates: Candidates) -> Mismatch | None:
    """The claim follows passages that lack the figure, and those that have it share nothing else with the claim."""
    comparison, agreeing = candidates.comparison, candidates.agreeing[stated]
    if stated.unit in CALENDAR or comparison.share_in(*comparison.nearest[:2]) < SURELY_SAME_SUBJECT:
        return None
    for each in agreeing:
        if each.passage.is_chinese != comparison.claim.is_chinese or candidates.is_related(each.passage):
            return None
    if candidates.likeness(stated, agreeing[0]) > 0 or _is_derived(stated, candidates):
        return None
    figure, passage = agreeing[0].figure, agreeing[0].passage
    elsewhere = Difference(kind="number", start=stated.start, end=stated.end, text=stated.text, source=passage.source)
    return Mismatch(elsewhere, passage, (figure.start, figure.end))


def _is_derived(stated: Figure, candidates: Candidates) -> bool:
    if stated.unit in CALENDAR:
        return False
    return can_be_worked_out(stated, candidates.comparison.claim.text, operands_for(stated, candidates))


def _is_their_sum(stated: Figure, rival: Candidate) -> bool:
    """A sentence that lists the parts needs no word such as "total" in a claim that gives exactly their whole."""
    parts = [figure for figure in rival.passage.figures if figure.unit == stated.unit]
    if (
        rival.passage.cells
        or stated.unit in (*CALENDAR, PERCENT)
        or any(each.direction or each.is_origin for each in parts)
    ):
        return False
    return len(parts) > 1 and is_equal(stated.value, sum(figure.value for figure in parts))


def _with_another_scale(stated: Figure, candidates: Candidates) -> Candidate | None:
    """Finds 1280万 for "1,280 million". Between languages, the digits are all that there is to go by."""
    if not candidates.comparison.is_translated or len(digits_of(stated)) < 2 or stated.unit in (*CALENDAR, PERCENT):
        return None
    for value in (stated.value * 10.0**power for power in (-1, 1, -2, 2, -3, 3, -4, 4)):
        for figure, passage in candidates.comparison.corpus.figures_near(value):
            if is_equal(figure.value, value) and figure.unit == stated.unit and (figure.scale or stated.scale):
                return Candidate(figure, passage)
    return None


def _differing(stated: Figure, rival: Candidate, candidates: Candidates, is_sure: bool = False) -> Mismatch:
    claim, known = candidates.comparison.claim, rival.figure
    span, mark = (stated.start, stated.end), (known.start, known.end)
    contradicts = is_sure or is_beyond_doubt(stated, rival, candidates)
    is_replaceable = is_sure or may_replace(stated, rival, candidates)
    replacement = replacement_for(stated, known, claim.is_chinese) if is_replaceable else None
    return differing("number", claim, span, rival.passage, mark, replacement=replacement, contradicts=contradicts)
