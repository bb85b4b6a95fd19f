"""The length that a request asks for, in its `length` or in the words of its brief."""

import math
from functools import lru_cache

from pydantic import BaseModel

from copydesk.common import limits
from copydesk.editorial.length.mentions import Mention, mention_alone, mentions_in
from copydesk.models.requests import RunRequest, Side

TOLERANCE = 0.1


class Length(BaseModel, frozen=True):
    """Words, or characters for Chinese."""

    target: int
    low: int
    high: int

    @classmethod
    def about(cls, target: int, side: Side = "about") -> "Length":
        slack = math.floor(target * TOLERANCE + 1e-9)
        low = target if side == "at_least" else target - slack
        high = target if side == "at_most" else target + slack
        return cls(target=target, low=low, high=high)

    @classmethod
    def between(cls, least: int, most: int) -> "Length":
        middle = cls.about((least + most) // 2)
        return cls(target=middle.target, low=max(middle.low, least), high=min(middle.high, most))

    @property
    def middle(self) -> int:
        return (self.low + self.high) // 2


def length_wanted(request: RunRequest) -> Length | None:
    if request.length:
        return Length.about(request.length, request.length_side)
    return _combined([mention for mention in _mentions(request.brief) if mention.subject == "whole"])


def figures_passed_over(request: RunRequest) -> list[Mention]:
    """The brief's counts of words, if none of them was taken for its length."""
    return [] if length_wanted(request) else list(_mentions(request.brief))


def length_in_a_cell(cell: str) -> tuple[int, Side] | None:
    if (mention := mention_alone(cell)) is None or not mention.most:
        return None
    return _length_of(mention).target, mention.side if mention.least == mention.most else "about"


@lru_cache(maxsize=32)
def _mentions(brief: str) -> tuple[Mention, ...]:
    return tuple(mentions_in(brief))


def _combined(mentions: list[Mention]) -> Length | None:
    """A minimum and a maximum make a range. Lengths that conflict give None, so that a wrong one is not enforced."""
    lengths = [_length_of(mention) for mention in mentions]
    floors = {mention.most for mention in mentions if mention.side == "at_least"}
    ceilings = {mention.most for mention in mentions if mention.side == "at_most"}
    aims = [length for mention, length in zip(mentions, lengths, strict=True) if mention.side == "about"]
    if not lengths or len(floors) > 1 or len(ceilings) > 1 or len({aim.target for aim in aims}) > 1:
        return None
    floor, ceiling = max(floors, default=0), min(ceilings, default=limits.LENGTH)
    if aims:
        length = aims[0].model_copy(update={"low": max(aims[0].low, floor), "high": min(aims[0].high, ceiling)})
    else:
        length = Length.between(floor, ceiling) if floors and ceilings else lengths[0]
    return length if floor <= length.target <= min(ceiling, limits.LENGTH) else None


def _length_of(mention: Mention) -> Length:
    if mention.least < mention.most:
        return Length.between(mention.least, mention.most)
    return Length.about(mention.most, mention.side)
