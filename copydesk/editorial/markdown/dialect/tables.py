"""GitHub's tables, except that a row with too many cells loses none of its text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block import table as github_table
from markdown_it.rules_block.table import getLine

from copydesk.editorial.markdown.dialect.maths import FORMULA

_PIPE = re.compile(r"(?<!\\)(?P<pipe>\|)")
_PIPE_OUTSIDE_CODE = re.compile(rf"`[^`]++` | {FORMULA.pattern} | {_PIPE.pattern}", re.VERBOSE)
_ALIGNMENTS = {(True, True): "center", (False, True): "right", (True, False): "left", (False, False): ""}


def tables(markdown: MarkdownIt) -> None:
    markdown.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    markdown.enable("table")


def has_bare_pipe(cell: str) -> bool:
    """Other renderers end the cell there, and drop what no longer fits in the row."""
    return bool(_PIPE.search(cell))


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not github_table(state, start, end, True):
        return False
    if silent:
        return True
    rules = _split(getLine(state, start + 1).strip(), _PIPE)
    alignments = [_ALIGNMENTS[rule.strip().startswith(":"), rule.strip().endswith(":")] for rule in rules]
    outer, state.parentType = state.parentType, "table"
    table = state.push("table_open", "table", 1)
    _add_row(state, start, alignments)
    line = start + 2
    while line < end and _is_row(state, line, end):
        # Short rows are filled with empty cells. A wide head over many of them would take quadratic memory.
        if (line - start) * len(alignments) > 2 * (state.eMarks[line] - state.bMarks[start]):
            break
        _add_row(state, line, alignments)
        line += 1
    state.push("table_close", "table", -1)
    table.map, state.line, state.parentType = [start, line], line, outer
    return True


def _is_row(state: StateBlock, line: int, end: int) -> bool:
    if not getLine(state, line).strip() or state.sCount[line] < state.blkIndent or state.is_code_block(line):
        return False
    return not any(begins(state, line, end, True) for begins in state.md.block.ruler.getRules("blockquote"))


def _add_row(state: StateBlock, line: int, alignments: list[str]) -> None:
    state.push("row_open", "tr", 1).map = [line, line + 1]
    for cell, alignment in zip(_cells(getLine(state, line).strip(), len(alignments)), alignments, strict=True):
        state.push("cell_open", "td", 1).attrs = {"align": alignment}
        state.push("inline", "", 0).content = cell.strip()
        state.push("cell_close", "td", -1)
    state.push("row_close", "tr", -1)


def _cells(row: str, width: int) -> list[str]:
    cells = _split(row, _PIPE)
    if len(cells) > width:
        cells = _split(row, _PIPE_OUTSIDE_CODE)
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    if len(cells) > width:
        return [*cells[: width - 1], "|".join(cells[width - 1 :])]
    return cells + [""] * (width - len(cells))


def _split(row: str, pattern: re.Pattern[str]) -> list[str]:
    cells, start = [], 0
    for found in pattern.finditer(row):
        if found["pipe"]:
            cells.append(row[start : found.start()])
            start = found.end()
    if row[start:]:
        cells.append(row[start:])
    return cells[1:] if row.startswith("|") else cells
