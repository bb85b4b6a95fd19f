"""What a person should look at in a draft, worst first."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from copydesk.models.claims import Claim
from copydesk.models.views import Finding

# The findings of these checks are about what a claim states, and so belong beside its evidence.
CHECKS_OF_CLAIMS = ("claim", "number", "name", "quotation", "citation")


class Item(NamedTuple):
    """A claim with its open findings, or one finding that is about no claim."""

    claim: Claim | None
    findings: list[Finding]


def needing_attention(claims: Sequence[Claim], findings: Sequence[Finding]) -> list[Item]:
    """Conflicts, then the other open findings, then the claims with no source. Each kind is in reading order."""
    stated = [claim for claim in claims if claim.verdict != "no_claim"]
    starts = [claim.start for claim in stated]
    by_claim: defaultdict[int, list[Finding]] = defaultdict(list)
    items = []
    for found in findings:
        places = found.places if found.check in CHECKS_OF_CLAIMS else []
        nearest = ((bisect_right(starts, place.start) - 1, place) for place in places)
        about = {index for index, place in nearest if index >= 0 and stated[index].overlaps(place)}
        for index in about:
            by_claim[index].append(found)
        if not about and found.dismissed is None:
            items.append(Item(None, [found]))
    about_claims = []
    for index, claim in enumerate(stated):
        still_open = [found for found in by_claim[index] if found.dismissed is None]
        is_in_doubt = claim.verdict != "supported" and not claim.unchecked
        if still_open or (is_in_doubt and not by_claim[index]):
            about_claims.append(Item(claim, still_open))
    return sorted([*about_claims, *items], key=_rank)


def _rank(item: Item) -> int:
    if item.claim and item.claim.verdict == "contradicted":
        return 0
    return 1 if item.findings else 2
