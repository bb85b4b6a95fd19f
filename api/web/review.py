"""A draft's claims and findings as an editor goes through them: which belong together, and what comes first."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from api.web.draft_html import in_reading_order
from api.web.marks import Mark
from copydesk.claims.attention import CHECKS_OF_CLAIMS, needing_attention
from copydesk.claims.shared_words import passages_needed
from copydesk.common.text import fingerprint
from copydesk.editorial.places import placed
from copydesk.models.claims import Claim, ClaimCounts, Evidence
from copydesk.models.place import Place
from copydesk.models.views import Finding

# The page holds the passages of each claim that it marks, so that choosing one asks nothing of the desk.
_MOST_CLAIMS = 1000
_WORST_FIRST = ("contradicted", "unsupported", "supported")


@dataclass
class ListedFinding:
    number: int
    finding: Finding
    claim: "MarkedClaim | None" = None  # The one that its first place lies in.

    @property
    def is_open(self) -> bool:
        return self.finding.dismissed is None

    @property
    def is_part_of_its_claim(self) -> bool:
        return self.claim is not None and self.finding.check in CHECKS_OF_CLAIMS

    @property
    def card(self) -> str:
        """The id of the card that shows it. Unlike its number, that outlasts an edit."""
        if self.claim and self.is_part_of_its_claim:
            return self.claim.card
        return f"finding-{self.finding.id}"


@dataclass
class MarkedClaim:
    number: int
    claim: Claim
    findings: list[ListedFinding] = field(default_factory=list)

    @property
    def card(self) -> str:
        return f"claim-{self.number}"

    @property
    def state(self) -> str:
        return "unchecked" if self.claim.unchecked else self.claim.verdict

    @property
    def passages(self) -> tuple[list[Evidence], list[Evidence]]:
        """Those that are shown at once, and those that are folded away."""
        needed = passages_needed(self.claim)
        return needed, [passage for passage in self.claim.evidence if passage not in needed]

    @property
    def is_dismissed(self) -> bool:
        return bool(self.findings) and not any(listed.is_open for listed in self.findings)


class Review:
    def __init__(
        self, content: str, claims: Sequence[Claim], counts: ClaimCounts | None, findings: Sequence[Finding]
    ) -> None:
        self.content = content
        self.counts = counts
        stated = [MarkedClaim(number, claim) for number, claim in enumerate(claims, 1) if claim.verdict != "no_claim"]
        worst = sorted(stated, key=lambda marked: _WORST_FIRST.index(marked.claim.verdict))[:_MOST_CLAIMS]
        self.claims = sorted(worst, key=lambda marked: marked.claim.start)
        self.unmarked_claims = len(stated) - len(worst)
        in_order = in_reading_order([placed(found, content) for found in findings], content)
        self.findings = [self._listed(number, found) for number, found in enumerate(in_order, 1)]

    def _listed(self, number: int, found: Finding) -> ListedFinding:
        claims = {marked.number: marked for place in found.places if (marked := self._claim_at(place))}
        listed = ListedFinding(number, found, self._claim_at(found.places[0]) if found.places else None)
        if found.check in CHECKS_OF_CLAIMS:
            for marked in claims.values():
                marked.findings.append(listed)
        return listed

    def _claim_at(self, place: Place) -> MarkedClaim | None:
        begun = bisect_right(self.claims, place.start, key=lambda marked: marked.claim.start)
        nearest = self.claims[max(begun - 1, 0) : begun + 1]
        return next((marked for marked in nearest if marked.claim.overlaps(place)), None)

    @property
    def open_findings(self) -> list[ListedFinding]:
        return [listed for listed in self.findings if listed.is_open]

    @property
    def open_conflicts(self) -> list[MarkedClaim]:
        return [marked for marked in self.claims if marked.state == "contradicted" and not marked.is_dismissed]

    @property
    def steps(self) -> list[str]:
        """The ids of the cards to step through, worst first."""
        claim_cards = {marked.claim.start: marked.card for marked in self.claims}
        finding_cards = {listed.finding.id: listed.card for listed in self.findings}
        items = needing_attention([each.claim for each in self.claims], [each.finding for each in self.findings])
        cards = (claim_cards[item.claim.start] if item.claim else finding_cards[item.findings[0].id] for item in items)
        return list(dict.fromkeys(cards))

    @property
    def marks(self) -> Iterator[Mark]:
        for marked in self.claims:
            state = f"{marked.state} dismissed" if marked.is_dismissed else marked.state
            yield Mark(marked.claim.start, marked.claim.end, "claim", marked.number, state)
            for difference in marked.claim.differences:
                yield Mark(difference.start, difference.end, "difference")
        for listed in self.findings:
            is_highlighted = listed.is_open and not listed.is_part_of_its_claim
            state = "" if listed.is_open else "dismissed"
            for place in listed.finding.places:
                yield Mark(place.start, place.end, "finding" if is_highlighted else "number", listed.number, state)

    @property
    def version(self) -> str:
        """It changes with whatever can change while a gate stays open."""
        verdicts = [(marked.state, marked.claim.by) for marked in self.claims]
        findings = [(listed.card, listed.is_open) for listed in self.findings]
        return fingerprint([verdicts, findings, self.counts and self.counts.awaiting_judge])[:12]
