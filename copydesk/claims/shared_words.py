"""What a claim and its passages have in common, so that a person sees at a glance how much a match rests on."""

import re

from copydesk.claims.text.terms import CJK, LETTER, terms_of
from copydesk.editorial.places import Span
from copydesk.editorial.sources.citations import CITATION
from copydesk.models.claims import Claim, Evidence

_DIGITS = r"\d+(?:[.,]\d+)*"
# Pairs of characters overlap, so they are found by looking ahead.
_WORD = re.compile(rf"({_DIGITS}|{LETTER}+)|(?=([{CJK}]{{2}}))")
_FEWEST_NEW_WORDS = 2


def words_of(text: str) -> set[str]:
    return {*terms_of(text), *re.findall(_DIGITS, CITATION.sub(" ", text))}


def places_of(words: set[str], text: str) -> list[Span]:
    """Where the text has any of the words. Those that touch are joined."""
    places: list[Span] = []
    for found in _WORD.finditer(text):
        word = found[1] or found[2]
        if not words.isdisjoint(terms_of(word) or [word]):
            start, end = found.start(), found.start() + len(word)
            if places and start <= places[-1][1]:
                start = places.pop()[0]
            places.append((start, end))
    return places


def passages_needed(claim: Claim) -> list[Evidence]:
    """The best passage, and each other that bears on a part of the claim that those before it do not."""
    needed: list[Evidence] = []
    unseen = words_of(claim.text)
    for passage in claim.evidence:
        new = unseen & words_of(passage.quote)
        has_a_new_figure = any(word[0].isdigit() for word in new)
        if not needed or passage.marks or has_a_new_figure or len(new) >= _FEWEST_NEW_WORDS:
            needed.append(passage)
            unseen -= new
    return needed
