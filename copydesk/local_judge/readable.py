"""What the model can read: English prose. On anything else it answers as surely, but by chance."""

import regex

from copydesk.claims.text.terms import FUNCTION_WORDS
from copydesk.common.language import is_cjk
from copydesk.models.claims import Claim

_WORD = regex.compile(r"\p{Latin}+|\p{L}")
_LEAST_FUNCTION_WORDS = 0.15  # Over a third of English prose. Other languages have a few that are spelt the same.
_ROW = regex.compile(r"[|\t][^|\t\n]*+[|\t]")


def is_readable(claim: Claim, premise: str) -> bool:
    """A table's row means little without the headers of its columns."""
    if not claim.evidence or _ROW.search(claim.text) or _ROW.search(claim.evidence[0].quote):
        return False
    # A claim is too short to tell its language by its words, but code has found that it shares some with the premise.
    return not is_cjk(claim.text) and _is_english(premise)


def _is_english(text: str) -> bool:
    words = _WORD.findall(text.lower())
    return sum(word in FUNCTION_WORDS for word in words) > _LEAST_FUNCTION_WORDS * len(words)
