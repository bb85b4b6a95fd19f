"""What each comparison of a claim with its sources is given, and what it returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from copydesk.claims.corpus import Corpus
from copydesk.claims.passages import Passage
from copydesk.editorial.places import Span
from copydesk.models.claims import Difference, DifferenceKind

CLOSE_WORDING = 0.5  # With this share of a claim's wording, a passage is taken to be about the same thing.


@dataclass(frozen=True)
class Comparison:
    claim: Passage
    corpus: Corpus
    supplied: Corpus  # The brief and the like. What is found there is no fault, though it is no evidence.
    nearest: list[Passage]  # Best first.
    lead_in: Passage | None = None  # What stands before the claim in the draft.
    follower: Passage | None = None
    earlier: Sequence[Passage] = ()  # The passages that the claim before it rests on.
    is_translated: bool = False  # The claim's words cannot be compared with those of its sources.

    @cached_property
    def context(self) -> list[Passage]:
        """The three nearest passages, and then their neighbours, to which a pronoun may refer."""
        best = self.nearest[:3]
        return list(dict.fromkeys([*best, *(each for passage in best for each in self.corpus.around(passage))]))

    def share_in(self, *passages: Passage, without: Iterable[str] = ()) -> float:
        """How much of the claim's wording these passages have, from 0 to 1."""
        terms = self.claim.terms.difference(without)
        found = {term for passage in passages for term in terms & passage.terms}
        return self.corpus.weight(found) / self.corpus.weight(terms) if terms else 0


@dataclass(frozen=True)
class Mismatch:
    """A reason why a claim is not supported."""

    difference: Difference | None = None  # None if it is only a doubt, which is not worth a finding.
    passage: Passage | None = None
    mark: Span | None = None  # Where that passage differs.
    contradicts: bool = False


def missing(kind: DifferenceKind, claim: Passage, span: Span) -> Mismatch:
    """The sources have nothing like this part of the claim."""
    return Mismatch(Difference(kind=kind, start=span[0], end=span[1], text=claim.between(*span)))


def differing(
    kind: DifferenceKind,
    claim: Passage,
    span: Span,
    passage: Passage,
    mark: Span,
    *,
    replacement: str | None,
    contradicts: bool,
) -> Mismatch:
    """The passage has something else, at `mark`."""
    difference = Difference(
        kind=kind,
        start=span[0],
        end=span[1],
        text=claim.between(*span),
        in_source=" ".join(passage.between(*mark).split()),
        source=passage.source,
        replacement=replacement,
    )
    return Mismatch(difference, passage, mark, contradicts)
