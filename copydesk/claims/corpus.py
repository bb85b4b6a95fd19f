"""The sources that a claim is compared with, and the search for the passages that bear on it."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from rapidfuzz.distance import Indel

from copydesk.claims.figures.agreement import agrees
from copydesk.claims.figures.figure import Figure
from copydesk.claims.index import SourceIndex, letters_of
from copydesk.claims.passages import Passage

_MOST_POSTINGS = 800  # For one claim. The rarest terms are read first, so a search costs the same in any source.
_SHORTLIST = 24
_MOST_PASSAGES = 6
_ALREADY_COVERED = 0.3  # What a term is still worth once a better passage has it.
_UNKNOWN = 0.5  # What a word that no source has is worth, beside the rarest that one has.
_CITED = 1.25  # How much a passage gains by being in a source that the claim cites.
_WORTH_OF_THEIR_OWN = 0.25
_LONG_PASSAGE = 400  # With this many terms, a passage's score is halved.
_MOST_SPELLED_OUT = 200  # How many passages of a source are compared letter by letter, if none shares a term.


class Corpus:
    def __init__(self, indexes: Sequence[SourceIndex]) -> None:
        self.indexes = {index.number: index for index in indexes}
        self._size = sum(len(index.passages) for index in indexes)
        self._counts: dict[str, int] = {}
        self._weight_of = cache(self._rarity)

    def only(self, numbers: Collection[int]) -> "Corpus":
        return Corpus([index for number, index in self.indexes.items() if number in numbers])

    def count(self, term: str) -> int:
        """How many passages have it."""
        if term not in self._counts:
            self._counts[term] = sum(len(index.postings.get(term, ())) for index in self.indexes.values())
        return self._counts[term]

    def weight(self, terms: Iterable[str]) -> float:
        """A rare term says more about a subject than a common one."""
        return math.fsum(map(self._weight_of, terms))

    def overlap(self, ours: frozenset[str], theirs: frozenset[str]) -> float:
        """From 0 to 1. What only `theirs` has counts for little, since a draft leaves out much of its source."""
        shared = ours & theirs
        if not shared:
            return 0
        whole = (1 - _WORTH_OF_THEIR_OWN) * self.weight(ours) + _WORTH_OF_THEIR_OWN * self.weight(theirs)
        return self.weight(shared) / whole

    def _rarity(self, term: str) -> float:
        if count := self.count(term):
            return math.log(1 + (self._size + 1) / count)
        # A word that no source has is often the writer's own way to say the same thing. "<" marks a time or a role.
        return math.log(2 + self._size) * (1 if term.startswith("<") else _UNKNOWN)

    def has_wording(self, text: str) -> bool:
        letters = letters_of(text)
        return any(index.find(letters) >= 0 for index in self.indexes.values())

    def has_initials(self, acronym: str) -> bool:
        return any(acronym in index.initials for index in self.indexes.values())

    def passages_with(self, term: str) -> list[Passage]:
        """The first few in each source."""
        return [passage for index in self.indexes.values() for passage in index.postings.get(term, [])[:_SHORTLIST]]

    def figures_near(self, value: float) -> list[tuple[Figure, Passage]]:
        return [found for index in self.indexes.values() for found in index.figures_near(value)]

    def figures_agreeing_with(self, stated: Figure) -> list[tuple[Figure, Passage]]:
        values = sorted({stated.value, stated.written_value, stated.alternative or stated.value})
        return [found for value in values for found in self.figures_near(value) if agrees(stated, found[0])]

    def around(self, passage: Passage, before: int = 1, after: int = 1) -> list[Passage]:
        """The passage with its neighbours, in reading order."""
        passages = self.indexes[passage.source].passages
        return passages[max(passage.position - before, 0) : passage.position + after + 1]

    def search(self, claim: Passage, cited: Collection[int] = ()) -> list[Passage]:
        """Best first. Each later passage is chosen for what the earlier ones lack, since a claim may join several."""
        weights = {key: self.weight([key]) for key in claim.keys if self.count(key)}
        shared = {passage: claim.keys & passage.keys for passage in self._shortlist(weights, cited)}

        def score(passage: Passage) -> float:
            brevity = 1 / (1 + len(passage.terms) / _LONG_PASSAGE)
            return math.fsum(weights[key] for key in shared[passage]) * brevity * _preference(passage, cited)

        chosen: list[Passage] = []
        covered: set[str] = set()
        while shared and len(chosen) < _MOST_PASSAGES:
            chosen.append(best := max(shared, key=score))
            for key in shared.pop(best) - covered:
                weights[key] *= _ALREADY_COVERED
                covered.add(key)
        return chosen

    def nearest_in_spelling(self, claim: Passage) -> list[Passage]:
        """For a claim that shares no term with any passage. There is one at most."""
        passages = [passage for index in self.indexes.values() for passage in index.passages[:_MOST_SPELLED_OUT]]
        return heapq.nlargest(1, passages, key=lambda passage: Indel.normalized_similarity(claim.text, passage.text))

    def _shortlist(self, weights: dict[str, float], cited: Collection[int]) -> list[Passage]:
        scores: dict[Passage, float] = defaultdict(float)
        budget = _MOST_POSTINGS
        for key in sorted(weights, key=lambda key: (self.count(key), key)):
            share = max(budget // len(self.indexes), 10)
            for index in self.indexes.values():
                for passage in index.postings.get(key, [])[:share]:
                    scores[passage] += weights[key]
                    budget -= 1
        return heapq.nlargest(_SHORTLIST, scores, key=lambda passage: scores[passage] * _preference(passage, cited))


def _preference(passage: Passage, cited: Collection[int]) -> float:
    return _CITED if passage.source in cited else 1
