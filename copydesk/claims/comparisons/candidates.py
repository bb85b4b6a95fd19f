"""The figures in the sources that a claim's figures may stand for, ranked by how alike their subjects are."""

from dataclasses import dataclass
from functools import partial
from itertools import islice

from copydesk.claims.comparisons.comparison import Comparison
from copydesk.claims.comparisons.subjects import SAYS_NOTHING, clause_of, subject_of
from copydesk.claims.figures.agreement import agrees, digits_of, is_equal
from copydesk.claims.figures.figure import CALENDAR, COUNT, DATE, ORDINAL, PERCENT, POINTS, TIMES, YEAR, Figure
from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import terms_of

SAME_SUBJECT = 0.35  # From this likeness on, a source's figure is shown as the one that was meant.
SURELY_SAME_SUBJECT = 0.6
_WORTH_OF_WORDS_BESIDE, _WORTH_OF_AN_ANCHOR = 0.6, 0.25
_WORTH_OF_A_CLAUSE_ALONE = 0.8
_WORTH_OF_A_BARE_FIGURE = 0.7  # The source's figure has no words of its own, so only its passage can be compared.
_WORTH_OF_A_ROW_LABEL = 0.5
_FOR_THE_SAME_DIGITS, _FOR_COUNTING_THE_SAME, _AGAINST_ANOTHER_ROLE = 0.15, 0.1, 0.05
_FOR_THE_SAME_DATE = 0.25  # "June 2021" was more likely meant for "June 2022" than for a bare year.
# These bound the work for one figure, however many its sources have.
_MOST_NEARBY = 120
_MOST_RIVALS = 30
_MOST_AGREEING = 8


@dataclass(frozen=True)
class Candidate:
    figure: Figure
    passage: Passage

    @property
    def subject(self) -> frozenset[str]:
        return subject_of(self.figure, self.passage)


