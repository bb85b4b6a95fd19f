"""Which claims the model is asked about, and when its scores overrule code."""

from copydesk.local_judge.scores import Scores
from copydesk.models.claims import Claim, ClaimVerdict


def is_readable(claim: Claim, premise: str) -> bool:
    return claim.verdict != "no_claim" and bool(premise)


def verdict_from(scores: Scores, claim: Claim) -> ClaimVerdict | None:
    return "contradicted" if scores.contradiction > 0.5 else None
