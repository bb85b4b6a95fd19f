"""What the model can read: English prose. On anything else it answers as surely, but by chance."""

import regex

from copydesk.common.language import is_cjk
from copydesk.models.claims import Claim

_WORD = regex.compile(r"\p{Latin}+|\p{L}")
# Frequent in English, and rare in the other languages that share its letters.
_ENGLISH = regex.compile(
    r"\b(?:the|of|and|to|that|with|for|from|by|at|it|its|this|are|were|be|been|has|have|had|not|you|she|they|their)\b",
    regex.IGNORECASE,
)
_LEAST_ENGLISH = 0.05  # English prose has about a quarter.
_ROW = regex.compile(r"\||\t.*\t")


def is_readable(claim: Claim, premise: str) -> bool:
    """A table's row means little without the headers of its columns."""
    if not claim.evidence or _ROW.search(claim.text) or _ROW.search(claim.evidence[0].quote):
        return False
    # A claim is too short to tell its language by its words, but code has found that it shares some with the premise.
    return not is_cjk(claim.text) and len(_ENGLISH.findall(premise)) > _LEAST_ENGLISH * len(_WORD.findall(premise))
