"""Code's verdict on each claim of a draft. It compares words and values, so it can say "matches" and never "true"."""

from collections.abc import Sequence

from copydesk.claims.assessment import Assessment, assess
from copydesk.claims.comparisons.comparison import Comparison
from copydesk.claims.corpus import Corpus
from copydesk.claims.draft import Statement, statements_in, states_nothing
from copydesk.claims.evidence import evidence_around
from copydesk.claims.index import SourceIndex
from copydesk.claims.passages import Passage
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import MOST_EVIDENCE, Claim, Difference, Evidence

_CLEARLY_BETTER = 0.25  # How much more of a claim's wording another source must have for a citation to be wrong.


def claims_in(
    content: str, sources: Sequence[Source], supplied: Sequence[str] = (), disclosure: str = ""
) -> list[Claim]:
    """In reading order. `supplied` is what else the writer was given, such as the brief."""
    indexes = [SourceIndex(number, each.text, _is_csv(each)) for number, each in enumerate(sources, 1)]
    statements = statements_in(content, disclosure, bool(sources))
    checker = _Checker(content, sources, Corpus(indexes), Corpus([SourceIndex(0, "\n\n".join(supplied))]), statements)
    return [checker.claim_for(statement) for statement in statements]


def _is_csv(source: Source) -> bool:
    return source.name.lower().endswith(".csv")


class _Checker:
    def __init__(
        self, content: str, sources: Sequence[Source], corpus: Corpus, supplied: Corpus, statements: list[Statement]
    ) -> None:
        self._content, self._sources, self._corpus, self._supplied = content, sources, corpus, supplied
        self._passages = {statement.passage.position: statement.passage for statement in statements}
        self._earlier: list[Passage] = []

    def claim_for(self, statement: Statement) -> Claim:
        start, end, passage = statement.start, statement.end, statement.passage
        claim = Claim(start=start, end=end, text=self._content[start:end], verdict="no_claim", cites=statement.cites)
        is_empty = states_nothing(passage)
        if is_empty and passage.kind == "table_head":
            return claim
        assessment, citation = self._assess_with_citations(statement)
        self._earlier = assessment.passages[:1] if passage.figures else self._earlier
        is_vouched_for = assessment.verdict == "supported" or (statement.cites and len(passage.terms) > 2)
        if is_empty and not assessment.has_differences and (passage.kind == "heading" or not is_vouched_for):
            return claim
        differences = [mismatch.difference for mismatch in assessment.mismatches if mismatch.difference] + citation
        for difference in differences:
            difference.text = self._content[difference.start : difference.end]
        claim.verdict = assessment.verdict
        claim.differences = sorted(differences, key=lambda difference: difference.start)
        claim.evidence = [self._evidence(each, passage, assessment) for each in assessment.passages[:MOST_EVIDENCE]]
        claim.unchecked = assessment.is_translated and not assessment.has_differences
        return claim

    def _assess(self, statement: Statement, corpus: Corpus) -> Assessment:
        claim = statement.passage
        lead_in, follower = self._passages.get(claim.position - 1), self._passages.get(claim.position + 1)
        nearest = corpus.search(claim, statement.cites)
        return assess(
            Comparison(
                claim, corpus, self._supplied, nearest, lead_in=lead_in, follower=follower, earlier=self._earlier
            )
        )

    def _assess_with_citations(self, statement: Statement) -> tuple[Assessment, list[Difference]]:
        """The cited sources are tried first. The others may then show that the claim is right and its citation wrong."""
        cited = self._corpus.only(statement.cites)
        if len(cited.indexes) in (0, len(self._corpus.indexes)):
            return self._assess(statement, self._corpus), []
        in_cited = self._assess(statement, cited)
        if in_cited.verdict == "supported" and in_cited.coverage > 1 - _CLEARLY_BETTER:
            return in_cited, []
        in_all = self._assess(statement, self._corpus)
        right = in_all.passages[0].source if in_all.passages else None
        if in_cited.verdict == "supported":
            is_miscited = in_all.coverage >= in_cited.coverage + 1.5 * _CLEARLY_BETTER and in_all.verdict == "supported"
            if not is_miscited:
                return in_cited, []
        elif in_all.verdict == "supported":
            is_miscited = in_cited.has_differences or in_all.coverage >= in_cited.coverage + _CLEARLY_BETTER
            is_miscited = is_miscited and (
                in_cited.has_differences or not in_cited.is_translated or in_all.coverage > 0.7
            )
        elif in_all.is_translated:
            is_miscited = in_cited.has_differences and not in_all.has_differences and right not in statement.cites
        else:
            return in_cited if in_cited.is_translated else in_all, []
        return in_all, self._citation_differences(statement, in_all, right) if is_miscited else []

    def _citation_differences(self, statement: Statement, assessment: Assessment, best: int | None) -> list[Difference]:
        right = next((each.source for each in assessment.passages[:3] if each.source not in statement.cites), None)
        if right is None:
            return []
        (start, end), _ = statement.citations[-1]
        # If the cited source has the greater part of the claim, the other is added to it.
        kept = self._content[start:end] if best in statement.cites else ""
        name = self._sources[right - 1].label or self._sources[right - 1].name
        replacement = f"{kept}[{right}]"
        return [
            Difference(
                kind="citation", start=start, end=end, text="", in_source=name, source=right, replacement=replacement
            )
        ]

    def _evidence(self, passage: Passage, claim: Passage, assessment: Assessment) -> Evidence:
        marks = [each.mark for each in assessment.mismatches if each.passage is passage and each.mark]
        focus = marks[0][0] if marks else passage.centre_of(claim)
        return evidence_around(self._sources, passage.source, (passage.start, passage.end), focus, marks)
