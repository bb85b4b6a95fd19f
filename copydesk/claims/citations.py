"""Assesses a claim against the sources that it cites, and then against the others, which may show a wrong citation."""

from collections.abc import Callable
from dataclasses import dataclass

from copydesk.claims.assessment import Assessment
from copydesk.claims.corpus import Corpus

# How much more of a claim's wording the other sources must have, if the cited ones do not bear it out and if they do.
_BETTER, _MUCH_BETTER = 0.25, 0.4
_NEARLY_WORD_FOR_WORD = 0.7


@dataclass(frozen=True)
class Outcome:
    assessment: Assessment
    uncited_source: int | None = None  # The source that the claim rests on and does not cite.


def assess_with_citations(cites: list[int], corpus: Corpus, assess: Callable[[Corpus], Assessment]) -> Outcome:
    cited = corpus.only(cites)
    if len(cited.indexes) in (0, len(corpus.indexes)):
        return Outcome(assess(corpus))
    in_cited = assess(cited)
    if in_cited.verdict == "supported" and in_cited.coverage > 1 - _MUCH_BETTER:
        return Outcome(in_cited)
    in_all = assess(corpus)
    if _is_miscited(in_cited, in_all, cites):
        return Outcome(in_all, next((each.source for each in in_all.passages[:3] if each.source not in cites), None))
    if in_cited.verdict == "supported" or (in_cited.is_translated and in_all.verdict != "supported"):
        return Outcome(in_cited)
    return Outcome(in_all)


def _is_miscited(in_cited: Assessment, in_all: Assessment, cites: list[int]) -> bool:
    if in_all.verdict != "supported":  # A translation or a loose paraphrase is placed by its figures and its names.
        is_led_by_another = any(passage.source not in cites for passage in in_all.passages[:1])
        return in_cited.has_differences and not in_all.has_differences and is_led_by_another
    if in_cited.has_differences:
        return True
    if in_cited.is_translated:  # The cited source may well say the same in its own language.
        return in_all.coverage > _NEARLY_WORD_FOR_WORD and not in_cited.passages
    return in_all.coverage >= in_cited.coverage + (_MUCH_BETTER if in_cited.verdict == "supported" else _BETTER)
