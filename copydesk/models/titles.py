"""The limits that a title must keep, and the titles that a gate offers."""

from typing import Literal

from pydantic import Field

from copydesk.common.language import graphemes, is_cjk
from copydesk.models.base import Model
from copydesk.models.fields import Strict
from copydesk.models.views import Finding

TITLES_OFFERED = 5


class TitleRule(Strict):
    cjk_limit: int = Field(20, ge=1)
    other_limit: int = Field(60, ge=1)
    least: int = Field(1, ge=1)
    counting: Literal["graphemes", "weighted"] = "graphemes"

    def length(self, title: str) -> int:
        if self.counting == "graphemes":
            return len(graphemes(title))
        # Xiaohongshu's way: half for ASCII, and one for each other UTF-16 unit, rounded up.
        return (sum(1 if c.isascii() else len(c.encode("utf-16-le")) for c in title) + 1) // 2

    def limit(self, title: str) -> int:
        return self.cjk_limit if is_cjk(title) else self.other_limit

    def fits(self, title: str) -> bool:
        return self.least <= self.length(title) <= self.limit(title)


class Offer(Model):
    titles: list[str]
    passing: int
    findings: list[Finding] = []
