"""A reader's verdict laid over code's, and the findings that follow from the verdicts."""

from collections.abc import Iterator, Sequence

from copydesk.models.claims import LONGEST_QUOTE, MOST_EVIDENCE, Claim, ClaimCounts, Evidence, Judgement
from copydesk.models.findings import finding
from copydesk.models.place import Place
from copydesk.models.views import Finding

# Code compares these by value, and a reader that finds the sentence plausible has not made them right.
_EXACT = ("number", "name", "speaker", "quotation")


def judged(claim: Claim, judgement: Judgement | None) -> Claim:
    if judgement is None or judgement.verdict is None:
        return claim
    has_exact_difference = any(difference.kind in _EXACT for difference in claim.differences)
    if has_exact_difference and judgement.verdict not in ("contradicted", claim.verdict):
        return claim
    if judgement.verdict == "no_claim" and _plainly_states_something(claim):
        return claim
    differences = claim.differences
    if judgement.verdict != "contradicted":
        differences = [difference for difference in differences if difference.kind != "negation"]
    return claim.model_copy(
        update={
            "verdict": judgement.verdict,
            "by": judgement.by,
            "reason": judgement.reason,
            "unchecked": False,
            "differences": differences,
            "evidence": _led_by(judgement.evidence, claim.evidence),
        }
    )


def _plainly_states_something(claim: Claim) -> bool:
    """A reader gives no quote for `no_claim`, so that verdict must not be able to hide a fault."""
    has_a_figure = any(character.isdigit() for character in claim.text)
    return bool(claim.cites or claim.differences) or has_a_figure or claim.verdict == "contradicted"


def _led_by(deciding: Evidence | None, found_by_code: list[Evidence]) -> list[Evidence]:
    if deciding is None:
        return found_by_code
    same = [each for each in found_by_code if each.source == deciding.source and each.overlaps(deciding)]
    others = [each for each in found_by_code if each not in same]
    # Code's passage is a whole sentence, with any differing figure or name marked, so it is the better one to show.
    around = (each for each in same if each.start <= deciding.start and deciding.end <= each.end)
    return [next(around, deciding), *others][:MOST_EVIDENCE]


def findings_of_verdicts(claims: Sequence[Claim]) -> Iterator[Finding]:
    """Those that a reader may bring or overrule. A wrong figure, name or quotation has a finding of its own."""
    for claim in claims:
        if code := _finding_code(claim):
            about = {"detail": claim.reason} if claim.reason else {}
            found = finding(code, check="claim", quote=claim.text[:LONGEST_QUOTE], **about)
            yield found.model_copy(update={"places": [Place(start=claim.start, end=claim.end)]})
    if unchecked := ClaimCounts.of(claims).unchecked:
        yield finding("claim.unchecked", claims=unchecked)


def _finding_code(claim: Claim) -> str | None:
    kinds = {difference.kind for difference in claim.differences}
    if claim.verdict in ("supported", "no_claim") or claim.unchecked or kinds.intersection(_EXACT):
        return None
    if claim.by != "code":
        return f"claim.{claim.by}.{claim.verdict}"
    if "negation" in kinds:
        return "claim.negation"
    # A sentence that cites nothing may be the writer's own, so it is marked on the page and raises no finding.
    return "claim.unsupported" if claim.cites else None
