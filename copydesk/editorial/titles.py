"""Tidies and checks titles.

An activity does this, so the verdict is in the run's history. Runs of release 0.1.0 checked titles in the workflow, so
replaying one calls this code again.
"""

import unicodedata
from collections.abc import Iterable

import regex

from copydesk.common.text import one_line
from copydesk.models.findings import finding
from copydesk.models.titles import TITLES_OFFERED, Offer, TitleRule
from copydesk.models.views import Finding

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
_WRAPPERS = [
    ("**", "**"), ('"', '"'), ("'", "'"), ("“", "”"), ("‘", "’"), ("「", "」"), ("『", "』"), ("《", "》"),
    ("«", "»"), ("`", "`"), ("*", "*"),
]  # fmt: skip
_LONE_LETTER = regex.compile(r"\b[A-Z]$")
_APOSTROPHE = regex.compile(r"(?<=\w)['’](?=\w)")


def tidy(title: str) -> str:
    """The title without the numbering and quotes that models put around it."""
    title = one_line(title)
    while (bare := _unwrap(_NUMBERING.sub("", title)).strip()) != title:
        title = bare
    return title


def without_stray_asterisks(title: str) -> str:
    """Removes what is left of emphasis around a title. An asterisk after a lone letter is kept, as in `A*`."""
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
            marks = _APOSTROPHE.sub("", inside)
            closes_early = closing in (marks if opening == closing else marks.partition(opening)[0])
            if not closes_early:
                return inside
    return title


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


def offer_of(candidates: list[str], rule: TitleRule) -> Offer:
    titles = offer(candidates, rule)
    return Offer(titles=titles, passing=len(passing(candidates, rule)), findings=findings_for(titles[0], rule))


def findings_for(title: str, rule: TitleRule) -> list[Finding]:
    if rule.fits(title):
        return []
    length, limit = rule.length(title), rule.limit(title)
    code, limit = ("title.long", limit) if length > limit else ("title.short", rule.least)
    return [finding(code, quote=title[:200], length=length, limit=limit)]
