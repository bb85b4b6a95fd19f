"""When the model's scores overrule code. The limits were chosen with `benchmarks/claims/judge.py`."""

import re
from collections.abc import Awaitable, Callable, Sequence

from copydesk.claims.text.markup import without_markup
from copydesk.editorial.sources.source import Source
from copydesk.local_judge.premise import premise_from
from copydesk.local_judge.readable import is_readable
from copydesk.local_judge.scores import Scores
from copydesk.models.claims import Claim, ClaimVerdict, Evidence

_CONFLICTS = 0.95
_FOLLOWS = 0.98
_DOUBTFUL = 0.2
_CONTEXT_CHARACTERS = 1200  # About 250 tokens. More takes longer, and was no more accurate.
_CLOSE_CHARACTERS = 2400

Model = Callable[[str, str], Awaitable[Scores | None]]


async def verdict_on(claim: Claim, sources: Sequence[Source], model: Model) -> ClaimVerdict | None:
    """None leaves code's verdict as it is."""
    if claim.verdict in ("no_claim", "contradicted") or claim.unchecked:
        return None
    statement = " ".join(without_markup(claim.text).split())
    in_context = premise_from(claim.evidence, sources, _CONTEXT_CHARACTERS)
    if not is_readable(claim, in_context) or not (scores := await model(in_context, statement)):
        return None

    if scores.contradiction > _CONFLICTS:
        # A neighbour about something else can read as a conflict, so the passages that are shown must conflict too.
        shown = premise_from(claim.evidence, sources, 0)
        alone = scores if shown == in_context else await model(shown, statement)
        if alone and alone.contradiction > _CONFLICTS:
            return "contradicted"
    if claim.verdict == "unsupported":
        return "supported" if scores.entailment > _FOLLOWS else None
    # The model often doubts a true claim that has a date or a figure, or that draws on scattered passages.
    is_plain = not re.search(r"\d", statement) and _lie_together(claim.evidence)
    return "unsupported" if is_plain and scores.contradiction > _DOUBTFUL else None


def _lie_together(evidence: Sequence[Evidence]) -> bool:
    """Those in the best passage's source. With several sources, the others often only repeat it."""
    together = [passage for passage in evidence if passage.source == evidence[0].source]
    return max(each.end for each in together) - min(each.start for each in together) < _CLOSE_CHARACTERS
