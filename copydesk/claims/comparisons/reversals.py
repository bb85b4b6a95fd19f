"""Finds a claim that has its source's words and says the opposite, by a negation or by a word such as "fell"."""

from collections.abc import Iterator

from copydesk.claims.comparisons.candidates import SAME_SUBJECT, Candidates
from copydesk.claims.comparisons.comparison import Comparison, Mismatch, differing
from copydesk.claims.figures.figure import CALENDAR, Figure
from copydesk.claims.passages import Passage
from copydesk.claims.text.clauses import Clause
from copydesk.claims.text.opposites import IMPLIED_NEGATION, NEGATION, NEGATIVE_PREFIX, RISE_AND_FALL, Pole
from copydesk.claims.text.terms import term_for, terms_of
from copydesk.editorial.places import Span

_SAME_STATEMENT = 0.55
_SURELY_SAME_STATEMENT = 0.75
_NEARLY_AS_ALIKE = 0.8  # As a share of the best likeness.
_RELATED_SUBJECT = 0.2
_NEXT_WORD = 2  # Characters after a negation, as in 不会上涨.


def reversed_directions(candidates: Candidates) -> Iterator[Mismatch]:
    """Finds "rose 4%" for "fell 4%". The shared figure shows that both are about the same change."""
    claim = candidates.comparison.claim
    for stated, agreeing in candidates.agreeing.items():
        if stated.is_minor or stated.unit in CALENDAR or not agreeing or not (ours := _direction_of(stated, claim)):
            continue
        best = candidates.likeness(stated, agreeing[0])
        alike = [
            each
            for each in agreeing
            if candidates.likeness(stated, each) >= max(_NEARLY_AS_ALIKE * best, _RELATED_SUBJECT)
        ]
        theirs = [_direction_of(each.figure, each.passage) for each in alike]
        if theirs and theirs[0] and all(each and each[0] != ours[0] for each in theirs):
            passage, mark = alike[0].passage, theirs[0][1]
            yield differing(
                "negation", claim, ours[1], passage, mark, replacement=None, contradicts=best >= SAME_SUBJECT
            )


def _direction_of(figure: Figure, passage: Passage) -> tuple[int, Span] | None:
    """The side and the place of the word, in the figure's own clause, that says whether it is a rise or a fall."""
    clause = next((each for each in passage.clauses if each.has(figure.start)), None)
    poles = [pole for pole in clause.poles if pole.pair == RISE_AND_FALL] if clause else []
    if not clause or clause.negation or len({pole.side for pole in poles}) != 1:
        return None
    return poles[0].side, clause.span_of(poles[0].start, poles[0].end)


def reversed_clauses(comparison: Comparison) -> Iterator[Mismatch]:
    claim = comparison.claim
    theirs = [(clause, passage) for passage in comparison.nearest[:3] for clause in passage.clauses]
    for ours in claim.clauses:
        scored = [(_likeness(ours, clause, comparison), clause, passage) for clause, passage in theirs]
        scored.sort(key=lambda each: -each[0])
        alike = [each for each in scored if each[0] >= max(_NEARLY_AS_ALIKE * scored[0][0], _SAME_STATEMENT)]
        places = [_opposition(ours, claim, clause, passage) for _, clause, passage in alike]
        # A source may say both things, of different times or places, so every clause that is alike must differ.
        if places and places[0] and all(places):
            (likeness, clause, passage), (span, mark) = alike[0], places[0]
            is_sure = likeness >= _SURELY_SAME_STATEMENT and len(ours.terms & clause.terms) >= 3
            yield differing("negation", claim, span, passage, mark, replacement=None, contradicts=is_sure)
        elif claim.kind != "heading" and _is_in_doubt(ours, comparison):
            yield Mismatch()


def _likeness(ours: Clause, theirs: Clause, comparison: Comparison) -> float:
    has_enough_in_common = len(ours.terms & theirs.terms) > 1 or ours.terms == theirs.terms
    return comparison.corpus.overlap(ours.terms, theirs.terms) if has_enough_in_common else 0


