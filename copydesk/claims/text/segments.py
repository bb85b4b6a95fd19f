"""Splits a draft or a source into sentences, headings and the rows of tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import regex

from copydesk.claims.text.names import SPEECH_IN_CHINESE
from copydesk.claims.text.quotations import quotations_in
from copydesk.claims.text.tables import Cell, Line, Row, rows_in
from copydesk.claims.text.terms import CJK, is_chinese
from copydesk.editorial.places import Span
from copydesk.editorial.sentences import ABBREVIATION

SegmentKind = Literal["sentence", "blockquote", "heading", "row", "table_head"]

_LONGEST_SENTENCE = 800  # A longer one is cut, so that the work on any one segment is bounded.
_MOST_CELLS = 40  # A wider row is cut, for the same reason.
_FULL_LINE, _FULL_CHINESE_LINE = 55, 24  # A line of this length may have been wrapped at the margin.

_BULLET = r"[-+•·▪●] ++(?:\[[ xX]] )?|\d{1,3}[.)] ++|\d{1,2}[、）]|\d{1,2}\.(?=[^\x00-\x7f])|[(（]\d{1,2}[)）]"
_SECTION_NUMBER = r"\d{1,2}(?:\.\d{1,2}){1,3}\.? (?=[A-Z]|[^\x00-\x7f万亿])"
_MARKER = re.compile(
    rf"\s*+(?P<quote>(?:> *+)++)?(?P<heading>#{{1,6}} ++(?:{_SECTION_NUMBER})?)?"
    rf"(?P<item>{_BULLET}|[一二三四五六七八九十]{{1,3}}、)?\s*+"
)
_LABEL = re.compile(r"[^\s:：][^:：.,，。]{0,30}(?:: |：)")
_CLOSERS = r"""["'”’)）」』»]{0,3}"""
_MORE_ABBREVIATIONS = "Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec|Corp|Lt|Col|Sgt|Capt|Sr|[Aa]pprox"
_SENTENCE_END = regex.compile(
    rf"(?:\.(?<!\b(?:{ABBREVIATION}|{_MORE_ABBREVIATIONS})\.)|[!?]){_CLOSERS}(?=\s++[^\p{{Ll}}.,;:]|[{CJK}])"
    rf"|[。！？]++{_CLOSERS}"
)
_ATTRIBUTION = re.compile(rf"[{CJK}]{{1,16}}(?:{SPEECH_IN_CHINESE})道? *(?:。|$)")  # As in “……。”李明说。
_HAS_CONTENT = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Segment:
    start: int
    end: int
    kind: SegmentKind
    paragraph: int  # Where its paragraph begins.
    cells: tuple[Cell, ...] = ()


def segments_of(text: str, plain: str, *, is_csv: bool = False, is_draft: bool = False) -> Iterator[Segment]:
    """`plain` is the text without its markup. A draft has only Markdown tables, and its quotations stay whole."""
    lines = [Line(found.start(), found[0]) for found in re.finditer(r"^.*", plain, re.MULTILINE)]
    rows = rows_in(lines, "|" if is_draft else "|\t;,", is_csv)
    start, kind, last = 0, _kind_of(None), None
    for line in [*lines, Line(len(plain), "")]:
        marker = _MARKER.match(line.text)
        assert marker  # Every part of the pattern is optional.
        is_text = line.start not in rows and bool(_HAS_CONTENT.search(line.text, marker.end()))
        is_starred = text[line.start : line.start + marker.end()].lstrip().startswith("* ")
        if last and is_text and not is_starred and kind == _kind_of(marker) and _runs_on(last.text, marker):
            last = line
            continue
        if last:
            for span in _sentences_in(plain, (start, last.start + len(last.text)), kind, is_draft):
                yield Segment(*span, kind, start)
        start, kind, last = line.start + marker.end(), _kind_of(marker), line if is_text else None
        if line.start in rows and line.text:
            yield from _segments_of_row(line, rows[line.start])


def _kind_of(marker: re.Match[str] | None) -> SegmentKind:
    if marker and marker["heading"]:
        return "heading"
    return "blockquote" if marker and marker["quote"] else "sentence"


def _runs_on(previous: str, marker: re.Match[str]) -> bool:
    """Whether a line continues the one before it, as in a PDF or a hard-wrapped file."""
    line, previous = marker.string[marker.end() :], previous.rstrip()
    if marker["item"] or marker["heading"] or _LABEL.match(line) or line.startswith(("—", "--")):
        return False
    is_full = len(previous) >= (_FULL_CHINESE_LINE if is_chinese(previous[-200:]) else _FULL_LINE)
    return line[0].islower() or is_full or previous.endswith((",", "，", "、"))


def _sentences_in(plain: str, paragraph: Span, kind: SegmentKind, whole_quotations: bool) -> Iterator[Span]:
    start, end = paragraph
    text = plain[start:end]
    stops = set() if kind == "heading" else {found.end() for found in _SENTENCE_END.finditer(text)}
    for first, last in quotations_in(text) if whole_quotations else ():
        stops.difference_update(range(first, last + 1))
        if _ATTRIBUTION.match(text, last + 1):
            stops.discard(last + 1)
    for first, last in pairwise([0, *sorted(stops), len(text)]):
        yield from _within_the_limit(plain, start + first, start + last)


def _within_the_limit(plain: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        stop = end
        if end - start > _LONGEST_SENTENCE:
            earliest, latest = start + _LONGEST_SENTENCE // 2, start + _LONGEST_SENTENCE
            pauses = (plain.rfind(pause, earliest, latest) for pause in ("；", "; ", "，", ", ", " "))
            stop = next((at + 1 for at in pauses if at > 0), latest)
        piece = plain[start:stop]
        if _HAS_CONTENT.search(piece):
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop


def _segments_of_row(line: Line, row: Row) -> Iterator[Segment]:
    kind: SegmentKind = "table_head" if row.is_head else "row"
    if len(line.text) <= _LONGEST_SENTENCE and len(row.cells) <= _MOST_CELLS:
        if row.cells and _HAS_CONTENT.search(line.text):
            indent = len(line.text) - len(line.text.lstrip())
            yield Segment(line.start + indent, line.start + len(line.text.rstrip()), kind, line.start, row.cells)
        return
    for cell in row.cells:
        for start, end in _sentences_in(cell.text, (0, len(cell.text)), "sentence", False):
            part = Cell(cell.start + start, cell.text[start:end], cell.header)
            yield Segment(part.start, cell.start + end, kind, line.start, (part,))
