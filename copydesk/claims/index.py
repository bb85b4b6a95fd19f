"""One source, read once, so that its passages can be looked up by term, by figure and by wording."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import accumulate

from copydesk.claims.figures.figure import Figure
from copydesk.claims.passages import Passage, passages_of
from copydesk.claims.text.markup import without_markup
from copydesk.claims.text.segments import segments_of

_NEAREST_FIGURES = 20
_CAPITALISED_WORDS = re.compile(r"[A-Z][a-z.]*+(?:[ -]?(?:(?:of|and|for|the) )*+[A-Z][a-z.]*+)++")
_NOT_A_LETTER = re.compile(r"[\W_]+")


def letters_of(text: str) -> str:
    """Drops what may differ between a quotation and its source: case, width, spacing and punctuation."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


class SourceIndex:
    def __init__(self, number: int, text: str, is_csv: bool = False) -> None:
        self.number = number
        plain = without_markup(text)
        self.passages = passages_of(number, plain, segments_of(text, plain, is_csv=is_csv))
        self.postings: dict[str, list[Passage]] = defaultdict(list)
        for passage in self.passages:
            for key in passage.keys:
                self.postings[key].append(passage)

    @cached_property
    def chinese_share(self) -> float:
        """How much of its wording is in Chinese, from 0 to 1."""
        worded = [passage for passage in self.passages if passage.terms]
        length = sum(len(passage.terms) for passage in worded)
        return sum(len(passage.terms) for passage in worded if passage.is_chinese) / length if length else 0.5

    @cached_property
    def initials(self) -> str:
        """Of each run of capitalised words, so that "WHO" is found for "World Health Organization"."""
        runs = (run for passage in self.passages for run in _CAPITALISED_WORDS.findall(passage.text))
        return " ".join(re.sub("[^A-Z]", "", run) for run in runs)

    def figures_near(self, value: float) -> list[tuple[Figure, Passage]]:
        """The figures whose values are nearest, on either side, in their base units or as they are written."""
        values, figures = self._figures_by_value
        at = bisect_left(values, value * (1 - 1e-9))
        return figures[max(at - _NEAREST_FIGURES // 2, 0) : at + _NEAREST_FIGURES]

    def find(self, letters: str, start: int = 0) -> int:
        """Where these letters first stand among the source's, or -1."""
        return self._letters[0].find(letters, start)

    def passages_between(self, start: int, end: int) -> list[Passage]:
        """Takes places that `find` gave."""
        ends = self._letters[1]
        return self.passages[bisect_right(ends, start) : bisect_left(ends, end) + 1]

    @cached_property
    def _figures_by_value(self) -> tuple[list[float], list[tuple[Figure, Passage]]]:
        entries = [
            (value, (figure, passage))
            for passage in self.passages
            for figure in passage.figures
            for value in {figure.value, figure.written_value, figure.alternative or figure.value}
        ]
        entries.sort(key=lambda entry: entry[0])
        return [value for value, _ in entries], [figure for _, figure in entries]

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        """All its letters, and where each passage ends among them."""
        pieces = [letters_of(passage.text) for passage in self.passages]
        return "".join(pieces), list(accumulate(map(len, pieces)))
