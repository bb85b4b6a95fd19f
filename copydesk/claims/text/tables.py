"""The rows and cells of tables in a text: Markdown, CSV and TSV."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

_RULE = re.compile(r"[\s|:-]++")
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[$€£¥+-]?\d[\d,.]*+%?")
_SENTENCE_MARK = re.compile(r"[。！？]|[,;] |\.$")
_CELLS = {
    delimiter: re.compile(rf'(?:^|(?<=[{delimiter}]))(?: *+"((?:[^"]|"")*+)" *+(?=[{delimiter}]|$)|([^{delimiter}]*+))')
    for delimiter in "\t,;"
} | {"|": re.compile(r"(?:^(?! *+\|)|(?<=\|))(?! *+$)([^|]*+)")}
_LONGEST_HEADER = 120


@dataclass(frozen=True, slots=True)
class Line:
    start: int
    text: str


@dataclass(frozen=True, slots=True)
class Cell:
    start: int
    text: str
    header: str = ""


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[Cell, ...]  # Empty for the rule under a Markdown table's head.
    is_head: bool = False


def rows_in(lines: Sequence[Line], delimiters: str, is_csv: bool) -> dict[int, Row]:
    """Returns each row by the offset of its line. Two lines in a row with the same delimiter make a table."""
    rows: dict[int, Row] = {}
    for delimiter, group in groupby(lines, lambda line: _delimiter_of(line.text, is_csv)):
        table = list(group)
        if delimiter and delimiter in delimiters and len(table) > 1 and (is_csv or _is_regular(table, delimiter)):
            rows.update(_rows_of(table, delimiter))
    return rows


def _delimiter_of(line: str, is_csv: bool) -> str | None:
    if line.lstrip().startswith("|") or " | " in line or ("|" in line and _RULE.fullmatch(line)):
        return "|"
    if "\t" in line.strip():
        return "\t"
    unquoted = "".join(line.split('"')[::2])
    if not is_csv and _SENTENCE_MARK.search(unquoted):
        return None
    return next((delimiter for delimiter in ";," if delimiter in unquoted), None)


def _is_regular(table: Sequence[Line], delimiter: str) -> bool:
    """Lines of prose may have commas too, but not the same number of them under a line without amounts."""
    if delimiter in "|\t":
        return True
    head, first = (_cells_of(line, delimiter) for line in table[:2])
    return len(head) == len(first) and not re.search(r"\d,\d{3}(?!\d)", table[0].text) and _is_a_head(head)


def _rows_of(table: Sequence[Line], delimiter: str) -> Iterator[tuple[int, Row]]:
    headers: dict[int, str] | None = None
    for line in table:
        cells = [] if _RULE.fullmatch(line.text) else _cells_of(line, delimiter)
        # A sheet may have a title or an empty row above its head.
        if headers is None and sum(bool(text.strip(" ←")) for _, text in cells) > 1:
            headers = {}
            if _is_a_head(cells):
                headers = {column: text.strip()[:_LONGEST_HEADER] for column, (_, text) in enumerate(cells)}
                yield line.start, Row(tuple(Cell(*cell) for cell in cells), is_head=True)
                continue
        named = (Cell(start, text, (headers or {}).get(column, "")) for column, (start, text) in enumerate(cells))
        yield line.start, Row(tuple(named))


def _cells_of(line: Line, delimiter: str) -> list[tuple[int, str]]:
    found = _CELLS[delimiter].finditer(line.text)
    return [(line.start + cell.start(cell.lastindex or 0), cell[cell.lastindex or 0]) for cell in found]


def _is_a_head(cells: Sequence[tuple[int, str]]) -> bool:
    return not any(_AMOUNT.fullmatch(text.strip()) for _, text in cells)
