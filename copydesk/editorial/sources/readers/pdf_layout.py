"""From glyphs and their places to text. A PDF has no superscripts, cells or headings: only where each glyph stands."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from copydesk.editorial.sources.readers.superscripts import lowered, raised, struck, written_out

# In units of the type's size.
_SAME_LINE = 0.7
_RISE = 0.15
_WORD_GAP = 0.25
_NARROW_CELL_GAP = 0.45
_CELL_GAP = 1.2
_PARAGRAPH_GAP = 1.9
_TALLEST_CELL = 5
_SMALLER = 0.9
_HEADING = 1.2
_STRIKE_HEIGHTS = (0.12, 0.55)
_THICKEST_STRIKE = 0.3
_LONGEST_HEADING = 120


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds_the_middle_of(self, other: "Box") -> bool:
        return self.left <= (other.left + other.right) / 2 <= self.right and self.is_level_with(other)

    def is_level_with(self, other: "Box") -> bool:
        return self.bottom <= (other.bottom + other.top) / 2 <= self.top

    def distance_to(self, other: "Box") -> float:
        across = max(self.left - other.right, other.left - self.right, 0)
        return across + max(self.bottom - other.top, other.bottom - self.top, 0)


@dataclass(slots=True)
class Glyph:
    """`start`, `end` and `baseline` are measured along the text's own direction, so turned text is like any other."""

    text: str
    box: Box
    start: float
    end: float
    baseline: float
    size: float
    angle: float
    space_before: str  # What PDFium puts there: nothing, a space or a line end.
    link: str | None = None  # The address of a link that ends with this glyph.
    is_struck: bool = False


@dataclass(frozen=True)
class Answer:
    """What someone filled in on a form."""

    text: str
    box: Box
    is_a_tick: bool = False


@dataclass
class _Cell:
    """A line, or the part of one between two wide gaps."""

    separator: str
    pieces: list[str]
    first: Box
    last: Box
    size: float
    narrow_gaps: list[tuple[int, float, float]] = field(default_factory=list)  # Each one's piece, left and right.

    @property
    def box(self) -> Box:
        return self.first._replace(right=max(self.first.right, self.last.right))


def mark_struck(glyphs: Sequence[Glyph], shapes: Sequence[Box]) -> None:
    """A strike is a thin line through letters that ends where they do. A chart's grid line runs on past its label."""
    for angle in {round(glyph.angle, 2) for glyph in glyphs} & {0, 1.57, -1.57, 3.14, -3.14}:
        cos, sin = round(math.cos(angle)), round(math.sin(angle))
        turned = sorted((each for each in glyphs if round(each.angle, 2) == angle), key=lambda each: each.baseline)
        baselines, largest = [glyph.baseline for glyph in turned], max(glyph.size for glyph in turned)
        for shape in shapes:
            corners = ((shape.left, shape.bottom), (shape.right, shape.top))
            start, end = sorted(x * cos + y * sin for x, y in corners)
            low, high = sorted(y * cos - x * sin for x, y in corners)
            if high - low > min(_THICKEST_STRIKE * largest, end - start):
                continue
            height = (low + high) / 2
            crossed = [
                glyph
                for glyph in turned[bisect_left(baselines, height - largest) : bisect_left(baselines, height)]
                if start <= (glyph.start + glyph.end) / 2 <= end
                and _STRIKE_HEIGHTS[0] < (height - glyph.baseline) / glyph.size < _STRIKE_HEIGHTS[1]
                and high - low < _THICKEST_STRIKE * glyph.size
            ]
            if crossed and _span_the_line(crossed, start, end):
                for glyph in crossed:
                    glyph.is_struck = True


def _span_the_line(glyphs: list[Glyph], start: float, end: float) -> bool:
    overhang = max(min(glyph.start for glyph in glyphs) - start, end - max(glyph.end for glyph in glyphs))
    return overhang < glyphs[0].size and 4 * sum(glyph.end - glyph.start for glyph in glyphs) > end - start


def text_of(glyphs: Sequence[Glyph], answers: Sequence[Answer]) -> str:
    cells = _cells(glyphs)
    _split_crowded_rows(cells)
    _join_wrapped_cells(cells)
    if cells:
        _mark_headings(cells, median(glyph.size for glyph in glyphs))
    unplaced = [answer.text for answer in answers if not _insert_answer(answer, cells)]
    return written_out("".join(cell.separator + "".join(cell.pieces) for cell in cells)) + "\n" + "\n".join(unplaced)


def _cells(glyphs: Sequence[Glyph]) -> list[_Cell]:
    cells: list[_Cell] = []
    previous = on_the_line = None  # The glyph before, and the last one that was neither raised nor lowered.
    for glyph in glyphs:
        separator, text = "", glyph.text
        if previous and on_the_line:
            separator = _separator(previous, on_the_line, glyph)
            if not separator and _continues_line(previous, on_the_line, glyph):
                text = _with_its_level(on_the_line, glyph)
        if not cells or separator not in ("", " "):
            cells.append(_Cell(separator, [], glyph.box, glyph.box, glyph.size))
        elif previous:
            if separator and glyph.start - previous.end > _NARROW_CELL_GAP * glyph.size:
                cells[-1].narrow_gaps.append((len(cells[-1].pieces), previous.box.right, glyph.box.left))
            cells[-1].pieces += separator
        cell, marked = cells[-1], struck(text) if glyph.is_struck else text
        cell.pieces.append(f"{marked} <{glyph.link}>" if glyph.link else marked)
        cell.last = glyph.box
        if text == glyph.text:
            cell.size = min(cell.size, glyph.size)
            on_the_line = glyph
        previous = glyph
    return cells


