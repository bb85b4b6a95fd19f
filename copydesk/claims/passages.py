"""A sentence or a table's row, of a draft or of a source, with what code reads in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from copydesk.claims.figures.figure import Figure
from copydesk.claims.figures.reading import figures_in, figures_in_row
from copydesk.claims.text.clauses import Clause, clauses_in
from copydesk.claims.text.names import Name, names_in
from copydesk.claims.text.segments import Segment, SegmentKind
from copydesk.claims.text.tables import Cell
from copydesk.claims.text.terms import is_chinese, terms_of
from copydesk.models.claims import LONGEST_QUOTE

_LONGEST_HEADING = 160
_STRIDE = 100


@dataclass(eq=False)
class Passage:
    source: int  # The source's number, from 1. It is 0 for the draft and for other supplied material.
    position: int  # Among the passages of its text.
    start: int
    text: str  # Without markup, but as long as the original, so `start` plus an index is an offset there.
    kind: SegmentKind
    paragraph: int
    cells: tuple[Cell, ...]
    heading: str  # The heading above it or, for a row, the line above its table.
    subjects: dict[Figure, frozenset[str]] = field(default_factory=dict)  # Filled in when they are first needed.

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def terms(self) -> frozenset[str]:
        """A row is read with the headers of its columns."""
        return frozenset(terms_of(" | ".join([self.text, *(cell.header for cell in self.cells)])))

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in_row(self.cells, self.heading) if self.cells else figures_in(self.text, self.start)

    @cached_property
    def terms_of_label(self) -> frozenset[str]:
        """Those of a row's first cell."""
        return frozenset(terms_of(self.cells[0].text) if self.cells else ())

    @cached_property
    def keys(self) -> frozenset[str]:
        """What it is looked up by: its terms, and its values, which are the same in every language."""
        return self.terms.union(figure.key for figure in self.figures if not figure.is_minor)

    @cached_property
    def clauses(self) -> list[Clause]:
        return [] if self.cells else list(clauses_in(self.text, self.start))

    @cached_property
    def names(self) -> list[Name]:
        return names_in(self.text, self.start)

    @cached_property
    def is_chinese(self) -> bool:
        return is_chinese(" ".join([self.text, *(cell.header for cell in self.cells)]))

    def figures_of(self, cell: Cell) -> list[Figure]:
        return [figure for figure in self.figures if cell.start <= figure.start < cell.start + len(cell.text)]

    def between(self, start: int, end: int) -> str:
        """Takes offsets in the whole text."""
        return self.text[max(start - self.start, 0) : max(end - self.start, 0)]

    def centre_of(self, claim: "Passage") -> int:
        """Where most of the claim's terms are, which matters if the passage is too long to show whole."""
        starts = range(0, max(len(self.text) - LONGEST_QUOTE, 0) + _STRIDE, _STRIDE)
        if len(starts) == 1:
            return self.start
        best = max(starts, key=lambda at: len(claim.terms.intersection(terms_of(self.text[at : at + LONGEST_QUOTE]))))
        return self.start + best + LONGEST_QUOTE // 2


def passages_of(source: int, plain: str, segments: Iterable[Segment]) -> list[Passage]:
    passages: list[Passage] = []
    heading = caption = ""
    for segment in segments:
        text = plain[segment.start : segment.end].replace("\n>", "  ").replace("\n", " ")
        above = caption if segment.cells else heading
        passages.append(
            Passage(source, len(passages), segment.start, text, segment.kind, segment.paragraph, segment.cells, above)
        )
        if segment.kind == "heading":
            heading = text[:_LONGEST_HEADING]
        if not segment.cells:
            caption = text if len(text) <= _LONGEST_HEADING else heading
    return passages