def _opposition(ours: Clause, claim: Passage, theirs: Clause, passage: Passage) -> tuple[Span, Span] | None:
    """Where each says the opposite of the other. A negation and an opposite word cancel out."""
    opposed = _opposed_words(ours, theirs)
    negation = ours.negation or theirs.negation
    if not negation or (ours.negation and theirs.negation):
        return opposed
    denying, affirming, affirmed_in = (ours, theirs, passage) if ours.negation else (theirs, ours, claim)
    if opposed or IMPLIED_NEGATION.search(affirming.text):
        return None
    # Both must speak of the same thing before the negation, and say the same of it afterwards.
    subject, denied = terms_of(denying.text[: negation.start()]), terms_of(denying.text[negation.end() :])
    affirmed = set(terms_of(affirming.text))
    opening = denying.text[: negation.start()].strip()  # A subject such as "it" or 该药 has no terms.
    opens_alike = bool(opening) and affirming.text.lstrip().startswith(opening)
    is_same_subject = (
        not affirmed_in.terms.isdisjoint(subject)
        if subject
        else denying is ours or opens_alike or (negation[0].lower() == "no" and affirmed >= set(denied))
    )
    reach = 1 if negation[0].lower() in ("without", "except") else 2  # These deny only the word after them.
    has_its_words = not affirmed.isdisjoint(denied[:reach]) and 2 * len(affirmed & set(denied)) >= len(set(denied))
    if not is_same_subject or not (has_its_words or _denies_only_a_change_of(affirming, denying, negation.end())):
        return None
    if NEGATION.search(affirmed_in.between(affirming.start - 40, affirming.start)):
        return None  # The negation may reach over from the clause before, as in "does not cover fire and theft".
    denial = denying.span_of(*negation.span())
    return (denial, theirs.span) if ours.negation else (ours.span, denial)


def _denies_only_a_change_of(affirming: Clause, denying: Clause, after: int) -> bool:
    """As "will not rise" does of "will increase": the words differ, and the direction is the same."""
    sides = {pole.side for pole in affirming.poles if pole.pair == RISE_AND_FALL}
    return any(
        pole.pair == RISE_AND_FALL and sides == {pole.side} and not terms_of(denying.text[pole.end :])
        for pole in denying.poles
        if 0 <= pole.start - after <= _NEXT_WORD
    )


def _opposed_words(ours: Clause, theirs: Clause) -> tuple[Span, Span] | None:
    for pole in ours.poles:
        if (other := _opposite_of(pole, theirs.poles)) and _opposite_of(other, ours.poles):
            return ours.span_of(pole.start, pole.end), theirs.span_of(other.start, other.end)
    return None


def _opposite_of(pole: Pole, others: list[Pole]) -> Pole | None:
    """One of the others that is its opposite, unless another of them is on its own side."""
    paired = [other for other in others if other.pair == pole.pair]
    return paired[0] if paired and all(other.side != pole.side for other in paired) else None


def _is_in_doubt(ours: Clause, comparison: Comparison) -> bool:
    """Whether the clause denies or opposes where nothing in the nearest passages does. That is no match."""
    theirs = [clause for passage in comparison.nearest[:3] for clause in passage.clauses]
    related = [clause for clause in theirs if clause.terms & ours.terms]
    if ours.negation:
        beside = (clause for passage in comparison.context for clause in passage.clauses if clause.terms & ours.terms)
        is_denied = any(clause.negation for clause in [*theirs, *beside])
        is_implied = any(IMPLIED_NEGATION.search(clause.text) for clause in related)
        has_opposite = any(_opposite_of(pole, clause.poles) for pole in ours.poles for clause in theirs)
        return not (is_implied or has_opposite or is_denied)
    their_poles = [pole for clause in related for pole in clause.poles]
    for pole in ours.poles:
        is_new = not any(map(comparison.corpus.count, terms_of(ours.text[pole.start : pole.end])))
        if is_new and _opposite_of(pole, their_poles):
            return True
    # As "unnecessary" is for a source that has only "necessary".
    return any(
        not comparison.corpus.count(term_for(word[0])) and any(term_for(word[1]) in each.terms for each in theirs)
        for word in NEGATIVE_PREFIX.finditer(ours.text)
    )
