"""What code checks in a draft before a person reads it. To add a check, write a function and list it in CHECKS."""

import logging
from collections.abc import Callable, Iterator
from itertools import islice

from copydesk.checks import against_sources, habits
from copydesk.checks.copy import Copy
from copydesk.common.child_process import cause_of
from copydesk.common.language import is_cjk, is_language_in_doubt, is_written_in, language_wanted, length_of
from copydesk.editorial import titles
from copydesk.editorial.length.wanted import figures_passed_over, length_wanted
from copydesk.editorial.markdown.emphasis import unrendered_emphasis
from copydesk.editorial.markdown.front_matter import front_matter_of
from copydesk.editorial.markdown.sections import split_heading
from copydesk.editorial.places import placed, places_at, uses_of
from copydesk.editorial.repetition import repeats
from copydesk.models.findings import finding
from copydesk.models.views import Finding

_MOST_OF_A_KIND = 200

log = logging.getLogger(__name__)


def title(copy: Copy) -> Iterator[Finding]:
    if heading := split_heading(copy.content)[0]:
        for found in titles.findings_for(heading, copy.house.profile.title):
            start = copy.content.index(heading, len(front_matter_of(copy.content)))
            yield found.model_copy(update={"places": places_at([(start, start + len(heading))])})


def length(copy: Copy) -> Iterator[Finding]:
    wanted = length_wanted(copy.request)
    if wanted and not wanted.low <= (have := length_of(copy.body)) <= wanted.high:
        unit = "characters" if is_cjk(copy.body) else "words"
        yield finding(f"length.{unit}", length=have, target=wanted.target, unit=unit)
    doubtful = [mention for mention in figures_passed_over(copy.request) if mention.subject != "other"]
    if doubtful:
        yield finding("length.unclear", figure=doubtful[0].text)


def body_limit(copy: Copy) -> Iterator[Finding]:
    limit, have = copy.house.profile.body_limit, len(split_heading(copy.content)[1].strip())
    if limit and have > limit:
        yield finding("body_limit", length=have, limit=limit, profile=copy.request.profile)


def language(copy: Copy) -> Iterator[Finding]:
    request = copy.request
    wanted = language_wanted(request.brief, request.language, request.own_text)
    if not (is_written_in(copy.body, wanted) or is_language_in_doubt(request.brief, request.language)):
        yield finding("language" if wanted else "language.brief", quote=copy.body.strip()[:60], language=wanted)


def repetition(copy: Copy) -> Iterator[Finding]:
    if repeated := repeats(copy.body):
        more = len(repeated) - 1
        yield finding("repetition.several" if more else "repetition", quote=repeated[0][:200], more=more)


def wording(copy: Copy) -> Iterator[Finding]:
    for code, words in (("banned", copy.house.style.banned), ("flagged", copy.house.profile.flagged_words)):
        for word in words:
            if spans := uses_of(word, copy.prose):
                yield copy.finding_at(spans, code, word=word, profile=copy.request.profile)


def glossary(copy: Copy) -> Iterator[Finding]:
    for wrong, right in copy.house.style.glossary.items():
        # The right form may hold the wrong one, or differ from it only in case.
        others = copy.prose.replace(right, "\n" * len(right)) if len(right) >= len(wrong) else copy.prose
        if spans := uses_of(wrong, others):
            found = copy.finding_at(spans, "glossary", word=wrong, right=right)
            yield found.model_copy(update={"replacement": right})


def emphasis(copy: Copy) -> Iterator[Finding]:
    """Only `md` is checked, because copydesk renders the other formats itself, by rules that suit Chinese."""
    if copy.request.format not in (None, "md"):
        return
    for place in unrendered_emphasis(copy.content):
        yield finding("emphasis", quote=place)


def disclosure(copy: Copy) -> Iterator[Finding]:
    required = copy.house.profile.disclosure
    if required not in copy.content:
        yield finding("disclosure", disclosure=required, profile=copy.request.profile)


Check = Callable[[Copy], Iterator[Finding]]
CHECKS: list[Check] = [
    title,
    length,
    body_limit,
    language,
    repetition,
    wording,
    glossary,
    emphasis,
    disclosure,
    habits.remarks_to_the_user,
    habits.placeholders,
    habits.stock_phrases,
    habits.advertising_claims,
    habits.unsourced_statistics,
    against_sources.citations,
    against_sources.links,
    against_sources.private_names,
    against_sources.numbers,
    against_sources.names,
    against_sources.quotations,
    against_sources.cut_sources,
]
WITHOUT_A_BRIEF: list[Check] = [repetition, wording, glossary, emphasis, disclosure]  # For a file that a chat writes.


def check_draft(copy: Copy, checks: list[Check] | None = None) -> list[Finding]:
    findings: list[Finding] = []
    for check in CHECKS if checks is None else checks:
        try:
            found = iter(check(copy))
            findings += [placed(each, copy.content) for each in islice(found, _MOST_OF_A_KIND)]
            if more := next(found, None):
                findings.append(finding("more", check=more.check))
        except Exception as error:  # A retry would fail too, and the draft must still reach a person.
            log.exception("A check failed.")
            findings.append(check_failed(check, cause_of(error)))
    return findings


def check_failed(check: Check, why: str) -> Finding:
    return finding("checks.one_failed", name=getattr(check, "__name__", "?"), detail=why)
