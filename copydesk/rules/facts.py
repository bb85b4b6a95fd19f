"""Telling a change of fact from a change of wording. Where it may be either, it is taken for a fact."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from copydesk.claims.figures.reading import figures_in
from copydesk.claims.text.names import Name, names_in
from copydesk.claims.text.opposites import NEGATION, NEGATIVE_PREFIX, poles_in
from copydesk.claims.text.terms import MONTH_NAMES, WEEKDAY_NAMES
from copydesk.editorial.length.numerals import ENGLISH_NUMERALS
from copydesk.rules.words import Word, letters_of

_AROUND = 3  # Words on each side that may belong to the same figure.
_AMOUNTS = "half quarter third double twice triple dozen hundreds thousands millions million billion trillion"
_TIMES = "today yesterday tomorrow spring summer autumn winter morning evening daily weekly monthly annual"
_PLACES = "north south east west northern southern eastern western left right first second last next"
_PEOPLE = "he she his her him"
_CERTAINTY = (
    "may might will would could must likely probably possibly allegedly reportedly 可能 也许 已经 即将 必须 预计 据称"
)
_HARM = "safe harmless toxic poisonous harmful legal illegal 安全 无害 有毒 有害 合法 违法"
_FACTUAL_WORDS = {*ENGLISH_NUMERALS, *f"{_AMOUNTS} {_TIMES} {_PLACES} {_PEOPLE} {_CERTAINTY} {_HARM}".split()}
_FACTUAL = re.compile(
    rf"\d|[$€£¥]|\b(?:{'|'.join((*MONTH_NAMES, *WEEKDAY_NAMES))})\b"
    r"|[二两三四五六七八九百千万亿]|十(?!分)|一半|[今去明前昨][年天日]|[上下本][周月午]|周[一日末]|星期|季度|[春夏秋冬][季天]"
    r"|[东南西北][部方侧]|^[他她]们?$"
)
_NAME_TAGS = ("nr", "ns", "nt", "nz")
_AFTER_A_NAME = re.compile("公司|集团|基金会|银行|大学|学院|医院|研究[院所]|科技|先生|女士|[省市县镇村区路街]")
# These show that a word which opens a sentence has its capital only for that.
_ENDS_AS_A_WORD = re.compile(r"(?:[a-z]{4}ly|more|i[sz]e|ing|ed|ous|ful|tion|ments?|ness)$")
_AFTER_A_VERB = {"the", "a", "an", "your", "our", "this", "these", "it", "them", "into"}


@dataclass(frozen=True)
class Side:
    """What stood at a change, or what stands there now: `words[first:after]` of `text`."""

    text: str
    words: Sequence[Word]
    first: int
    after: int

    @property
    def own(self) -> Sequence[Word]:
        return self.words[self.first : self.after]

    @property
    def said(self) -> str:
        return self.text[self.own[0].start : self.own[-1].end] if self.own else ""

    @property
    def previous(self) -> str:
        return self.words[self.first - 1].text if self.first else ""

    @property
    def following(self) -> str:
        return self.words[self.after].text if self.after < len(self.words) else ""

    @property
    def near(self) -> tuple[str, int]:
        """With the words around it, and where that begins."""
        words = self.words[max(self.first - _AROUND, 0) : self.after + _AROUND]
        return (self.text[words[0].start : words[-1].end], words[0].start) if words else ("", 0)

    @property
    def opens_a_sentence(self) -> bool:
        start = self.own[0].start if self.own else 0
        return bool(re.search(r"(?:\A|[.!?。！？:\n])[\W_]*\Z", self.text[max(start - 12, 0) : start]))

    @property
    def names(self) -> list[Name]:
        if not self.own:
            return []
        start, end = self.own[0].start, self.own[-1].end
        line_start = max(self.text.rfind("\n", 0, start) + 1, start - 200)
        found = names_in(self.text[line_start : end + 20], line_start)
        return [name for name in found if name.start < end and start < name.end]


def is_a_fact(old: Side, new: Side) -> bool:
    if _figures_near(old) != _figures_near(new) or re.search(r"\d", old.said + new.said):
        return True
    if letters_of(old.said) == letters_of(new.said):
        return False
    is_a_unit = old.previous[-1:].isdigit() and "%" not in old.said + new.said
    return is_a_unit or is_turned_round(old.said, new.said) or _states_a_fact(old, new) or _states_a_fact(new, old)


def _figures_near(side: Side) -> list[object]:
    return [(figure.value, figure.unit) for figure in figures_in(side.near[0])]


def _states_a_fact(side: Side, other: Side) -> bool:
    words = {word.text.casefold() for word in side.own}
    is_a_phrase_that_goes = not other.own and len(side.own) > 2  # As in "at the end of the day".
    if not is_a_phrase_that_goes and (words & _FACTUAL_WORDS or _FACTUAL.search(side.said)):
        return True
    is_a_chinese_name = any(word.tag.startswith(_NAME_TAGS) for word in side.own)
    is_named_by_what_follows = bool(other.own and side.own) and _AFTER_A_NAME.match(side.text, side.own[-1].end)
    return is_a_chinese_name or bool(is_named_by_what_follows) or not all(name.may_be_a_word for name in side.names)


def may_be_a_name(side: Side) -> bool:
    """A sentence's first word, with nothing to show that it is no name."""
    return any(
        not (
            _ENDS_AS_A_WORD.search(name.text)
            or side.following in _AFTER_A_VERB
            or len(side.own) > 2
            or re.search(rf"\b{re.escape(name.text.lower())}\b", side.text)
        )
        for name in side.names
        if name.may_be_a_word
    )


def is_turned_round(old: str, new: str) -> bool:
    if bool(NEGATION.search(old)) != bool(NEGATION.search(new)):
        return True
    if old.casefold() in NEGATIVE_PREFIX.findall(new.casefold()) or new.casefold() in NEGATIVE_PREFIX.findall(
        old.casefold()
    ):
        return True
    sides = {(pole.pair, pole.side) for pole in poles_in(old)}
    return any((pole.pair, 1 - pole.side) in sides and (pole.pair, pole.side) not in sides for pole in poles_in(new))
