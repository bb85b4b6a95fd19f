"""What the model reads a claim against: the passages that code found for it, and the sentences round them."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from copydesk.claims.text.markup import without_markup
from copydesk.editorial.sentences import pieces
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import Evidence

_Stretch = tuple[int, int, int]  # A source's number, and a start and an end in its text.


def premise_from(evidence: Sequence[Evidence], sources: Sequence[Source], characters: int) -> str:
    """All of the evidence, and its nearest sentences until there are this many characters, in the sources' order.

    The neighbours say who "she" is, and hold the rest of what a summary draws on.
    """
    taken = {(passage.source, at) for passage in evidence for at in range(passage.start, passage.end)}
    for number, start, end in _nearest_sentences(evidence, sources, characters):
        new = {(number, at) for at in range(start, end)} - taken
        if len(taken) + len(new) <= characters:
            taken |= new
    text = "".join(
        sources[number - 1].text[at] + ("" if (number, at + 1) in taken else " ") for number, at in sorted(taken)
    )
    return " ".join(without_markup(text).split())


def _nearest_sentences(evidence: Sequence[Evidence], sources: Sequence[Source], reach: int) -> list[_Stretch]:
    by_distance: list[tuple[int, int, _Stretch]] = []
    for rank, passage in enumerate(evidence):
        # Only the text within reach is split, so a long source costs no more than a short one.
        first = max(passage.start - reach, 0)
        nearby = sources[passage.source - 1].text[first : passage.end + reach]
        for start, end in pairwise(accumulate(map(len, pieces(nearby)), initial=first)):
            distance = max(start - passage.end, passage.start - end, 0)
            by_distance.append((distance, rank, (passage.source, start, end)))
    return [stretch for _, _, stretch in sorted(by_distance)]
