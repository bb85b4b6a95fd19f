"""The facts reviewer's verdicts on a draft's claims. It must quote the source, and code checks the quote."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from copydesk.claims.evidence import evidence_at
from copydesk.common.text import excerpt, one_line
from copydesk.editorial.places import span_quoted
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import LONGEST_QUOTE, Claim, ClaimVerdict, Evidence, Judgement
from copydesk.record.judgements import Judgements

CLAIMS_IN_A_CALL = 40  # Their verdicts and quotes fit in a reviewer's `max_tokens`.
_MOST_CALLS = 25
_LONGEST_CLAIM = 1000
_CONTEXT_CHARACTERS = 200
_MOST_EVIDENCE_CHARACTERS = 10_000
_VERDICTS: dict[str, ClaimVerdict] = {verdict: verdict for verdict in get_args(ClaimVerdict)}


@dataclass(frozen=True)
class ClaimsToJudge:
    """One call's share of the claims that no earlier review has judged."""

    claims: list[Claim]
    calls: int  # How many the whole review takes.
    follows_a_review: bool
    by_the_whole: bool  # Each call is shown the whole sources, which a cache serves, and no claim its own passages.

    @property
    def needs_the_sources(self) -> bool:
        """Where code found no match, the passage that decides a claim may be anywhere."""
        return any(claim.verdict != "supported" for claim in self.claims)


def claims_to_judge(stated: Sequence[Claim], earlier: Judgements, part: int, *, sources_fit: bool) -> ClaimsToJudge:
    unjudged = [claim for claim in stated if earlier.of(claim) is None]
    evidence = sum(len(each.quote) for claim in unjudged for each in claim.evidence)
    by_the_whole = sources_fit and evidence > _MOST_EVIDENCE_CHARACTERS
    if not by_the_whole:  # Those that need the sources come together, so that most calls can do without them.
        unjudged.sort(key=lambda claim: claim.verdict == "supported")
    share = unjudged[part * CLAIMS_IN_A_CALL : (part + 1) * CLAIMS_IN_A_CALL]
    calls = min(math.ceil(len(unjudged) / CLAIMS_IN_A_CALL), _MOST_CALLS)
    return ClaimsToJudge(sorted(share, key=lambda claim: claim.start), calls, len(unjudged) < len(stated), by_the_whole)


def for_the_prompt(claims: Sequence[Claim], draft: str | None, *, with_evidence: bool) -> list[dict[str, object]]:
    """`draft` is given if the prompt leaves it out. Each claim then has the words before it, for its pronouns."""
    return [
        {
            "id": number,
            "text": excerpt(claim.text, _LONGEST_CLAIM),
            "before": draft and _words_before(claim, draft),
            "evidence": [
                {"source": each.source, "quote": one_line(each.quote)} for each in claim.evidence if with_evidence
            ],
        }
        for number, claim in enumerate(claims, 1)
    ]


def _words_before(claim: Claim, draft: str) -> str:
    return one_line(draft[max(claim.start - _CONTEXT_CHARACTERS, 0) : claim.start].rpartition("\n\n")[2])


def judgements_in(
    items: Sequence[object], claims: Sequence[Claim], sources: Sequence[Source]
) -> Iterator[tuple[Claim, Judgement]]:
    """A claim stays unjudged if the reviewer skipped it, or rested its verdict on words that no source has."""
    by_id = {str(number): claim for number, claim in enumerate(claims, 1)}
    for item in (each for each in items if isinstance(each, dict)):
        claim = by_id.pop(str(item.get("id")), None)
        verdict = _VERDICTS.get(str(item.get("verdict")).strip().lower())
        if claim is None or verdict is None:
            continue
        needs_a_quote = verdict in ("supported", "contradicted")
        passage = _passage_quoted(str(item.get("quote") or ""), claim, sources) if needs_a_quote else None
        if passage or not needs_a_quote:
            reason = excerpt(str(item.get("reason") or ""), LONGEST_QUOTE) or None
            yield claim, Judgement(by="model", verdict=verdict, evidence=passage, reason=reason)


def _passage_quoted(quote: str, claim: Claim, sources: Sequence[Source]) -> Evidence | None:
    """The same words may stand in several places, so those that code found for this claim are tried first."""
    for near in claim.evidence:
        if span := span_quoted(quote, near.quote):
            return evidence_at(sources, near.source, near.start + span[0], near.start + span[1])
    cited_first = sorted(range(1, len(sources) + 1), key=lambda number: number not in claim.cites)
    for number in cited_first:
        if span := span_quoted(quote, sources[number - 1].text):
            return evidence_at(sources, number, *span)
    return None
