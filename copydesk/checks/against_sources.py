"""Findings for what the sources do not bear out. `copydesk.claims` finds the differences, and these word them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import unquote

from copydesk.checks.copy import Copy
from copydesk.checks.replacements import with_markup_kept
from copydesk.claims.text.markup import URL, without_markup
from copydesk.common.text import excerpt, fingerprint
from copydesk.editorial.places import Span, uses_of
from copydesk.editorial.sources.citations import CITATION
from copydesk.models.claims import LONGEST_QUOTE, Claim, Difference, DifferenceKind
from copydesk.models.views import Finding

_FILE_NAME = re.compile(r"\.[a-z]{2,8}$", re.IGNORECASE)
_AFTER_A_URL = ".,;:!?*_"
_LONGEST_PARAMETER = 200
_HASH_CHARACTERS = 12


def citations(copy: Copy) -> Iterator[Finding]:
    if not copy.is_sourced:
        return
    for mark, spans in _grouped(CITATION.finditer(copy.prose)).items():
        if not all(1 <= int(number) <= len(copy.sources) for number in re.findall(r"\d+", mark)):
            yield copy.finding_at(spans, "citation", citation=mark[:200], sources=len(copy.sources))
    for claim, difference in _differences(copy, "citation"):
        if difference.source:
            yield _about_one_claim(copy, claim, difference, "citation.other", "citation")


def links(copy: Copy) -> Iterator[Finding]:
    """Models invent addresses, so each must appear in the supplied material. None is fetched."""
    known = {_plain_url(url) for text in copy.supplied for url in URL.findall(text)}
    for plain, spans in _grouped(URL.finditer(copy.content), _plain_url).items():
        if plain not in known:
            urls = [(start, copy.content[start:end].rstrip(_AFTER_A_URL)) for start, end in spans]
            places, first = [(start, start + len(url)) for start, url in urls], urls[0][1]
            yield copy.finding_at(places, "link", quote=first[:200], url=excerpt(first, 500))


def private_names(copy: Copy) -> Iterator[Finding]:
    """A model is told what each source is called, and may repeat that."""
    for source in copy.sources:
        is_a_file = _FILE_NAME.search(source.name) and not source.url
        hidden = (source.label, source.url) if source.internal else ()
        for name in filter(None, (source.name if is_a_file else None, *hidden)):
            if name != source.public_label and (spans := uses_of(name, copy.content)):
                yield copy.finding_at(spans, "source.named", source=name[:_LONGEST_PARAMETER])


def numbers(copy: Copy) -> Iterator[Finding]:
    for claim, difference in _differences(copy, "number"):
        if difference.source:
            code = "number.differs" if difference.in_source else "number.elsewhere"
            yield _about_one_claim(copy, claim, difference, code, "number")
    for claims, number, spans in _in_no_source(copy, "number", _plain_number):
        yield _about_claims(copy, claims, spans, "number", number=number[:40])


def names(copy: Copy) -> Iterator[Finding]:
    for claim, difference in _differences(copy, "speaker"):
        yield _about_one_claim(copy, claim, difference, "name.speaker", "name")
    for claim, difference in _differences(copy, "name"):
        if difference.source:
            yield _about_one_claim(copy, claim, difference, "name.differs", "name")
    for claims, name, spans in _in_no_source(copy, "name"):
        yield _about_claims(copy, claims, spans, "name", name=name[:_LONGEST_PARAMETER])


def quotations(copy: Copy) -> Iterator[Finding]:
    for claim, difference in _differences(copy, "quotation"):
        if difference.source:
            yield _about_one_claim(copy, claim, difference, "quotation.differs", "words")
    for _, quotation, spans in _in_no_source(copy, "quotation"):
        yield copy.finding_at(spans, "quotation", quote=quotation[:LONGEST_QUOTE])


def cut_sources(copy: Copy) -> Iterator[Finding]:
    for source in copy.sources:
        yield from source.findings


def _differences(copy: Copy, kind: DifferenceKind) -> Iterator[tuple[Claim, Difference]]:
    return ((claim, each) for claim in copy.claims for each in claim.differences if each.kind == kind)


def _in_no_source(
    copy: Copy, kind: DifferenceKind, plain: Callable[[str], str] = str
) -> Iterable[tuple[list[Claim], str, list[Span]]]:
    """For each invented text, as `plain` normalises it: its claims, how the first writes it, and all its places."""
    invented: dict[str, tuple[list[Claim], str, list[Span]]] = {}
    for claim, difference in _differences(copy, kind):
        if not difference.source:
            claims, _, spans = invented.setdefault(plain(difference.text), ([], difference.text, []))
            claims.append(claim)
            spans.append((difference.start, difference.end))
    return invented.values()


def _about_claims(copy: Copy, claims: list[Claim], spans: list[Span], code: str, **params: str) -> Finding:
    """Its id must change with any of its claims, or a dismissal would cover a sentence that nobody had read."""
    if len(claims) > 1:
        params["claims_sha256"] = fingerprint([claim.text for claim in claims])[:_HASH_CHARACTERS]
    return copy.finding_at(spans, code, quote=_quote_of(claims[0], spans[0]), **params)


def _about_one_claim(copy: Copy, claim: Claim, difference: Difference, code: str, parameter: str) -> Finding:
    """`parameter` is what the message calls the draft's own words."""
    span = difference.start, difference.end
    params = {parameter: excerpt(difference.text, _LONGEST_PARAMETER), "source": difference.source}
    if difference.in_source:
        params["in_source"] = excerpt(difference.in_source, _LONGEST_PARAMETER)
    found = copy.finding_at([span], code, quote=_quote_of(claim, span), **params)
    return found.model_copy(update={"replacement": with_markup_kept(difference.text, difference.replacement)})


def _quote_of(claim: Claim, span: Span) -> str:
    """The claim or, if it is too long, the part of it round the span."""
    start = max(min(span[0] - claim.start - LONGEST_QUOTE // 2, len(claim.text) - LONGEST_QUOTE), 0)
    return claim.text[start : start + LONGEST_QUOTE]


def _grouped(matches: Iterable[re.Match[str]], plain: Callable[[str], str] = str) -> dict[str, list[Span]]:
    """Groups the spans of the matches by their text, as `plain` normalises it."""
    spans = defaultdict(list)
    for found in matches:
        spans[plain(found[0])].append(found.span())
    return spans


def _plain_url(url: str) -> str:
    return unquote(url.rstrip(_AFTER_A_URL)).rstrip("/")


def _plain_number(figure: str) -> str:
    """The same for "4,800 kg" and "4800"."""
    from copydesk.claims.figures.reading import figures_in  # Its many patterns are slow to compile.

    read = figures_in(without_markup(figure))
    return f"{read[0].written_value:.12g}{'%' if '%' in figure else ''}" if len(read) == 1 else figure
