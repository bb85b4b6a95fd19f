"""The title check. It runs inside the workflow: a change to its verdicts needs `workflow.patched`."""

import unicodedata
from collections.abc import Iterable

import regex

from copydesk.checks.language import graphemes, is_cjk
from copydesk.models.views import Finding
from copydesk.text import one_line

TITLES_OFFERED = 5
CJK_LIMIT = 20
OTHER_LIMIT = 60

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
_APOSTROPHE = regex.compile(r"(?<=\w)['’](?=\w)")


def tidy(title: str) -> str:
    """The title without the numbering and quotes that models put around it."""
    title = one_line(title)
    while (bare := _unwrap(_NUMBERING.sub("", title)).strip()) != title:
        title = bare
    return title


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


def limit_for(title: str) -> int:
    return CJK_LIMIT if is_cjk(title) else OTHER_LIMIT


def fits(title: str) -> bool:
    return len(graphemes(title)) <= limit_for(title)


def distinct(titles: Iterable[str]) -> list[str]:
    """Tidied, without blanks, and without titles that differ only in case, width, spacing or punctuation."""
    seen: dict[str, str] = {}
    for title in filter(None, map(tidy, titles)):
        letters = regex.sub(r"[\p{P}\s]", "", unicodedata.normalize("NFKC", title).casefold())
        seen.setdefault(letters, title)
    return list(seen.values())


def passing(candidates: Iterable[str]) -> list[str]:
    return distinct(title for title in map(tidy, candidates) if fits(title))[:TITLES_OFFERED]


def offer(candidates: list[str]) -> list[str]:
    """The titles that pass or, if none does, the shortest."""
    return passing(candidates) or [min(distinct(candidates), key=lambda title: len(graphemes(title)))]


def findings_for(title: str) -> list[Finding]:
    if fits(title):
        return []
    length, limit = len(graphemes(title)), limit_for(title)
    return [
        Finding(
            check="title",
            message=f"The title is {length} characters long, and the limit is {limit}.",
            params={"length": length, "limit": limit},
        )
    ]