class Candidates:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self._claim, self._corpus = comparison, comparison.claim, comparison.corpus
        passages = dict.fromkeys([*comparison.nearest, *comparison.context]) if self._claim.figures else {}
        self.nearby = [Candidate(figure, passage) for passage in passages for figure in passage.figures][:_MOST_NEARBY]
        self._clauses = {stated: clause_of(stated, self._claim) for stated in self._claim.figures}
        self._shares: dict[Passage, float] = {}
        self._likenesses: dict[tuple[Figure, Figure], float] = {}
        # For each figure of the claim, those that have its value, the likeliest first.
        self.agreeing = {stated: self._agreeing_with(stated) for stated in self._claim.figures}
        self._stated_by: dict[Candidate, list[Figure]] = {}
        self._anchors: dict[Passage, set[Figure]] = {}  # The claim's figures that each passage has.
        for stated, agreeing in self.agreeing.items():
            for candidate in agreeing:
                self._stated_by.setdefault(candidate, []).append(stated)
                if not stated.is_minor:
                    self._anchors.setdefault(candidate.passage, set()).add(stated)
        for stated, agreeing in self.agreeing.items():
            agreeing.sort(key=partial(self.likeness, stated), reverse=True)

    @property
    def supporting_passages(self) -> list[Passage]:
        return [found[0].passage for stated, found in self.agreeing.items() if found and not stated.is_minor]

    def stated_by(self, candidate: Candidate) -> list[Figure]:
        """The claim's figures that have its value."""
        return self._stated_by.get(candidate, [])

    def rivals(self, stated: Figure) -> list[Candidate]:
        """Figures with another value, which the writer may have had in view. The likeliest is first."""
        rivals = (each for each in self.nearby if _could_be_meant(stated, each) and not agrees(stated, each.figure))
        return sorted(islice(rivals, _MOST_RIVALS), key=lambda rival: -self.fitness(stated, rival))

    def fitness(self, stated: Figure, rival: Candidate) -> float:
        """The likeness of the subjects, and more if a slip of the scale or the unit would explain the difference."""
        has_same_digits = stated.unit not in CALENDAR and digits_of(stated) == digits_of(rival.figure)
        counts_the_same = bool(stated.counted & rival.figure.counted)
        has_same_role = (stated.is_origin, stated.is_outcome) == (rival.figure.is_origin, rival.figure.is_outcome)
        return (
            self.likeness(stated, rival)
            + _FOR_THE_SAME_DIGITS * has_same_digits
            + _FOR_COUNTING_THE_SAME * counts_the_same
            + _FOR_THE_SAME_DATE * bool(stated.day and stated.day == rival.figure.day)
            - _AGAINST_ANOTHER_ROLE * (not has_same_role)
        )

    def likeness(self, stated: Figure, candidate: Candidate) -> float:
        """How alike the two subjects are, from 0 to 1: by the words beside the figures, and by the whole passages."""
        if (key := (stated, candidate.figure)) not in self._likenesses:
            self._likenesses[key] = self._likeness(stated, candidate)
        return self._likenesses[key]

    def is_related(self, passage: Passage) -> bool:
        """Whether it, a neighbour or its heading has any of the claim's words."""
        around = [each.terms for each in self._corpus.around(passage)]
        return any(not self._claim.terms.isdisjoint(terms) for terms in [*around, terms_of(passage.heading)])

    def _likeness(self, stated: Figure, candidate: Candidate) -> float:
        passage = candidate.passage
        # The claim's other figures tie it to a passage too, in any language.
        shared = self._anchors.get(passage, set())
        anchors = len(shared) - (stated in shared)
        if self.comparison.is_translated and passage.is_chinese != self._claim.is_chinese:
            return anchors / (anchors + 1)
        if passage not in self._shares:
            self._shares[passage] = self.comparison.share_in(passage, without=SAYS_NOTHING)
        share = 1 - (1 - self._shares[passage]) * (1 - _WORTH_OF_AN_ANCHOR) ** anchors
        own, theirs = subject_of(stated, self._claim), candidate.subject
        if not own or not theirs:
            return share * (_WORTH_OF_A_BARE_FIGURE if own else 1)
        in_its_clause = self._corpus.overlap(own & self._clauses[stated], theirs)
        beside = max(self._corpus.overlap(own, theirs), _WORTH_OF_A_CLAUSE_ALONE * in_its_clause)
        label = passage.terms_of_label
        # A claim that names a row means one of its cells, unless it gives a percentage that it may have worked out.
        if label and label <= own and (stated.unit != PERCENT or own & theirs > label or theirs == label):
            beside = max(
                beside, _WORTH_OF_A_ROW_LABEL + (1 - _WORTH_OF_A_ROW_LABEL) * self._corpus.overlap(theirs, own)
            )
        return _WORTH_OF_WORDS_BESIDE * beside + (1 - _WORTH_OF_WORDS_BESIDE) * share

    def _agreeing_with(self, stated: Figure) -> list[Candidate]:
        found = list(islice((each for each in self.nearby if agrees(stated, each.figure)), _MOST_AGREEING))
        if not stated.is_minor and len(found) < _MOST_AGREEING:
            anywhere = [Candidate(*each) for each in self._corpus.figures_agreeing_with(stated)]
            anywhere.sort(key=lambda candidate: -len(candidate.passage.terms & self._claim.terms))
            found += islice((each for each in anywhere if self._is_no_coincidence(stated, each)), _MOST_AGREEING)
        return list(dict.fromkeys(found))

    def _is_no_coincidence(self, stated: Figure, candidate: Candidate) -> bool:
        """A long source has some value near any round figure, so a passage on another subject needs the very value."""
        is_exact = stated.unit == candidate.figure.unit and is_equal(stated.value, candidate.figure.value)
        if is_exact or stated.unit in CALENDAR:
            return True
        return candidate.passage.is_chinese != self._claim.is_chinese or self.is_related(candidate.passage)


def _could_be_meant(stated: Figure, candidate: Candidate) -> bool:
    known = candidate.figure
    units = {stated.unit, known.unit}
    if len(units) > 1:
        if not units.isdisjoint((*CALENDAR, ORDINAL)):
            return False
        if COUNT not in units:
            return is_equal(stated.written_value, known.written_value)  # The right number, in the wrong unit.
        count = stated if stated.unit == COUNT else known
        return not count.counted and not count.is_minor and units.isdisjoint((PERCENT, POINTS, TIMES))
    if stated.unit == DATE:  # "March" does not contradict "15 March".
        return bool(known.value % 100) or stated.value // 100 != known.value // 100
    if stated.unit == YEAR:
        return known.step <= stated.step
    if stated.unit not in (COUNT, ORDINAL) or stated.counted & known.counted:
        return True
    if candidate.passage.cells and stated.counted & candidate.subject:
        return True
    return stated.unit == COUNT and not stated.is_minor and not known.is_minor
