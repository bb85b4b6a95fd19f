"""Finds a figure that is in a source, but that the claim says of the wrong thing."""

import re

from copydesk.claims.comparisons.candidates import SAME_SUBJECT, SURELY_SAME_SUBJECT, Candidate, Candidates
from copydesk.claims.comparisons.subjects import ORIGIN, clause_of, subject_of
from copydesk.claims.figures.arithmetic import speaks_of_the_past
from copydesk.claims.figures.figure import CALENDAR, YEAR, Figure
from copydesk.claims.text.terms import terms_of

_MOST_RIVALS = 4
_MOST_OF = 0.6
_CLOSE_MATCH, _FAINT_MATCH = 0.75, 0.3
_FAR_MORE = 4  # How many times the evidence for the rival must outweigh that for the claim's own value.
_CONTRAST = re.compile(
    r"\b(?:unlike|than|compared|behind|trail\w*|lag\w*|after|but|while)\b|[比较但而]|不同|不如", re.IGNORECASE
)


def figure_meant(stated: Figure, candidates: Candidates) -> Candidate | None:
    """The figure that the source gives for the claim's subject, if that is not the one with the claim's value."""
    agreeing, comparison = candidates.agreeing[stated], candidates.comparison
    if stated.unit == YEAR and (rival := _same_date_in_another_year(stated, candidates)):
        return rival
    is_a_loose_count = stated.is_minor and (not stated.counted or stated.value == 1)
    if comparison.is_translated or is_a_loose_count:
        return None
    rivals = [rival for rival in candidates.rivals(stated) if rival.figure.unit == agreeing[0].figure.unit]
    if agreeing[0].passage.cells:  # Of two cells that are as likely, the one in the same column or row was meant.
        rivals.sort(key=lambda rival: len(rival.subject & agreeing[0].subject), reverse=True)
        rivals.sort(key=lambda rival: round(candidates.fitness(stated, rival), 2), reverse=True)
    for rival in rivals[:_MOST_RIVALS]:
        if all(_is_the_topic_instead(stated, rival, each, candidates) for each in agreeing):
            return rival
        is_alike = candidates.likeness(stated, rival) >= SAME_SUBJECT
        if is_alike and all(_is_meant_instead(stated, rival, each, candidates) for each in agreeing):
            return rival
    return None


def _is_meant_instead(stated: Figure, rival: Candidate, agreeing: Candidate, candidates: Candidates) -> bool:
    claim = candidates.comparison.claim
    if others := candidates.stated_by(rival):
        own = subject_of(stated, claim)
        return any(_are_swapped(own, subject_of(other, claim), agreeing.subject, rival.subject) for other in others)
    if stated.hedge and stated.hedge == agreeing.figure.hedge != rival.figure.hedge:
        return False  # The writer took over the hedge too, so they had this very figure in view.
    likeness = candidates.likeness(stated, rival)
    if rival.passage is agreeing.passage:
        if agreeing.subject == rival.subject | {ORIGIN} and stated.unit not in CALENDAR and not stated.is_origin:
            # The claim gives the old value of something that has changed, and does not say that it is the old one.
            is_dated = speaks_of_the_past(claim.text) or any(each.unit in CALENDAR for each in claim.figures)
            return likeness >= SURELY_SAME_SUBJECT and not is_dated and not agreeing.figure.begins_range
    elif stated.unit in CALENDAR:  # One event may have several dates, so this takes a close match.
        return likeness >= _CLOSE_MATCH and candidates.likeness(stated, agreeing) < _FAINT_MATCH
    elif (
        candidates.likeness(stated, agreeing) < likeness / _FAR_MORE and clause_of(stated, claim) <= rival.passage.terms
    ):
        return True  # Nothing but the value ties the figure to the passage that has it.
    return _has_the_words_of(rival, stated, agreeing, candidates)


