"""Finds 安吉县 for 长兴县, and 复旦大学 for 浙江大学.

Nothing marks where such a name begins, so the claim is laid over its passage, and read back from the name's last word.
"""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Postfix

from copydesk.claims.comparisons.comparison import CLOSE_WORDING, Comparison, Mismatch, differing
from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import any_of

_KINDS = """
    省 市 县 镇 村 乡 大学 学院 中学 小学 学校 医院 银行 集团 公司 厂 研究院 研究所 合作社 协会 基金会 农场 酒店
    博物馆 图书馆 公园 水库 大桥 机场
"""
_TRADES = "餐饮 科技 商贸 贸易 建设 建筑 物流 食品 茶业 农业 电子 传媒 文化 能源 制药 机械 投资 旅游 设计 种植 养殖"
# These end in the same characters, and are ordinary words.
_NOT_A_KIND = "上市 城市 超市 股市 楼市 都市 农村 乡村 城镇 乡镇 城乡 家乡 返乡 下乡 节省 出厂"
_KIND = re.compile(rf"(?<=[一-鿿]{{2}}){any_of(_KINDS.split())}(?![场民值面份长商家])")
_BEFORE_A_NAME = frozenset("，的在于与和及由从向对到是同跟给为被把据了往至")
_NOT_IN_A_NAME = re.compile("[的了该本这那全各我贵此个家所座些每某其在和与及等，]")
# In 一所重点大学 and 最大的茶叶公司, the words say what sort of thing it is, and not which one.
_BEFORE_A_DESCRIPTION = re.compile(r"(?:[一两几多\d][家所个座]|最[一-鿿]{1,2}的)$")
_LONGEST_NAME = 16
_MOST_NAMES = 8
_LONGEST_TRADE = 6  # What may stand between a name and its kind, as 商贸 does in 云岭商贸公司.


def place_mismatches(comparison: Comparison) -> Iterator[Mismatch]:
    claim = comparison.claim
    if not claim.is_chinese or not comparison.nearest:
        return
    is_close = comparison.share_in(comparison.nearest[0]) >= CLOSE_WORDING
    for ending in list(_KIND.finditer(claim.text))[:_MOST_NAMES]:
        # A claim that joins several passages is close to none, so there the names must also share their trade.
        alike = (
            (other, passage)
            for passage in comparison.nearest[:3]
            for other in _KIND.finditer(passage.text)
            if other[0] == ending[0]
            and ((is_close and passage is comparison.nearest[0]) or _share_a_trade(ending, other))
        )
        if mismatch := next(filter(None, (_mismatch(ending, *each, comparison) for each in alike)), None):
            yield mismatch


def _share_a_trade(ending: re.Match[str], other: re.Match[str]) -> bool:
    trade = ending.string[ending.start() - 2 : ending.start()]
    return trade in _TRADES.split() and other.string.endswith(trade, 0, other.start())


def _mismatch(ending: re.Match[str], other: re.Match[str], passage: Passage, comparison: Comparison) -> Mismatch | None:
    claim = comparison.claim
    if not (names := _differing_names(_run_up_to(ending), _run_up_to(other), len(ending[0]))):
        return None
    ours, theirs = names
    is_a_word = any(name.endswith(tuple(_NOT_A_KIND.split())) for name in names)
    if is_a_word or _NOT_IN_A_NAME.search(ours + theirs) or theirs[:2] in claim.text:
        return None
    is_listed = any(name.text in ours for name in claim.names)  # A province or a large city is compared as a name.
    if is_listed or comparison.corpus.has_wording(ours[:2]) or comparison.supplied.has_wording(ours[:2]):
        return None
    end, other_end = claim.start + ending.end(), passage.start + other.end()
    span, mark = (end - len(ours), end), (other_end - len(theirs), other_end)
    if _BEFORE_A_DESCRIPTION.search(claim.between(span[0] - _LONGEST_NAME, span[0])):
        return None
    return differing("name", claim, span, passage, mark, replacement=theirs, contradicts=True)


def _run_up_to(ending: re.Match[str]) -> str:
    """The Chinese characters up to the end of the match, with a comma in place of whatever stands before them."""
    return "，" + re.split("[^一-鿿]", ending.string[max(ending.end() - _LONGEST_NAME, 0) : ending.end()])[-1]


def _differing_names(ours: str, theirs: str, kind_length: int) -> tuple[str, str] | None:
    """The two names, if they end alike after up to three characters that differ, and begin at the same word."""
    common = Postfix.similarity(ours, theirs)
    if common > kind_length + _LONGEST_TRADE:
        return None
    if common > kind_length and {ours[-common - 2 : -common - 1], theirs[-common - 2 : -common - 1]} <= _BEFORE_A_NAME:
        return ours[-common - 1 :], theirs[-common - 1 :]  # Only the first character differs.
    for length, other_length in ((2, 2), (3, 3), (2, 3), (3, 2)):
        before, other_before = ours[: -common - length], theirs[: -common - other_length]
        last_characters = {before[-1:], other_before[-1:]}
        begin_alike = length == other_length == 2 and ours[len(before)] == theirs[len(other_before)]
        if before and other_before and (begin_alike or len(last_characters) == 1 or last_characters <= _BEFORE_A_NAME):
            return ours[len(before) :], theirs[len(other_before) :]
    return None
