"""Figures that a passage implies and does not state, as "180, up 20" implies "from 160"."""

import math
import re

from copydesk.claims.comparisons.candidates import Candidates
from copydesk.claims.comparisons.subjects import is_a_baseline
from copydesk.claims.figures.arithmetic import (
    follows_from,
    speaks_of_an_earlier_time,
)
from copydesk.claims.figures.figure import CALENDAR, ORDINAL, YEAR, Figure
from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import terms_of

_YARDSTICK = re.compile(r"(?:\bthan |(?<![同环占])比)([^,.;，。；\d]{1,30})")


def is_implied(stated: Figure, candidates: Candidates) -> bool:
    comparison = candidates.comparison
    if stated.unit in (*CALENDAR, ORDINAL) or not comparison.nearest:
        return False
    claim, best = comparison.claim, comparison.nearest[:2]
    groups = [passage.figures for passage in best]
    if best[-1] is not best[0] and best[-1] in comparison.corpus.around(best[0]):
        groups.append([*best[0].figures, *best[-1].figures])
    is_about_the_other_end = stated.is_origin or _is_earlier(claim, best[0]) or _names_the_yardstick(claim, best[0])
    return any(follows_from(stated, group, is_about_the_other_end) for group in groups)


def dates_an_implied_figure(stated: Figure, candidates: Candidates) -> bool:
    """From "up 10% to 55 in 2024" a writer has both the 50 and its year, 2023."""
    if stated.unit != YEAR or not any(each.figure.value == stated.value + 1 for each in candidates.rivals(stated)):
        return False
    return any(not found and is_implied(figure, candidates) for figure, found in candidates.agreeing.items())


def _names_the_yardstick(claim: Passage, passage: Passage) -> bool:
    """Whether the claim opens with what the passage compares with, as in "15 metres taller than the cathedral"."""
    opening = terms_of(claim.text)[:1]
    return bool(opening) and any(opening[0] in terms_of(found[1]) for found in _YARDSTICK.finditer(passage.text))


def _is_earlier(claim: Passage, passage: Passage) -> bool:
    if speaks_of_an_earlier_time(claim.text) or ("去年" in claim.text and "今年" in passage.text):
        return True
    ours = [figure.value for figure in claim.figures if figure.unit == YEAR]
    theirs = [each.value for each in passage.figures if each.unit == YEAR and not is_a_baseline(each, passage)]
    return bool(ours) and min(ours) < min(theirs, default=math.inf)