def _is_the_topic_instead(stated: Figure, rival: Candidate, agreeing: Candidate, candidates: Candidates) -> bool:
    """For a source that goes on "On the inland routes they rose by 4%", and does not say again what was measured.

    The claim then shares the measure's words with its own value alone, so what it opens with has to decide.
    """
    claim, corpus = candidates.comparison.claim, candidates.comparison.corpus
    follows = rival.passage in corpus.around(agreeing.passage, 0, 1) and rival.figure.start > agreeing.figure.start
    if not follows or rival.passage.cells or stated.unit in CALENDAR or candidates.stated_by(rival):
        return False
    if stated.direction != rival.figure.direction or rival.figure.is_origin or _CONTRAST.search(claim.text):
        return False
    of_the_rival, of_the_value = rival.subject - agreeing.subject, agreeing.subject - rival.subject
    opening = [
        term for term in terms_of(claim.between(claim.start, stated.start)) if term in of_the_rival | of_the_value
    ]
    if not opening or opening[0] not in of_the_rival or len(of_the_rival) >= len(of_the_value):
        return False
    names_the_rival = corpus.weight(of_the_rival.intersection(opening)) >= _MOST_OF * corpus.weight(of_the_rival)
    lacks_the_value = 2 * len(of_the_value & claim.terms) <= len(of_the_value)
    return names_the_rival and (lacks_the_value or _takes_the_place_of_its_topic(opening, agreeing, of_the_value))


def _takes_the_place_of_its_topic(opening: list[str], agreeing: Candidate, of_the_value: frozenset[str]) -> bool:
    """As "the women's race had" does for "the men's race had": only the first word is another."""
    passage = agreeing.passage
    theirs = [term for term in terms_of(passage.between(passage.start, agreeing.figure.start)) if term in of_the_value]
    return len(theirs) > 1 and theirs[0] not in opening and theirs[1:] == opening[1:]


def _has_the_words_of(rival: Candidate, stated: Figure, agreeing: Candidate, candidates: Candidates) -> bool:
    """Whether the words beside the figure are those that set the rival apart, and not those of its own value."""
    claim, corpus = candidates.comparison.claim, candidates.comparison.corpus
    own = frozenset(term for term in subject_of(stated, claim) if corpus.count(term) or term.startswith("<"))
    clause = own & clause_of(stated, claim)
    of_the_rival, of_the_value = rival.subject - agreeing.subject - {ORIGIN}, agreeing.subject - rival.subject
    if not of_the_value - {ORIGIN} or (clause & of_the_value and not clause & of_the_rival):
        return False
    if not of_the_rival:
        return _drops_a_qualifier(stated, rival, of_the_value, candidates)
    if not clause & of_the_value and corpus.weight(clause & of_the_rival) >= _MOST_OF * corpus.weight(of_the_rival):
        return True
    for_the_rival, for_the_value = corpus.weight(own & of_the_rival), corpus.weight(own & of_the_value)
    distinctive = own - (rival.subject & agreeing.subject)
    attainable = min(corpus.weight(of_the_rival), corpus.weight(distinctive))
    return for_the_rival > _FAR_MORE * for_the_value and for_the_rival >= _MOST_OF * attainable


def _drops_a_qualifier(stated: Figure, rival: Candidate, qualifiers: frozenset[str], candidates: Candidates) -> bool:
    """The claim says of revenue what the source says of subscription revenue, and the source has revenue's own."""
    comparison = candidates.comparison
    claim, lead_in = comparison.claim, comparison.lead_in
    in_view = {*claim.terms, *terms_of(claim.heading), *(lead_in.terms if lead_in else ())}
    if len(qualifiers) > 2 or any(term.startswith("<") for term in qualifiers) or qualifiers & in_view:
        return False
    # A word that no source has may be the writer's own for the qualifier.
    has_a_new_word = not all(map(comparison.corpus.count, clause_of(stated, claim)))
    return bool(rival.subject) and rival.subject <= subject_of(stated, claim) and not has_a_new_word


def _are_swapped(own: frozenset[str], others: frozenset[str], value: frozenset[str], rival: frozenset[str]) -> bool:
    """Takes the subjects of two figures in the claim, and of the two in the source that have their values."""
    only_own, only_others, only_value, only_rival = own - others, others - own, value - rival, rival - value
    if only_own & only_value or only_others & only_rival:
        return False
    crossed = (only_own & only_rival, only_others & only_value)
    return all(crossed) or any(ORIGIN in terms for terms in crossed)


def _same_date_in_another_year(stated: Figure, candidates: Candidates) -> Candidate | None:
    if not stated.day or any(each.figure.day == stated.day for each in candidates.agreeing[stated]):
        return None
    same_date = (rival for rival in candidates.rivals(stated) if rival.figure.day == stated.day)
    # Many things happen in one month, so a month without a day must also be in the claim's best passage.
    best = candidates.comparison.nearest[: 3 if stated.day % 100 else 1]
    return next((rival for rival in same_date if rival.passage in best and not candidates.stated_by(rival)), None)
