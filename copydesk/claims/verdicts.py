"""Code's verdict on each claim of a draft. It compares words and values, so it can say "matches" and never "true"."""

from collections.abc import Iterator, Sequence
from functools import partial

from copydesk.claims.assessment import Assessment, assess
from copydesk.claims.citations import Outcome, assess_with_citations
from copydesk.claims.comparisons.comparison import Comparison
from copydesk.claims.corpus import Corpus
from copydesk.claims.draft import Statement, statements_in
from copydesk.claims.evidence import evidence_around
from copydesk.claims.framing import states_nothing
from copydesk.claims.index import SourceIndex
from copydesk.claims.passages import Passage
from copydesk.claims.recent_indexes import indexes_of
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import MOST_EVIDENCE, Claim, Difference, Evidence


def claims_in(
    content: str, sources: Sequence[Source], supplied: Sequence[str] = (), disclosure: str = ""
) -> list[Claim]:
    """In reading order. `supplied` is what else the writer was given, such as the brief."""
    corpus = Corpus(indexes_of(sources))
    given = Corpus([SourceIndex(0, "\n\n".join(supplied))])
    claims = []
    earlier: list[Passage] = []
    for statement in statements_in(content, disclosure, bool(sources)):
        outcome = assess_with_citations(statement.cites, corpus, partial(_assess, statement, given, earlier))
        claims.append(_claim(statement, outcome, content, sources))
        if statement.passage.figures:
            earlier = outcome.assessment.passages[:1]
    return claims


def _assess(statement: Statement, supplied: Corpus, earlier: list[Passage], corpus: Corpus) -> Assessment:
    nearest = corpus.search(statement.passage, statement.cites)
    return assess(
        Comparison(statement.passage, corpus, supplied, nearest, statement.lead_in, statement.follower, earlier)
    )


def _claim(statement: Statement, outcome: Outcome, content: str, sources: Sequence[Source]) -> Claim:
    start, end, assessment = statement.start, statement.end, outcome.assessment
    claim = Claim(start=start, end=end, text=content[start:end], verdict="no_claim", cites=statement.cites)
    if _has_nothing_to_check(statement, assessment):
        return claim
    differences = [mismatch.difference for mismatch in assessment.mismatches if mismatch.difference]
    differences += _citation_differences(statement, outcome, content, sources)
    for difference in differences:
        difference.text = content[difference.start : difference.end]  # It was read without its markup.
    claim.verdict = assessment.verdict
    claim.differences = sorted(differences, key=lambda difference: difference.start)
    claim.evidence = [_evidence(each, statement, assessment, sources) for each in assessment.passages[:MOST_EVIDENCE]]
    claim.unchecked = assessment.is_translated and not assessment.has_differences
    return claim


def _has_nothing_to_check(statement: Statement, assessment: Assessment) -> bool:
    """What looks like advice or a transition is a claim after all if it differs, matches or cites a source."""
    passage = statement.passage
    if passage.kind == "table_head":
        return True
    if assessment.has_differences or not states_nothing(passage):
        return False
    cites_a_source = bool(statement.cites) and len(passage.terms) > 2
    return passage.kind == "heading" or not (assessment.verdict == "supported" or cites_a_source)


def _citation_differences(
    statement: Statement, outcome: Outcome, content: str, sources: Sequence[Source]
) -> Iterator[Difference]:
    for (start, end), numbers in statement.citations:
        if not all(1 <= number <= len(sources) for number in numbers):
            yield Difference(kind="citation", start=start, end=end, text="")
    if right := outcome.uncited_source:
        (start, end), _ = statement.citations[-1]
        # If a cited source has the greater part of the claim, the other is added to it.
        kept = content[start:end] if outcome.assessment.passages[0].source in statement.cites else ""
        name, replacement = sources[right - 1].label or sources[right - 1].name, f"{kept}[{right}]"
        yield Difference(
            kind="citation", start=start, end=end, text="", in_source=name, source=right, replacement=replacement
        )


def _evidence(passage: Passage, statement: Statement, assessment: Assessment, sources: Sequence[Source]) -> Evidence:
    marks = [each.mark for each in assessment.mismatches if each.passage is passage and each.mark]
    focus = marks[0][0] if marks else passage.centre_of(statement.passage)
    return evidence_around(sources, passage.source, (passage.start, passage.end), focus, marks)
