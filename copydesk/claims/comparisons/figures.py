"""Compares each figure of a claim with the figure that its sources give for the same subject."""

from collections.abc import Iterator

from copydesk.claims.comparisons.candidates import SAME_SUBJECT, SURELY_SAME_SUBJECT, Candidate, Candidates
from copydesk.claims.comparisons.comparison import Mismatch, differing, missing
from copydesk.claims.comparisons.operands import operands_for
from copydesk.claims.comparisons.wrong_subject import figure_meant
from copydesk.claims.figures.agreement import digits_of, is_equal
from copydesk.claims.figures.arithmetic import can_be_worked_out, speaks_of_arithmetic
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
    rival = next((each for each in candidates.rivals(stated) if not _is_spoken_for(each, stated, candidates)), None)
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
    if rival and fitness >= SAME_SUBJECT:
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
        return _only_elsewhere(stated, candidates)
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


def _is_spoken_for(rival: Candidate, stated: Figure, candidates: Candidates) -> bool:
    """Whether another figure of the claim states this one, and has as good a right to it."""
    likeness = candidates.likeness(stated, rival)
    return any(candidates.likeness(other, rival) >= likeness - 0.2 for other in candidates.stated_by(rival))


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
    replacement = replacement_for(stated, known, claim.is_chinese)
    contradicts = is_sure or _is_beyond_doubt(stated, rival, candidates)
    return differing("number", claim, span, rival.passage, mark, replacement=replacement, contradicts=contradicts)


def _is_beyond_doubt(stated: Figure, rival: Candidate, candidates: Candidates) -> bool:
    comparison = candidates.comparison
    if comparison.is_translated or candidates.fitness(stated, rival) < SURELY_SAME_SUBJECT:
        return False
    # A total or an average that code could not work out may still be right.
    is_worked_out = speaks_of_arithmetic(comparison.claim.text) and not speaks_of_arithmetic(rival.passage.text)
    return stated.unit in CALENDAR or not is_worked_out
