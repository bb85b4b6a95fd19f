"""Compares each figure of a claim with the figure that its sources give for the same subject."""

from collections.abc import Iterator
from dataclasses import dataclass

from copydesk.claims.comparisons.comparison import Comparison, Mismatch, differing, missing
from copydesk.claims.comparisons.subjects import ORIGIN, kind_of, subject_of
from copydesk.claims.figures.agreement import agrees, digits_of, is_equal
from copydesk.claims.figures.arithmetic import can_be_worked_out, speaks_of_arithmetic
from copydesk.claims.figures.figure import CALENDAR, COUNT, DATE, ORDINAL, PERCENT, YEAR, Figure
from copydesk.claims.figures.replacement import replacement_for
from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import terms_of
from copydesk.models.claims import Difference

_SAME_SUBJECT = 0.35  # From this likeness on, a source's figure is shown as the one that was meant.
_SURELY_SAME_SUBJECT = 0.55
_MOST_CANDIDATES = 120
_LONGEST_COLUMN = 60


@dataclass(frozen=True)
class Candidate:
    """A figure in a source that one in the claim may stand for."""

    figure: Figure
    passage: Passage

    @property
    def subject(self) -> frozenset[str]:
        return subject_of(self.figure, self.passage)


class FigureComparison:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._claim, self._corpus = comparison, comparison.claim, comparison.corpus
        passages = dict.fromkeys([*comparison.nearest, *comparison.context]) if self._claim.figures else {}
        nearby = [Candidate(figure, passage) for passage in passages for figure in passage.figures]
        self._nearby = nearby[:_MOST_CANDIDATES]
        self._shares: dict[Passage, float] = {}
        self._agreeing = {stated: self._agreeing_with(stated) for stated in self._claim.figures}

    @property
    def supporting_passages(self) -> list[Passage]:
        return [found[0].passage for stated, found in self._agreeing.items() if found and not stated.is_minor]

    def mismatches(self) -> Iterator[Mismatch]:
        for stated, agreeing in self._agreeing.items():
            mismatch = self._on_the_wrong_subject(stated, agreeing) if agreeing else self._unmatched(stated)
            if mismatch and self._comparison.supplied.figures_agreeing_with(stated) and not agreeing:
                # A date from the brief or from a source's details only says when, and leaves the claim as it is.
                mismatch = None if stated.unit in CALENDAR and not mismatch.contradicts else Mismatch()
            if mismatch:
                yield mismatch

    def _agreeing_with(self, stated: Figure) -> list[Candidate]:
        """The likeliest first."""
        found = [candidate for candidate in self._nearby if agrees(stated, candidate.figure)]
        if not stated.is_minor:
            anywhere = (Candidate(*each) for each in self._corpus.figures_agreeing_with(stated)[:_MOST_CANDIDATES])
            found += [each for each in anywhere if each not in found and self._is_no_coincidence(stated, each)]
        return sorted(found, key=lambda candidate: -self._likeness(stated, candidate))

    def _is_no_coincidence(self, stated: Figure, candidate: Candidate) -> bool:
        """A long source has some value near any round figure, so a distant passage must have the very value."""
        is_exact = stated.unit == candidate.figure.unit and is_equal(stated.value, candidate.figure.value)
        is_foreign = candidate.passage.is_chinese != self._claim.is_chinese
        return is_exact or is_foreign or stated.unit in CALENDAR or self._is_related(candidate.passage)

    def _is_related(self, passage: Passage) -> bool:
        around = [each.terms for each in self._corpus.around(passage)]
        return any(not self._claim.terms.isdisjoint(terms) for terms in [*around, terms_of(passage.heading)])

    def _likeness(self, stated: Figure, candidate: Candidate) -> float:
        """How alike the two subjects are, from 0 to 1: by the words beside the figures, and by the whole passages."""
        passage = candidate.passage
        if passage.is_chinese != self._claim.is_chinese and self._comparison.is_translated:
            others = [figure for figure in self._claim.figures if figure is not stated and not figure.is_minor]
            shared = sum(any(agrees(other, known) for known in passage.figures) for other in others)
            return shared / (len(others) + 1)
        if passage not in self._shares:
            self._shares[passage] = self._comparison.share_in(passage)
        own, theirs = subject_of(stated, self._claim), candidate.subject
        shared_weight, weight = self._corpus.weight(own & theirs), self._corpus.weight
        beside = shared_weight / ((2 * weight(own) + weight(theirs)) / 3) if shared_weight else 0
        if not own or not theirs:
            beside = self._shares[passage] * (0.5 if own else 1)
        return 0.6 * beside + 0.4 * self._shares[passage]

    def _rivals(self, stated: Figure) -> list[Candidate]:
        """The figures that the writer may have had in view and got wrong, the likeliest first."""
        rivals = [each for each in self._nearby if _could_be_meant(stated, each) and not agrees(stated, each.figure)]
        rivals = [rival for rival in rivals if not self._is_spoken_for(rival, stated)]
        return sorted(rivals, key=lambda rival: -self._fitness(stated, rival))

    def _fitness(self, stated: Figure, rival: Candidate) -> float:
        has_same_digits = digits_of(stated) == digits_of(rival.figure) and stated.unit not in CALENDAR
        counts_the_same = bool(stated.counted & rival.figure.counted)
        return self._likeness(stated, rival) + 0.2 * has_same_digits + 0.1 * counts_the_same

    def _is_spoken_for(self, rival: Candidate, stated: Figure) -> bool:
        """Whether another figure of the claim states this one, and has the better right to it."""
        return any(
            other is not stated
            and rival in agreeing
            and self._likeness(other, rival) >= self._likeness(stated, rival) - 0.05
            for other, agreeing in self._agreeing.items()
        )

    def _unmatched(self, stated: Figure) -> Mismatch | None:
        rival = next(iter(self._rivals(stated)), None)
        fitness = self._fitness(stated, rival) if rival else 0
        # Some pair of amounts gives nearly any percentage, so the source's own percentage is believed first.
        is_stated_outright = stated.unit == PERCENT and fitness >= _SURELY_SAME_SUBJECT
        may_be_derived = not is_stated_outright or speaks_of_arithmetic(self._claim.text)
        if may_be_derived and can_be_worked_out(stated, self._claim.text, self._operands(stated)):
            return None
        if stated.is_minor:
            is_one = stated.written_value == 1 and stated.unit not in CALENDAR  # "One" is seldom a count.
            is_sure = rival and fitness >= _SURELY_SAME_SUBJECT and not is_one
            return self._differing(stated, rival, True) if rival and is_sure else None
        if misscaled := self._with_another_scale(stated):
            return self._differing(stated, misscaled, True)
        if rival and fitness >= _SAME_SUBJECT:
            return self._differing(
                stated, rival, fitness >= _SURELY_SAME_SUBJECT and not self._comparison.is_translated
            )
        return missing("number", self._claim, (stated.start, stated.end))

    def _with_another_scale(self, stated: Figure) -> Candidate | None:
        """Finds 1280万 for "1,280 million". Between languages, the digits are all that there is to go by."""
        if not self._comparison.is_translated or len(digits_of(stated)) < 2 or stated.unit in (*CALENDAR, PERCENT):
            return None
        for value in (stated.value * 10.0**power for power in (-1, 1, -2, 2, -3, 3, -4, 4)):
            for figure, passage in self._corpus.figures_near(value):
                if is_equal(figure.value, value) and figure.unit == stated.unit and (figure.scale or stated.scale):
                    return Candidate(figure, passage)
        return None

    def _operands(self, stated: Figure) -> list[list[Figure]]:
        """The groups of figures from which this one may have been worked out."""
        own = [figure for figure, agreeing in self._agreeing.items() if agreeing]
        best = list(dict.fromkeys([*self._comparison.nearest[:3], *self.supporting_passages[:3]]))
        groups = [own, *(passage.figures for passage in best)]
        if stated.unit != PERCENT or len(digits_of(stated)) > 2 or sum(map(len, groups)) <= 6:
            groups.append([figure for passage in best for figure in passage.figures])
        if best and not best[0].cells:
            groups.append([figure for passage in self._corpus.around(best[0]) for figure in passage.figures])
        if lead_in := self._comparison.lead_in:
            groups.append([*own, *lead_in.figures])
        if row := next((passage for passage in best if passage.cells), None):
            groups += self._columns_of(row, best)
        return groups

    def _columns_of(self, row: Passage, best: list[Passage]) -> list[list[Figure]]:
        """Each column of the row's table: whole, in the nearest rows alone, and as a total beside the other totals."""
        headers = [cell.header for cell in row.cells]
        around = self._corpus.around(row, _LONGEST_COLUMN, _LONGEST_COLUMN)
        rows = [each for each in around if each.kind == "row" and [cell.header for cell in each.cells] == headers]
        columns = [[_figures_in_column(each, at) for each in rows] for at in range(len(headers))]
        whole = [[figure for cell in column for figure in cell] for column in columns]
        nearest = [
            [figure for each in best if each in rows for figure in _figures_in_column(each, at)]
            for at in range(len(headers))
        ]
        totals = [Figure(0, 0, "", sum(each.value for each in column), column[0].unit) for column in whole if column]
        return [*whole, *nearest, totals]

    def _on_the_wrong_subject(self, stated: Figure, agreeing: list[Candidate]) -> Mismatch | None:
        """A true figure may be said of the wrong thing."""
        if stated.unit == YEAR and (rival := self._same_day_in_another_year(stated, agreeing)):
            return self._differing(stated, rival, True)
        if self._comparison.is_translated or (stated.is_minor and not stated.counted):
            return None
        for rival in self._rivals(stated)[:3]:
            is_alike = self._likeness(stated, rival) >= _SAME_SUBJECT
            if is_alike and all(self._is_meant_instead(stated, rival, each) for each in agreeing):
                if not can_be_worked_out(stated, self._claim.text, self._operands(stated)[:1]):
                    return self._differing(stated, rival, self._likeness(stated, rival) >= _SURELY_SAME_SUBJECT)
        is_well_matched = self._comparison.share_in(*self._comparison.nearest[:2]) >= 0.5
        if stated.unit in CALENDAR or not is_well_matched or any(self._is_related(each.passage) for each in agreeing):
            return None
        figure, passage = agreeing[0].figure, agreeing[0].passage
        if passage.is_chinese != self._claim.is_chinese or can_be_worked_out(
            stated, self._claim.text, self._operands(stated)
        ):
            return None
        elsewhere = Difference(
            kind="number", start=stated.start, end=stated.end, text=stated.text, source=passage.source
        )
        return Mismatch(elsewhere, passage, (figure.start, figure.end))

    def _is_meant_instead(self, stated: Figure, rival: Candidate, agreeing: Candidate) -> bool:
        """Whether the words beside the figure are those that set the rival apart, and not those of its own value."""
        own, weight = subject_of(stated, self._claim), self._corpus.weight
        of_the_rival, of_the_value = rival.subject - agreeing.subject, agreeing.subject - rival.subject
        if rival.passage is agreeing.passage and self._are_swapped(stated, rival, agreeing):
            return True
        if stated.unit in CALENDAR and rival.passage is not agreeing.passage:
            return self._likeness(stated, rival) >= 0.75 and self._likeness(stated, agreeing) < 0.3
        for_the_rival, for_the_value = weight(own & of_the_rival - {ORIGIN}), weight(own & of_the_value)
        if not for_the_rival or not of_the_value - {ORIGIN} or for_the_value > for_the_rival / 4:
            return False
        return for_the_rival >= 0.6 * min(weight(of_the_rival), weight(own - (rival.subject & agreeing.subject)))

    def _are_swapped(self, stated: Figure, rival: Candidate, agreeing: Candidate) -> bool:
        """Whether this figure and another of the claim each have the words that the source gives to the other."""
        for other, candidates in self._agreeing.items():
            if other is not stated and rival in candidates:
                own, others = subject_of(stated, self._claim), subject_of(other, self._claim)
                mine, theirs = own - others, others - own
                crossed = len(mine & (rival.subject - agreeing.subject)) + len(
                    theirs & (agreeing.subject - rival.subject)
                )
                straight = len(mine & (agreeing.subject - rival.subject)) + len(
                    theirs & (rival.subject - agreeing.subject)
                )
                is_plain = crossed > 1 or (
                    stated.is_origin != other.is_origin and rival.figure.is_origin == stated.is_origin
                )
                if crossed and not straight and is_plain:
                    return True
        return False

    def _same_day_in_another_year(self, stated: Figure, agreeing: list[Candidate]) -> Candidate | None:
        if not stated.day or not stated.day % 100 or any(each.figure.day == stated.day for each in agreeing):
            return None
        same_day = (each for each in self._nearby if each.figure.day == stated.day)
        return next((each for each in same_day if self._shares.get(each.passage, 0) >= _SAME_SUBJECT), None)

    def _differing(self, stated: Figure, rival: Candidate, is_sure: bool) -> Mismatch:
        known = rival.figure
        replacement = replacement_for(stated, known, self._claim.is_chinese)
        span, mark = (stated.start, stated.end), (known.start, known.end)
        return differing("number", self._claim, span, rival.passage, mark, replacement=replacement, contradicts=is_sure)


def _could_be_meant(stated: Figure, candidate: Candidate) -> bool:
    known = candidate.figure
    if kind_of(stated) != kind_of(known):
        if {stated.unit, known.unit} & {*CALENDAR, ORDINAL}:
            return False
        if COUNT not in (stated.unit, known.unit):
            return is_equal(stated.written_value, known.written_value)  # The right number, in the wrong unit.
        count = stated if stated.unit == COUNT else known
        return not count.counted and not count.is_minor and PERCENT not in (stated.unit, known.unit)
    if stated.unit == DATE:
        return bool(known.value % 100) or stated.value // 100 != known.value // 100
    if stated.unit not in (COUNT, ORDINAL):
        return known.step <= stated.step if stated.unit == YEAR else True
    if stated.counted & known.counted or (candidate.passage.cells and stated.counted & candidate.subject):
        return True
    return not stated.is_minor and not known.is_minor and stated.unit == COUNT


def _figures_in_column(row: Passage, column: int) -> list[Figure]:
    cell = row.cells[column]
    return [figure for figure in row.figures if cell.start <= figure.start < cell.start + len(cell.text)]
