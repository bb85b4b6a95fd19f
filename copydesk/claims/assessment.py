"""One claim against one set of sources: every comparison, and the verdict that follows from them."""

from dataclasses import dataclass, replace

from copydesk.claims.comparisons.candidates import Candidates
from copydesk.claims.comparisons.chinese_places import place_mismatches
from copydesk.claims.comparisons.comparison import Comparison, Mismatch
from copydesk.claims.comparisons.figures import figure_mismatches
from copydesk.claims.comparisons.names import has_names_changed_round, name_mismatches
from copydesk.claims.comparisons.quotations import QuotationComparison
from copydesk.claims.comparisons.reversals import reversed_clauses, reversed_directions
from copydesk.claims.comparisons.speakers import speaker_mismatch
from copydesk.claims.comparisons.wording import coverage, gives_an_unknown_cause, is_enough
from copydesk.claims.figures.figure import COUNT, PERCENT
from copydesk.claims.passages import Passage
from copydesk.models.claims import ClaimVerdict

_SOME_OF_A_SOURCE = 0.25  # A source with this share of its wording in a language has something to say in it.
_SOME_OF_A_CLAIM = 0.35


@dataclass(frozen=True)
class Assessment:
    passages: list[Passage]  # Best first.
    mismatches: list[Mismatch]
    coverage: float
    is_matched: bool
    is_translated: bool

    @property
    def verdict(self) -> ClaimVerdict:
        if any(mismatch.contradicts for mismatch in self.mismatches):
            return "contradicted"
        return "supported" if self.is_matched and not self.mismatches else "unsupported"

    @property
    def has_differences(self) -> bool:
        return any(mismatch.difference for mismatch in self.mismatches)


def assess(comparison: Comparison) -> Assessment:
    if _is_translated(comparison):
        candidates = Candidates(replace(comparison, is_translated=True))
        mismatches = list(figure_mismatches(candidates))
        passages = _in_order(mismatches, [*candidates.supporting_passages, *comparison.nearest])
        return Assessment(passages, mismatches, 0, is_matched=False, is_translated=True)
    candidates, quotations = Candidates(comparison), QuotationComparison(comparison)
    quoted, supporting = quotations.quoted_passages, candidates.supporting_passages
    wrong_figures = list(figure_mismatches(candidates))
    mismatches = _one_for_each_place(
        [
            *wrong_figures,
            *filter(None, [speaker_mismatch(comparison, quoted)]),
            *name_mismatches(comparison),
            *place_mismatches(comparison),
            *quotations.mismatches(),
            *reversed_directions(candidates),
            # What is quoted word for word cannot be the reverse of its source.
            *(() if quoted or _counts_the_rest(candidates) else reversed_clauses(comparison)),
            *([Mismatch()] if gives_an_unknown_cause(comparison) or has_names_changed_round(comparison) else ()),
        ]
    )
    stated = sum(not figure.is_minor for figure in comparison.claim.figures)
    covered = coverage(comparison, max(stated - len(wrong_figures), 0))
    is_matched = is_enough(covered, comparison.claim) or _rests_on_figures(comparison, supporting)
    passages = _in_order(mismatches, [*quoted[:1], *comparison.nearest, *supporting])
    if not passages:
        shown = comparison.corpus.nearest_in_spelling(comparison.claim)
        return Assessment(shown, mismatches, covered, is_matched=False, is_translated=False)
    return Assessment(passages, mismatches, covered, is_matched, is_translated=False)


def _counts_the_rest(candidates: Candidates) -> bool:
    """Where 62% agree, "38% do not agree" is no reversal. If its figure is wrong, that is the fault to show."""
    denials = [clause for clause in candidates.comparison.claim.clauses if clause.negation]
    own = [
        stated
        for stated, found in candidates.agreeing.items()
        if not found and stated.unit in (COUNT, PERCENT) and stated.value > 1
    ]
    return any(clause.has(stated.start) for clause in denials for stated in own)


def _is_translated(comparison: Comparison) -> bool:
    """Whether the claim may rest on a passage in another language, and does not rest on one in its own."""
    claim = comparison.claim
    shares = [index.chinese_share for index in comparison.corpus.indexes.values()]
    foreign = [1 - share if claim.is_chinese else share for share in shares]
    if not claim.terms or max(foreign, default=0) < _SOME_OF_A_SOURCE:
        return False
    own = [passage for passage in comparison.nearest[:3] if passage.is_chinese == claim.is_chinese]
    if any(_shares_a_word_and_a_figure(passage, claim) for passage in own):
        return False
    return comparison.share_in(*own) < _SOME_OF_A_CLAIM


def _shares_a_word_and_a_figure(passage: Passage, claim: Passage) -> bool:
    return not claim.terms.isdisjoint(passage.terms) and any(figure.key in passage.keys for figure in claim.figures)


def _rests_on_figures(comparison: Comparison, supporting: list[Passage]) -> bool:
    """A heading or a row has few words besides its figures."""
    claim = comparison.claim
    return bool(supporting) and (claim.kind in ("heading", "row") or len(claim.terms) < 2)


def _one_for_each_place(mismatches: list[Mismatch]) -> list[Mismatch]:
    """A wrong figure in a quotation is one fault, and so is a wrong name that is also a wrong speaker."""
    kept: list[Mismatch] = []
    for mismatch in mismatches:
        new = mismatch.difference
        if not new or not any(_is_the_same_fault(mismatch, each) for each in kept):
            kept.append(mismatch)
    return kept


def _is_the_same_fault(new: Mismatch, old: Mismatch) -> bool:
    if not new.difference or not old.difference:
        return False
    return old.difference.start <= new.difference.start and new.difference.end <= old.difference.end


def _in_order(mismatches: list[Mismatch], rest: list[Passage]) -> list[Passage]:
    """A passage that differs is shown first, since it decides the verdict."""
    deciding = [each.passage for each in mismatches if each.passage and each.difference and each.difference.in_source]
    elsewhere = [each.passage for each in mismatches if each.passage]
    return list(dict.fromkeys([*deciding, *rest[:1], *elsewhere, *rest]))
