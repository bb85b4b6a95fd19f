"""What code checks in a draft before a person reads it. To add a check, write a function and list it in CHECKS."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from copydesk.checks import support, titles
from copydesk.checks.copy import Copy
from copydesk.checks.emphasis import unrendered_emphasis
from copydesk.checks.language import is_cjk, is_language_in_doubt, is_written_in, language_wanted, length_of
from copydesk.checks.length import length_wanted
from copydesk.checks.repetition import repeats
from copydesk.checks.sections import split_heading
from copydesk.models.views import Finding

_MOST_OF_A_KIND = 25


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
    request = copy.request
    wanted = language_wanted(request.brief, request.language, request.text)
    if not (is_written_in(copy.body, wanted) or is_language_in_doubt(request.brief, request.language)):
        message = f"The draft is not in {wanted or 'the language of the brief'}."
        yield Finding(check="language", message=message, quote=copy.body.strip()[:60], params={"language": wanted})


def repetition(copy: Copy) -> Iterator[Finding]:
    if repeated := repeats(copy.body):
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
        others = replace(copy, content=copy.content.replace(right, "\n")) if len(right) >= len(wrong) else copy
        if places := others.places_of(wrong):
            yield _about_a_word("glossary", wrong, f'is "{right}" at this desk', places)


def _about_a_word(check: str, word: str, why: str, places: list[str]) -> Finding:
    times = f" ({len(places):,} places)" if places[1:] else ""
    params = {"word": word, "places": len(places)}
    return Finding(check=check, message=f'"{word}" {why}{times}.', quote=places[0], params=params)


def emphasis(copy: Copy) -> Iterator[Finding]:
    """The other formats are rendered here, by rules that suit Chinese."""
    for place in unrendered_emphasis(copy.content) if copy.request.format in (None, "md", "hugo") else ():
        yield Finding(check="emphasis", message="These asterisks will show; put a space outside them.", quote=place)


def disclosure(copy: Copy) -> Iterator[Finding]:
    if (required := copy.house.profile.disclosure) not in copy.content:
        message = f'The disclosure that {copy.request.profile} requires is missing: "{required}"'
        yield Finding(check="disclosure", message=message, params={"disclosure": required})


CHECKS: list[Callable[[Copy], Iterator[Finding]]] = [
    *(title, length, body_limit, language, repetition),
    *(wording, glossary, emphasis, disclosure),
    *(support.citations, support.links, support.numbers, support.quotations, support.cut_sources),
]


def check_draft(copy: Copy) -> list[Finding]:
    findings: list[Finding] = []
    for check in CHECKS:
        found = check(copy)
        findings += islice(found, _MOST_OF_A_KIND)
        if more := next(found, None):
            findings.append(Finding(check=more.check, message="There are more of this kind."))
    return findings
