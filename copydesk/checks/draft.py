"""What code checks in a draft before a person reads it. To add a check, write a function and list it in CHECKS."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import regex

from copydesk.checks import sentences, titles
from copydesk.checks.language import is_cjk, is_written_in, language_wanted, length_of
from copydesk.checks.length import length_wanted
from copydesk.checks.sections import split_heading
from copydesk.house import House
from copydesk.models.requests import RunRequest
from copydesk.models.views import Finding
from copydesk.text import excerpt

_MOST_OF_A_KIND = 25
_URL = regex.compile(r"https?://[[!-~]--[<>\"`\]]]++", regex.V1)


@dataclass(frozen=True)
class Copy:
    """A draft, with what it has to meet."""

    content: str
    request: RunRequest
    house: House

    @property
    def body(self) -> str:
        return split_heading(self.content)[1].replace(self.house.profile.disclosure or "\0", "")

    def places_of(self, term: str) -> list[str]:
        """The text around each use of a term, in any case. A Latin term matches only as a whole word."""
        word = r"[\p{Latin}\d]"
        pattern = rf"(?:(?<!{word})|(?!{word})){regex.escape(term)}(?:(?!{word})|(?<!{word}))"
        found = regex.finditer(pattern, self.content, regex.IGNORECASE)
        return [self.around(*use.span()) for use in found]

    def around(self, start: int, end: int) -> str:
        before, after = self.content[max(start - 20, 0) : start], self.content[end : end + 20]
        return before.rpartition("\n")[2] + self.content[start:end] + after.partition("\n")[0]


def title(copy: Copy) -> Iterator[Finding]:
    if heading := split_heading(copy.content)[0]:
        yield from titles.findings_for(heading, copy.house.profile.title)


def length(copy: Copy) -> Iterator[Finding]:
    wanted, have = length_wanted(copy.request), length_of(copy.body)
    if wanted and not wanted.low <= have <= wanted.high:
        unit = "characters" if is_cjk(copy.body) else "words"
        message = f"The draft has {have:,} {unit}, and {wanted.target:,} were asked for."
        yield Finding(check="length", message=message, params={"length": have, "target": wanted.target, "unit": unit})


def body_limit(copy: Copy) -> Iterator[Finding]:
    limit, have = copy.house.profile.body_limit, len(split_heading(copy.content)[1].strip())
    if limit and have > limit:
        message = f"The body has {have:,} characters, and {copy.request.profile} takes {limit:,}."
        yield Finding(check="body_limit", message=message, params={"length": have, "limit": limit})


def language(copy: Copy) -> Iterator[Finding]:
    wanted = language_wanted(copy.request.brief, copy.request.language)
    if not is_written_in(copy.body, wanted):
        message = f"The draft is not in {wanted or 'the language of the brief'}."
        yield Finding(check="language", message=message, quote=copy.body.strip()[:60], params={"language": wanted})


def repetition(copy: Copy) -> Iterator[Finding]:
    if repeated := sentences.repeats(copy.body):
        message = "A sentence is said twice" + (f", and {len(repeated) - 1:,} more follow." if repeated[1:] else ".")
        yield Finding(check="repetition", message=message, quote=repeated[0][:200], params={"repeats": len(repeated)})


def wording(copy: Copy) -> Iterator[Finding]:
    style, profile = copy.house.style, copy.house.profile
    terms = [("banned", word, "is banned at this desk") for word in style.banned]
    terms += [("flagged", word, f"may need care on {copy.request.profile}") for word in profile.flagged_words]
    for check, word, why in terms:
        if places := copy.places_of(word):
            yield _about_a_word(check, word, why, places)


def glossary(copy: Copy) -> Iterator[Finding]:
    for wrong, right in copy.house.style.glossary.items():
        # The right form may hold the wrong one, or differ from it only in case.
        others = Copy(copy.content.replace(right, "\n"), copy.request, copy.house)
        if places := others.places_of(wrong):
            yield _about_a_word("glossary", wrong, f'is "{right}" at this desk', places)


def _about_a_word(check: str, word: str, why: str, places: list[str]) -> Finding:
    times = f" ({len(places):,} places)" if places[1:] else ""
    params = {"word": word, "places": len(places)}
    return Finding(check=check, message=f'"{word}" {why}{times}.', quote=places[0], params=params)


def links(copy: Copy) -> Iterator[Finding]:
    """Models invent addresses. None is ever fetched."""
    for url in dict.fromkeys(found.rstrip(".,;:!?)*_'") for found in _URL.findall(copy.content)):
        if url not in copy.request.brief:
            message = f"The link {excerpt(url, 200)} is not from the supplied material."
            yield Finding(check="link", message=message, quote=url[:200], params={"url": url[:2000]})


def disclosure(copy: Copy) -> Iterator[Finding]:
    if (required := copy.house.profile.disclosure) not in copy.content:
        message = f'The disclosure that {copy.request.profile} requires is missing: "{required}"'
        yield Finding(check="disclosure", message=message, params={"disclosure": required})


CHECKS: list[Callable[[Copy], Iterator[Finding]]] = [
    *(title, length, body_limit, language, repetition),
    *(wording, glossary, links, disclosure),
]


def check_draft(copy: Copy) -> list[Finding]:
    findings = []
    for check in CHECKS:
        found = list(check(copy))
        findings += found[:_MOST_OF_A_KIND]
        if more := found[_MOST_OF_A_KIND:]:
            message = f"There are {len(more):,} more of this kind."
            findings.append(Finding(check=more[0].check, message=message, params={"more": len(more)}))
    return findings
