"""Looks for each quotation of a claim in the sources, word for word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from copydesk.claims.comparisons.comparison import Comparison, Mismatch, differing, missing
from copydesk.claims.corpus import Corpus
from copydesk.claims.index import letters_of
from copydesk.claims.passages import Passage
from copydesk.claims.text.quotations import SPEECH, quotations_in
from copydesk.claims.text.terms import CJK, is_chinese
from copydesk.common.language import length_of
from copydesk.editorial.places import Span

# Anything shorter is a term in quotation marks, and not something that was said.
_SHORTEST = 5  # Words.
_SHORTEST_IN_CHINESE = 10  # Characters.
_LEFT_OUT = re.compile(r"…+|\.(?: ?\.){2,}|\[[^\[\]]{0,80}]|（[^（）]{0,20}）")
_LONGEST_OMISSION = 2000
_MOST_TRIES = 20
_LEAST_LIKENESS = 0.6
_TOKEN = re.compile(rf"[{CJK}]|[^\W_{CJK}]+(?:['’.,][^\W_{CJK}]+)*")
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Oo]ur|[Mm]y)\b|我")


class QuotationComparison:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._claim = comparison, comparison.claim
        self._found = {span: _located(self._claim.between(*span), comparison.corpus) for span in self._quotations()}

    @property
    def quoted_passages(self) -> list[Passage]:
        return [passage for passages in self._found.values() for passage in passages]

    def mismatches(self) -> Iterator[Mismatch]:
        for span, passages in self._found.items():
            if passages:
                continue
            is_supplied = _located(self._claim.between(*span), self._comparison.supplied)
            yield Mismatch() if is_supplied else self._misquoted(span) or self._invented(span)

    def _quotations(self) -> Iterator[Span]:
        claim = self._claim
        spans = list(quotations_in(claim.text))
        if not spans and claim.kind == "blockquote" and self._is_speech():
            spans = [(0, len(re.split(r"\s—\s?[A-Z]|——", claim.text)[0]))]
        for start, end in spans:
            quoted = claim.text[start:end]
            if length_of(quoted) >= (_SHORTEST_IN_CHINESE if is_chinese(quoted) else _SHORTEST) and not _is_a_title(
                quoted
            ):
                yield claim.start + start, claim.start + end

    def _is_speech(self) -> bool:
        """Writers also use a blockquote for a summary of their own."""
        before, after = self._comparison.lead_in, self._comparison.follower
        if self._claim.text.startswith(("—", "--")):
            return False
        is_introduced = before and before.text.endswith((":", "：")) and SPEECH.search(before.text)
        is_signed = after and after.text.startswith(("—", "--"))
        return bool(is_introduced or is_signed or _FIRST_PERSON.search(self._claim.text))

    def _invented(self, span: Span) -> Mismatch:
        has_marks = span[0] > self._claim.start
        return missing("quotation", self._claim, (span[0] - 1, span[1] + 1) if has_marks else span)

    def _misquoted(self, span: Span) -> Mismatch | None:
        """Finds the passage that was nearly quoted, and the words in which the two differ."""
        ours = _tokens(self._claim, span)
        for passage in self._comparison.nearest[:3]:
            theirs = _tokens(passage, (passage.start, passage.end))
            matcher = SequenceMatcher(None, [each[0] for each in ours], [each[0] for each in theirs], autojunk=False)
            blocks = [block for block in matcher.get_matching_blocks() if block.size]
            if not ours or sum(block.size for block in blocks) < _LEAST_LIKENESS * len(ours):
                continue
            first = max(blocks[0].b - blocks[0].a, 0)
            last = blocks[-1].b + len(ours) - blocks[-1].a
            return self._differing_words(span, ours, theirs[first:last], passage)
        return None

    def _differing_words(
        self, span: Span, ours: list[tuple[str, Span]], theirs: list[tuple[str, Span]], passage: Passage
    ) -> Mismatch:
        is_whole = len(theirs) >= len(ours) - 3
        # One shared word is kept where words were only added or dropped, so that both sides have a place to mark.
        while min(len(ours), len(theirs)) > 1 and ours[0][0] == theirs[0][0]:
            ours, theirs = ours[1:], theirs[1:]
        while min(len(ours), len(theirs)) > 1 and ours[-1][0] == theirs[-1][0]:
            ours, theirs = ours[:-1], theirs[:-1]
        place, mark = (ours[0][1][0], ours[-1][1][1]), (theirs[0][1][0], theirs[-1][1][1])
        said = " ".join(passage.between(*mark).split())
        is_usable = is_whole and not re.search('["“”「」]', said) and not _LEFT_OUT.search(self._claim.between(*span))
        replacement = said if is_usable else None
        return differing("quotation", self._claim, place, passage, mark, replacement=replacement, contradicts=False)


def _is_a_title(quoted: str) -> bool:
    """The title of a work has a capital on each long word. It is compared as a name."""
    return not is_chinese(quoted) and not re.search(r"\b[a-z]{4}", quoted) and len(re.findall("[A-Z]", quoted)) > 2


def _tokens(passage: Passage, span: Span) -> list[tuple[str, Span]]:
    found = _TOKEN.finditer(passage.text, span[0] - passage.start, span[1] - passage.start)
    return [(letters_of(each[0]), (passage.start + each.start(), passage.start + each.end())) for each in found]


def _located(quotation: str, corpus: Corpus) -> list[Passage]:
    """The passages that have the quotation. An ellipsis or an insertion in brackets stands for any words."""
    parts = [letters for part in _LEFT_OUT.split(quotation) if (letters := letters_of(part))]
    for index in corpus.indexes.values() if parts else ():
        start = -1
        for _ in range(_MOST_TRIES):
            if (start := index.find(parts[0], start + 1)) < 0:
                break
            end = start + len(parts[0])
            for part in parts[1:]:
                at = index.find(part, end)
                if not 0 <= at <= end + _LONGEST_OMISSION:
                    break
                end = at + len(part)
            else:
                return index.passages_between(start, end)
    return _located_round_an_attribution(quotation, corpus)


def _located_round_an_attribution(quotation: str, corpus: Corpus) -> list[Passage]:
    """A writer may join the two halves of `"We grew," she said, "and we will again."`."""
    wanted = letters_of(quotation)
    for index in corpus.indexes.values():
        for probe in (wanted[:8], wanted[-8:]):
            if (at := index.find(probe)) >= 0 and (found := index.passages_between(at, at + len(probe))):
                around = corpus.around(found[0], 3, 3)
                text = " ".join(passage.text for passage in around)
                if wanted in letters_of("".join(text[start:end] for start, end in quotations_in(text))):
                    return found
    return []
