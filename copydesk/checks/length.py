"""The length that a request asks for, in its `length` or in the words of its brief."""

import math
import unicodedata
from collections.abc import Iterator

import regex
from pydantic import BaseModel

from copydesk import limits
from copydesk.models.requests import RunRequest

TOLERANCE = 0.1
_SHORTEST_IN_A_BRIEF = 30  # Below this, "5 words" and "24字" are what a piece is about.

_NUMBER = (
    r"(?<![\d.])\d{1,3}(?:,\d{3})++|(?<![\d.])\d{1,2} \d00(?!\d)"
    r"|(?<![\d.])\d{1,7}+(?:\.\d(?=\s?[k千万]))?(?:\s?[k千万])?"
    r"|[一二两三四五六七八九十百千万零]{1,9}+"
)
_FIGURE = rf"(?:(?P<least>{_NUMBER})\s?(?:-|–|~|to|and|至|到)\s?)?(?P<most>{_NUMBER})(?P<plus>\+)?"
_STATED = regex.compile(
    rf"(?:字数|篇幅|word count)(?:要求|控制在|在|为|是|约|大约| of|[: ]){{0,4}}"
    rf"{_FIGURE}(?![.\d])(?:\s?(?:字|词|words\b))?"
    rf"|{_FIGURE}\s?(?:多|余|个)?\s?(?P<unit>-?\s?word\b|words\b|字(?!符|节|母(?!亲))|词(?![汇典]))"
)
# The length of something else: the title, each part, or a text that the brief quotes.
_OF_SOMETHING_ELSE = regex.compile(
    r"(?:\b(?:each|every|per)(?: \w+)?(?: (?:of|is|be|should be))?(?: (?:about|around))? "
    r"|\b(?:title|headline)s?:? (?:of |under |within |should [a-z ]{2,15})?"
    r"|\b(?:this|that|these|my|following|attached) "
    r"|每[篇段节章条个部分则点][^,。;\n]{0,5}"
    r"|(?:标题|题目(?!自拟)|摘要)(?:字数|在|为|约|不超过|不多于|控制在|[: ]){0,3}"
    r"|(?:这|以下|下面|原文)[^,。;\n写成为到]{0,3}"
    r"|\blist of |雅思|托福|常用|必背|高考|中考|考研|核心|[四六]级|背|记住?)$"
)
_LEADS_UP = regex.compile(
    r"(?:\b(?:about|around|approx\w*\.?|roughly|in|of|to|than|least|most|under|over|within|an?)|[,:(~.])\s?$"
)
_AT_LEAST = regex.compile(
    r"(?:at least|not? (?:less|fewer) than|minimum(?: of)?|(?<!not? )more than|\bover|不[得能要]?[少低]于|至少)\s?$"
)
_AT_MOST = regex.compile(
    r"(?:at most|not? more than|(?<!not? )(?:less|fewer) than|under|up to|within|max(?:imum)?(?: of)?"
    r"|不[得能要]?(?:超过|多于)|最多)\s?$"
)
_DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10_000}


class Length(BaseModel, frozen=True):
    """Words, or characters for Chinese."""

    target: int
    low: int
    high: int

    @classmethod
    def about(cls, target: int) -> "Length":
        slack = math.floor(target * TOLERANCE + 1e-9)
        return cls(target=target, low=target - slack, high=target + slack)

    @property
    def middle(self) -> int:
        return (self.low + self.high) // 2


def length_wanted(request: RunRequest) -> Length | None:
    """A brief that names two lengths gets neither: a wrong one would be enforced."""
    if request.length:
        return Length.about(request.length)
    stated = list(_lengths_in(unicodedata.normalize("NFKC", request.brief).lower()))
    return stated[0] if len({length.target for length in stated}) == 1 else None


def _lengths_in(brief: str) -> Iterator[Length]:
    for found in _STATED.finditer(brief):
        before, after = brief[max(found.start() - 40, 0) : found.start()], brief[found.end() : found.end() + 12]
        if _OF_SOMETHING_ELSE.search(before) or after.startswith((" each", " per ")):
            continue
        is_a_topic = regex.match(r" (?!on\b|about\b|or\b|long\b|max|in\b|for\b)\w", after) and not _LEADS_UP.search(
            before
        )
        if found["unit"] == "words" and is_a_topic:  # As in "100 words every traveller needs".
            continue
        length = Length.about(_figure(found))
        if _AT_LEAST.search(before) or found["plus"] or after.startswith(("以上", " or more")):
            length = length.model_copy(update={"low": length.target})
        elif _AT_MOST.search(before) or after.startswith(("以内", "以下", "之内", " or less", " or fewer", " max")):
            length = length.model_copy(update={"high": length.target})
        if _SHORTEST_IN_A_BRIEF <= length.target <= limits.LENGTH:
            yield length


def length_in_a_cell(cell: str) -> int | None:
    """Under a heading or after a flag that says it is a length, a figure needs no unit."""
    plain = unicodedata.normalize("NFKC", cell).casefold().strip()
    found = regex.fullmatch(rf"(?:about|约)?\s*{_FIGURE}\s*(?:words?|字|词)?(?:左右|以内|以上)?", plain)
    return _figure(found) if found else None


def _figure(found: regex.Match[str]) -> int:
    """The middle of a range, in which "2-3k" begins at 2,000."""
    most = _value(found["most"])
    least = _value(found["least"]) if found["least"] else most
    if least < 10:
        least *= _POWERS.get(found["most"][-1], 1)
    return (least + most) // 2 if most / 4 <= least < most else most


def _value(number: str) -> int:
    if number[0].isdigit():
        return round(float(regex.sub(r"[^\d.]", "", number)) * _POWERS.get(number[-1], 1))
    if number[0] not in _DIGITS and number[0] != "十":
        return 0  # 千字文 is a book.
    total, digit, last_power = 0, 0, 10
    for character in number:
        if character in _DIGITS:
            digit, last_power = _DIGITS[character], 10 if character == "零" else last_power
        elif character == "万":
            total, digit, last_power = (total + digit) * 10_000, 0, 10_000
        else:
            total, digit, last_power = total + (digit or 1) * _POWERS[character], 0, _POWERS[character]
    return total + digit * last_power // 10  # 一千五 is 1,500.
