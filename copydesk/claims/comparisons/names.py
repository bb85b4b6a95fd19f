"""Compares the names in a claim with those in the passage that it follows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import Indel

from copydesk.claims.comparisons.comparison import CLOSE_WORDING, Comparison, Mismatch, differing, missing
from copydesk.claims.comparisons.known_names import is_named_in, is_surely_a_name, unknown_words_of
from copydesk.claims.passages import Passage
from copydesk.claims.text.names import Name
from copydesk.claims.text.terms import terms_of

_LOOSE_WORDING, _SAME_WORDING = 0.3, 0.7
_NEARLY_AS_GOOD = 0.6  # A passage with this much of the best one's share may be the one that the claim follows.
_MISSPELT = 0.5  # Two words with this share of their letters in common may be taken for each other.
_LABEL_END = re.compile(r"\s*[:：]")
_BOTH_WAYS = re.compile(r"\b(?:and|or|with|met|meets?|married)\b|[,，、和与及]")
# The signs are the same word on either side, close wording, and that no other name could be meant.
_SIGNS_OF_A_WRONG_NAME, _SIGNS_WITH_A_SHARED_WORD = 3, 2
_REACH = 30


def name_mismatches(comparison: Comparison) -> Iterator[Mismatch]:
    for name in _names_to_compare(comparison.claim):
        unknown = unknown_words_of(name, comparison.corpus)
        if not unknown:
            mismatch = _in_the_place_of_another(name, comparison)
        elif set(unknown).isdisjoint(unknown_words_of(name, comparison.supplied)):
            continue
        else:
            mismatch = _meant_for_another(name, comparison) or _in_no_source(name, unknown, comparison)
        if mismatch:
            yield mismatch


def has_names_changed_round(comparison: Comparison) -> bool:
    """Finds "Berg beat Lopez" for "Lopez beat Berg". A few verbs hold both ways, so it is only a doubt."""
    theirs = {link for passage in comparison.nearest[:2] for link in _links_between_names(passage)}
    ours = _links_between_names(comparison.claim)
    return any((second, words, first) in theirs for first, words, second in ours - theirs)


def _links_between_names(passage: Passage) -> set[tuple[str, str, str]]:
    """Each name, the words that lead to the next one, and that name."""
    links = (
        (first.text, passage.between(first.end, second.start), second.text) for first, second in pairwise(passage.names)
    )
    return {link for link in links if terms_of(link[1]) and not _BOTH_WAYS.search(link[1])}


def _names_to_compare(claim: Passage) -> Iterator[Name]:
    """A heading, a bold line or a label may have a capital on each word, so those are left out."""
    is_prose = claim.is_chinese or claim.cells or re.search(r"\b[a-z]{4}|[.!?]\W*$", claim.text)
    for name in claim.names if is_prose and claim.kind != "heading" else ():
        is_a_label = name.opens_sentence and _LABEL_END.match(claim.between(name.end, name.end + 4))
        if not is_a_label and not any(figure.start <= name.start < figure.end for figure in claim.figures):
            yield name


def _in_the_place_of_another(name: Name, comparison: Comparison) -> Mismatch | None:
    """For a name that the sources have. It is wrong only if the same sentence stands there with another name."""
    shares = {each: comparison.share_in(each, without=terms_of(name.text)) for each in comparison.nearest}
    best = max(shares.values(), default=0)
    if best < _SAME_WORDING or name.text.isupper():  # The source may spell an acronym out.
        return None
    if any(share >= _NEARLY_AS_GOOD * best and is_named_in(name, passage) for passage, share in shares.items()):
        return None
    passage = max(shares, key=shares.__getitem__)
    for other in () if passage.cells else _others_in(passage, name, comparison.claim):
        if _sides_in_common(name, comparison.claim, other, passage) == 2 and is_surely_a_name(name, comparison.corpus):
            return _differing(name, other, passage, comparison, is_sure=True)
    return None


def _meant_for_another(name: Name, comparison: Comparison) -> Mismatch | None:
    """For a name that no source has: the one that shares a word with it, or that has the same words beside it."""
    claim = comparison.claim
    for passage in comparison.nearest[:2]:
        share = comparison.share_in(*comparison.corpus.around(passage, 0, 1), without=terms_of(name.text))
        others = _others_in(passage, name, claim)
        if garbled := next((other for other in others if _is_garbled(name, other)), None):
            return _differing(name, garbled, passage, comparison, is_sure=share > 0)
        for other in others if share >= _LOOSE_WORDING else ():
            if _is_a_pet_form(name, other):
                return Mismatch()
            sides = _sides_in_common(name, claim, other, passage)
            extra_words = abs(len(name.words) - len(other.words))
            shares_a_word = not extra_words and not set(name.words).isdisjoint(other.words)
            has_its_place = sides == 2 or (sides == 1 and share >= CLOSE_WORDING and extra_words <= 1)
            are_names = (claim.cells or not name.may_be_a_word) and is_surely_a_name(other, comparison.corpus)
            if shares_a_word or (has_its_place and are_names):
                signs = sides + (share >= CLOSE_WORDING) + (shares_a_word or len(others) == 1)
                is_sure = signs >= (_SIGNS_WITH_A_SHARED_WORD if shares_a_word else _SIGNS_OF_A_WRONG_NAME)
                return _differing(name, other, passage, comparison, is_sure)
            if sides == 2 and share >= _SAME_WORDING and is_surely_a_name(other, comparison.corpus):
                return Mismatch()  # A sentence's first word stands for a name. It may be one, or a word like "Experts".
    return None


def _is_a_pet_form(name: Name, other: Name) -> bool:
    """As "Cathy Moore" is of "Catherine Moore"."""
    if len(name.words) < 2 or name.words[1:] != other.words[1:]:
        return False
    short, full = sorted((name.words[0], other.words[0]), key=len)
    return len(short) < len(full) - 1 and full.startswith(short.rstrip("yie"))


def _is_garbled(name: Name, other: Name) -> bool:
    """As "Nordvale Coachworks" is for "Norrvik Coachworks": one word differs, and it begins like the right one."""
    if len(name.words) != len(other.words) or len(name.words) < 2:
        return False
    differing_words = [pair for pair in zip(name.words, other.words, strict=True) if pair[0] != pair[1]]
    if len(differing_words) != 1:
        return False
    ours, theirs = differing_words[0]
    return (
        not _is_a_pet_form(name, other)
        and ours[:2] == theirs[:2]
        and Indel.normalized_similarity(ours, theirs) >= _MISSPELT
    )


def _in_no_source(name: Name, unknown: list[str], comparison: Comparison) -> Mismatch | None:
    if name.opens_sentence:
        unknown = [word for word in unknown if word != name.words[0] or not word[1:].islower()]
    is_a_fuller_form = 2 * len(unknown) < len(name.words)
    if not unknown or is_a_fuller_form or not name.is_whole:
        return None
    # An acronym or a nationality is often common knowledge, and so is any name in a sentence of the writer's own.
    if len(unknown) == 1 and (unknown[0].isupper() or unknown[0].endswith(("an", "ans", "ese", "ish"))):
        return Mismatch()
    needed = _LOOSE_WORDING if len(unknown) > 1 or name.kind == "person" else CLOSE_WORDING
    share = comparison.share_in(*comparison.nearest[:2], without=terms_of(name.text))
    return missing("name", comparison.claim, (name.start, name.end)) if share >= needed else Mismatch()


def _differing(name: Name, other: Name, passage: Passage, comparison: Comparison, is_sure: bool) -> Mismatch:
    is_sure = is_sure and name.is_whole and other.is_whole
    span, mark, replacement = (name.start, name.end), (other.start, other.end), other.text if is_sure else None
    return differing("name", comparison.claim, span, passage, mark, replacement=replacement, contradicts=is_sure)


def _others_in(passage: Passage, name: Name, claim: Passage) -> list[Name]:
    """The passage's names of the same kind that the claim lacks."""
    return [other for other in passage.names if other.kind == name.kind and not _is_mentioned(other, name, claim)]


def _is_mentioned(other: Name, name: Name, claim: Passage) -> bool:
    if other.kind != "latin":
        is_a_form_of_it = other.text in name.text or name.text in other.text
        return is_a_form_of_it or other.text[:2] in claim.text.replace(name.text, "")
    terms = set(terms_of(other.text))
    return terms <= claim.terms or not claim.terms.isdisjoint(terms.difference(terms_of(name.text)))


def _sides_in_common(name: Name, claim: Passage, other: Name, passage: Passage) -> int:
    """On how many sides, from 0 to 2, the two names have the same word beside them. One side may be the edge."""
    before, after = _beside(name, claim)
    other_before, other_after = _beside(other, passage)
    has_a_word = (before and before == other_before) or (after and after == other_after)
    return (before == other_before) + (after == other_after) if has_a_word else 0


def _beside(name: Name, passage: Passage) -> tuple[list[str], list[str]]:
    before, after = passage.between(name.start - _REACH, name.start), passage.between(name.end, name.end + _REACH)
    return terms_of(before)[-1:], terms_of(after)[:1]
