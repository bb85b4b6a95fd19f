"""What a draft states, sentence by sentence, beside the passages of its sources that bear on it."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from copydesk.models.base import Model
from copydesk.models.place import Place

LONGEST_QUOTE = 400
MOST_EVIDENCE = 3

ClaimVerdict = Literal["supported", "contradicted", "unsupported", "no_claim"]
Reader = Literal["local", "model"]
DifferenceKind = Literal["number", "name", "speaker", "negation", "quotation", "citation"]


class Evidence(Place):
    """A passage of a source."""

    source: int = Field(description="The source's number, from 1.")
    quote: str = Field(description=f"The source's own text, of {LONGEST_QUOTE} characters at most.")
    name: str = Field("", description="The source's label, or else its name.")
    page: int | None = Field(None, description="The page or slide that it begins on.")
    header: str | None = Field(None, description="The first row of its table, if it is a later row.")
    marks: list[Place] = Field([], description="Where it differs from the claim, in the source's text.")


class Difference(Place):
    """A part of a claim that its sources do not bear out, as code found it."""

    kind: DifferenceKind
    text: str = Field(description="What the draft has.")
    in_source: str | None = Field(None, description="What the source has instead. Null if it has nothing like it.")
    source: int | None = Field(None, description="The number of that source.")
    replacement: str | None = Field(None, description="What could take the place of `text`.")


class Claim(Place):
    """A sentence, a list item or a table's row. From code, `supported` means that it matches, not that it is true."""

    text: str
    verdict: ClaimVerdict
    by: Literal["code", Reader] = Field("code", description="`local` is the local judge, `model` the facts reviewer.")
    evidence: list[Evidence] = Field([], description=f"Best first, {MOST_EVIDENCE} at most.")
    differences: list[Difference] = []
    cites: list[int] = Field([], description="The sources that it cites, by number.")
    unchecked: bool = Field(
        False, description="It is `unsupported` only because code cannot compare it with sources in another language."
    )
    reason: str | None = Field(None, description="Why the facts reviewer gave its verdict.")

    @property
    def shown_as(self) -> ClaimVerdict | Literal["unchecked", "differs"]:
        """It `differs` if a passage has something else in its place, and code is not sure that it is a conflict."""
        if self.unchecked:
            return "unchecked"
        has_a_rival = any(difference.in_source for difference in self.differences if difference.kind != "citation")
        return "differs" if self.verdict == "unsupported" and has_a_rival else self.verdict


class Judgement(Model):
    """What a reader made of one claim. It is kept by the claim's text, so that no claim is judged twice."""

    by: Reader
    verdict: ClaimVerdict | None  # None if the reader was not sure enough to overrule code.
    evidence: Evidence | None = None  # The passage that decided it.
    reason: str | None = None


class ClaimCounts(Model):
    supported: int = 0
    contradicted: int = 0
    unsupported: int = 0
    unchecked: int = Field(0, description="These are not counted as `unsupported`.")
    judged: int = Field(0, description="Of all these, how many have a reader's verdict in place of code's.")
    awaiting_judge: int = Field(0, description="How many the local judge has yet to read.")

    @classmethod
    def of(cls, claims: Iterable[Claim], awaiting_judge: int = 0) -> Self:
        stated = [claim for claim in claims if claim.verdict != "no_claim"]
        verdicts = Counter("unchecked" if claim.unchecked else claim.verdict for claim in stated)
        judged = sum(claim.by != "code" for claim in stated)
        return cls.model_validate({**verdicts, "judged": judged, "awaiting_judge": awaiting_judge})
