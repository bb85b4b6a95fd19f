"""The title check. Its verdict is in a run's history, but for runs of release 0.1.0, whose replay asks it again."""

import unicodedata
from collections.abc import Iterable
from typing import Literal, Self

import regex
from pydantic import BaseModel, Field

from copydesk.checks.language import graphemes, is_cjk
from copydesk.findings import finding
from copydesk.models.fields import Strict
from copydesk.models.views import Finding
from copydesk.text import one_line

TITLES_OFFERED = 5

# "1. ", "(2) ", "三、", "Title 4:" and bullets, but not the number in "10 ways", "3.5 tons" or "2026: a year".
_NUMBERING = regex.compile(
    r"""^(?: \d{1,2} (?: [.．](?!\d) | [)）] | 、(?!\d) | :\s )
           | [(（\[] (?:\d{1,2}|[一二三四五六七八九十]) [)）\]]
           | [一二三四五六七八九十]、 (?![一二三四五六七八九十])
           | [①-⑳] | [-*•]\s | \#{1,6}\s
           | (?:title|标题) \s* [\d一二三四五]{0,2} \s* [:：]
           | option \s* \d{1,2} \s* [:：]
         ) \s*""",
    regex.VERBOSE | regex.IGNORECASE,
)
_WRAPPERS = [("**", "**"), *('""', "''", "“”", "‘’", "「」", "『』", "《》", "«»", "``", "**")]
_LONE_LETTER = regex.compile(r"\b[A-Z]$")
_APOSTROPHE = regex.compile(r"(?<=\w)['’](?=\w)")


def tidy(title: str) -> str:
    """The title without the numbering and quotes that models put around it."""
    title = one_line(title)
    while (bare := _unwrap(_NUMBERING.sub("", title)).strip()) != title:
        title = bare
    return title


def without_stray_asterisks(title: str) -> str:
    """What is left of emphasis around a title. One after a lone letter is part of a name, as in `A*`."""
    opening, closing = len(title) - len(title.lstrip("*")), len(title) - len(title.rstrip("*"))
    inside = title.strip("*")
    if not (opening or closing) or (not opening and closing == 1 and _LONE_LETTER.search(inside)):
        return title
    return title if "*" in inside and title.count("*") % 2 == 0 else inside.strip()


def _unwrap(title: str) -> str:
    for opening, closing in _WRAPPERS:
        if len(title) >= 2 * len(opening) and title.startswith(opening) and title.endswith(closing):
            inside = title[len(opening) : -len(closing)]
            # In `"Yes" and "no"` the outer quotes are not a pair.
            if closing not in _APOSTROPHE.sub("", inside).partition(opening)[0] and (
                opening != closing or opening not in _APOSTROPHE.sub("", inside)
            ):
                return inside
    return title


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


def distinct(titles: Iterable[str]) -> list[str]:
    """Tidied, without blanks, and without titles that differ only in case, width, spacing or punctuation."""
    seen: dict[str, str] = {}
    for title in filter(None, map(tidy, titles)):
        letters = regex.sub(r"[\p{P}\s]", "", unicodedata.normalize("NFKC", title).casefold())
        seen.setdefault(letters, title)
    return list(seen.values())


def passing(candidates: Iterable[str], rule: TitleRule) -> list[str]:
    return distinct(filter(rule.fits, map(tidy, candidates)))[:TITLES_OFFERED]


def offer(candidates: list[str], rule: TitleRule) -> list[str]:
    """The titles that pass or, if none does, the shortest."""
    return passing(candidates, rule) or [min(distinct(candidates), key=rule.length)]


class Offer(BaseModel):
    titles: list[str]
    passing: int
    findings: list[Finding] = []

    @classmethod
    def of(cls, candidates: list[str], rule: TitleRule) -> Self:
        titles = offer(candidates, rule)
        return cls(titles=titles, passing=len(passing(candidates, rule)), findings=findings_for(titles[0], rule))


def findings_for(title: str, rule: TitleRule) -> list[Finding]:
    if rule.fits(title):
        return []
    length, limit = rule.length(title), rule.limit(title)
    code, limit = ("title.long", limit) if length > limit else ("title.short", rule.least)
    return [finding(code, quote=title[:200], length=length, limit=limit)]
