"""Finds 安吉县 for 长兴县, and 复旦大学 for 浙江大学.

Nothing marks where such a name begins, so the claim is laid over its passage, and read back from the name's last word.
"""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Postfix

from copydesk.claims.comparisons.comparison import CLOSE_WORDING, Comparison, Mismatch, differing
from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import any_of

_KINDS = "省 市 县 镇 村 大学 学院 医院 银行 集团 公司 研究院 研究所 合作社 协会"
_KIND = re.compile(rf"(?<=[一-鿿]{{2}}){any_of(_KINDS.split())}(?![场民值面份长])")
_BEFORE_A_NAME = frozenset("，的在于与和及由从向对到是")
_NOT_IN_A_NAME = re.compile("[的了该本这那全各我贵此个家所座些每某其在和与及等，]")
_LONGEST_NAME = 16
_MOST_NAMES = 8


def place_mismatches(comparison: Comparison) -> Iterator[Mismatch]:
    claim = comparison.claim
    if not claim.is_chinese or not comparison.nearest or comparison.share_in(comparison.nearest[0]) < CLOSE_WORDING:
        return
    passage = comparison.nearest[0]
    for ending in list(_KIND.finditer(claim.text))[:_MOST_NAMES]:
        alike = (other for other in _KIND.finditer(passage.text) if other[0] == ending[0])
        if mismatch := next(filter(None, (_mismatch(ending, other, passage, comparison) for other in alike)), None):
            yield mismatch


def _mismatch(ending: re.Match[str], other: re.Match[str], passage: Passage, comparison: Comparison) -> Mismatch | None:
    claim = comparison.claim
    if not (names := _differing_names(_run_up_to(ending), _run_up_to(other), len(ending[0]))):
        return None
    ours, theirs = names
    if _NOT_IN_A_NAME.search(ours + theirs) or theirs[:2] in claim.text:
        return None
    is_listed = any(name.text in ours for name in claim.names)  # A province or a large city is compared as a name.
    if is_listed or comparison.corpus.has_wording(ours[:2]) or comparison.supplied.has_wording(ours[:2]):
        return None
    end, other_end = claim.start + ending.end(), passage.start + other.end()
    span, mark = (end - len(ours), end), (other_end - len(theirs), other_end)
    return differing("name", claim, span, passage, mark, replacement=theirs, contradicts=True)


def _run_up_to(ending: re.Match[str]) -> str:
    """The Chinese characters up to the end of the match, with a comma in place of whatever stands before them."""
    return "，" + re.split("[^一-鿿]", ending.string[max(ending.end() - _LONGEST_NAME, 0) : ending.end()])[-1]


def _differing_names(ours: str, theirs: str, kind_length: int) -> tuple[str, str] | None:
    """The two names, if they end alike after two or three characters that differ, and begin at the same word."""
    common = Postfix.similarity(ours, theirs)
    if common > kind_length + 6:
        return None
    for length, other_length in ((2, 2), (3, 3), (2, 3), (3, 2)):
        before, other_before = ours[: -common - length], theirs[: -common - other_length]
        last_characters = {before[-1:], other_before[-1:]}
        if before and other_before and (len(last_characters) == 1 or last_characters <= _BEFORE_A_NAME):
            return ours[len(before) :], theirs[len(other_before) :]
    return None
