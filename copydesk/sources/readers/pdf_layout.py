"""From glyphs and their places to text. A PDF has no superscripts, cells or headings: only where each glyph stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from copydesk.sources.readers.superscripts import lowered, raised, written_out

# In units of the type's size.
_SAME_LINE = 0.7
_RISE = 0.15
_WORD_GAP = 0.25
_CELL_GAP = 1.2
_PARAGRAPH_GAP = 1.9
_SMALLER = 0.9
_HEADING = 1.2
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
    space_before: str  # What PDFium puts there: nothing, a space or a line end.
    link: str | None = None  # The address of a link that ends with this glyph.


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

    @property
    def box(self) -> Box:
        return self.first._replace(right=max(self.first.right, self.last.right))


def text_of(glyphs: Sequence[Glyph], answers: Sequence[Answer]) -> str:
    cells = _cells(glyphs)
    if cells:
        _mark_headings(cells, median(glyph.size for glyph in glyphs))
    unplaced = [answer.text for answer in answers if not _place(answer, cells)]
    return written_out("".join(cell.separator + "".join(cell.pieces) for cell in cells)) + "\n" + "\n".join(unplaced)


def _cells(glyphs: Sequence[Glyph]) -> list[_Cell]:
    cells: list[_Cell] = []
    previous = on_the_line = None  # The glyph before, and the last one that was neither raised nor lowered.
    for glyph in glyphs:
        separator, text = "", glyph.text
        if previous and on_the_line:
            separator = _separator(previous, on_the_line, glyph)
            if not separator and _goes_on(previous, on_the_line, glyph):
                text = _with_its_level(on_the_line, glyph)
        if not cells or separator not in ("", " "):
            cells.append(_Cell(separator, [], glyph.box, glyph.box, glyph.size))
        elif separator:
            cells[-1].pieces.append(separator)
        cell = cells[-1]
        cell.pieces.append(f"{text} <{glyph.link}>" if glyph.link else text)
        cell.last = glyph.box
        if text == glyph.text:
            cell.size = min(cell.size, glyph.size)
            on_the_line = glyph
        previous = glyph
    return cells


def _goes_on(previous: Glyph, on_the_line: Glyph, glyph: Glyph) -> bool:
    size = max(on_the_line.size, glyph.size)
    return abs(glyph.baseline - on_the_line.baseline) < _SAME_LINE * size and glyph.start > previous.start - size


def _separator(previous: Glyph, on_the_line: Glyph, glyph: Glyph) -> str:
    size, are_digits = max(on_the_line.size, glyph.size), previous.text.isdigit() and glyph.text.isdigit()
    drop = on_the_line.baseline - glyph.baseline
    if not _goes_on(previous, on_the_line, glyph):
        if glyph.space_before:
            return "\n\n" if abs(drop) > _PARAGRAPH_GAP * size else "\n" if abs(drop) > _SAME_LINE * size else " "
        return " " if are_digits else ""  # Text that runs downward, or from right to left.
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
        is_a_line = "|" not in cell.separator and (following is None or "|" not in following.separator)
        if is_a_line and cell.size >= _HEADING * usual_size and 1 < len(cell.pieces) <= _LONGEST_HEADING:
            cell.pieces.insert(0, "## ")


def _place(answer: Answer, cells: list[_Cell]) -> bool:
    """Puts it beside its question: the nearest text on its left, or else above. A tick box goes by either side."""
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