def _split_crowded_rows(cells: list[_Cell]) -> None:
    """A table's headings often fill their columns. A narrow gap divides two if the next row has its gaps there too."""
    rows: list[list[_Cell]] = []
    for cell in cells:
        if "|" in cell.separator:
            rows[-1].append(cell)
        else:
            rows.append([cell])
    for row, neighbour in (*pairwise(rows), *pairwise(reversed(rows))):
        gutters = [(one.last.right, other.first.left) for one, other in pairwise(neighbour)]
        gaps = [
            (cell, piece)
            for cell in row
            for piece, left, right in cell.narrow_gaps
            if any(left < end and start < right for start, end in gutters)
        ]
        if len(row) + len(gaps) == len(neighbour):
            for cell, piece in gaps:
                cell.pieces[piece] = " | "


def _join_wrapped_cells(cells: list[_Cell]) -> None:
    """After a cell of several lines, the text goes back up a little, and to the right."""
    edge = None  # In such a row, where the cell before this one ends.
    for at, (before, cell) in enumerate(pairwise(cells)):
        rise = (cell.first.bottom - before.first.bottom) / cell.size
        if _SAME_LINE < rise < _TALLEST_CELL and cell.first.left > before.box.right and "\n" in cell.separator:
            cell.separator, edge = " | ", before.box.right
            above_the_row = cell.first.bottom + _SAME_LINE * cell.size
            while at and cells[at].separator == "\n" and cells[at - 1].first.bottom < above_the_row:
                cells[at].separator = " "
                at -= 1
        elif edge is not None and cell.separator == "\n" and rise < 0 and cell.first.left > edge:
            cell.separator = " "
        elif "\n" in cell.separator:
            edge = None


def _continues_line(previous: Glyph, on_the_line: Glyph, glyph: Glyph) -> bool:
    size = max(on_the_line.size, glyph.size)
    return abs(glyph.baseline - on_the_line.baseline) < _SAME_LINE * size and glyph.start > previous.start - size


def _separator(previous: Glyph, on_the_line: Glyph, glyph: Glyph) -> str:
    size, are_digits = max(on_the_line.size, glyph.size), previous.text.isdigit() and glyph.text.isdigit()
    drop = on_the_line.baseline - glyph.baseline
    if not _continues_line(previous, on_the_line, glyph):
        if not glyph.space_before:  # The text runs downward, or from right to left.
            return " " if are_digits else ""
        if abs(drop) > _PARAGRAPH_GAP * size:
            return "\n\n"
        return "\n" if abs(drop) > _SAME_LINE * size else " "
    gap = glyph.start - previous.end
    if gap > _CELL_GAP * size:
        return " | "
    # PDFium ends the line after a superscript, so only the gap says whether there was a space.
    if glyph.space_before == " " or (gap > _WORD_GAP * size * _SMALLER and (glyph.space_before or are_digits)):
        return " "
    follows_a_note_mark = previous is on_the_line and previous.size < _SMALLER * glyph.size and drop > _RISE * size
    return " " if follows_a_note_mark else ""


def _with_its_level(on_the_line: Glyph, glyph: Glyph) -> str:
    rise = (glyph.baseline - on_the_line.baseline) / on_the_line.size
    is_smaller = glyph.size < _SMALLER * on_the_line.size
    if rise > _RISE and (is_smaller or glyph.text.isdigit()):
        return raised(glyph.text)
    if rise < -_RISE / 2 and is_smaller:
        return lowered(glyph.text)
    return glyph.text


def _mark_headings(cells: list[_Cell], usual_size: float) -> None:
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        separators = {cell.separator, following.separator if following else ""}
        is_a_line = " | " not in cell.pieces and separators.isdisjoint((" | ", " "))
        if is_a_line and cell.size >= _HEADING * usual_size and 1 < len(cell.pieces) <= _LONGEST_HEADING:
            cell.pieces.insert(0, "## ")


def _insert_answer(answer: Answer, cells: list[_Cell]) -> bool:
    """Puts the answer beside its question, and returns whether it found one.

    The question is the nearest text on the left, or else above. For a tick box it may be on either side.
    """
    level = [cell for cell in cells if answer.box.is_level_with(cell.box) or cell.box.is_level_with(answer.box)]
    beside = [cell for cell in level if answer.is_a_tick or cell.box.left <= answer.box.left]
    above = [cell for cell in cells if cell.box.bottom >= answer.box.bottom]
    question = min(beside or above, key=lambda cell: cell.box.distance_to(answer.box), default=None)
    if question is None:
        return False
    if question in beside and question.box.left > answer.box.left:
        question.pieces.insert(0, f"{answer.text} ")
    else:
        question.pieces.append(f" {answer.text}")
    return True
