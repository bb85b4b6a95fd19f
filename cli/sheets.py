"""Reading a batch's rows from CSV, TSV or a workbook, as Excel and WPS save them."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from copydesk import limits
from copydesk.desk import read_text
from copydesk.errors import Invalid, Unavailable
from copydesk.text import excerpt

COLUMNS = {
    "brief": ("topic", "prompt", "主题", "选题", "简介", "需求", "要求", "写作要求"),
    "title": ("标题", "题目"),
    "length": ("words", "wordcount", "字数", "长度", "篇幅"),
    "language": ("语言",),
    "profile": ("platform", "平台"),
    "format": ("格式",),
}
_NOT_BRIEFS = ("total", "sum", "合计", "总计", "小计", "```")  # What stands below a table, or one pasted from a chat.
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SEPARATORS = "\t;,|"
_ROWS_ABOVE_HEADER = 20

Cells = Sequence[str]


@dataclass(frozen=True)
class Row:
    number: int  # As the spreadsheet shows it.
    fields: dict[str, str]
    problem: str | None = None


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    ignored_columns: list[str]


def read_sheet(file: Path) -> Sheet:
    if file.is_file() and file.stat().st_size > limits.BATCH_BYTES:
        raise Invalid("bad_sheet", f"{file} is over {limits.BATCH_BYTES:,} bytes; split it.")
    tables = _workbook_tables(file) if file.suffix.lower() in _WORKBOOKS else _text_tables(file)
    # Of a text's possible separators, or a workbook's sheets, the one meant is the one that gives most columns.
    headed = [(table, header) for table in tables if (header := _header_of(table)) is not None]
    if not headed:
        names = ", ".join(("brief", *COLUMNS["brief"]))
        raise Invalid("bad_sheet", f"{file} has no column of briefs; head one with any of: {names}.")
    table, header = max(headed, key=lambda found: _fit(found[0][found[1]]))
    if file.suffix.lower() in _WORKBOOKS and sum(bool(_sheet_of(file, *found).rows) for found in headed) > 1:
        raise Invalid("bad_sheet", f"{file} has briefs on more than one sheet; save the one that you mean on its own.")
    sheet = _sheet_of(file, table, header)
    if not 0 < len(sheet.rows) <= limits.BATCH_ROWS:
        raise Invalid(
            "bad_sheet", f"{file} has {len(sheet.rows):,} rows, and a batch takes 1 to {limits.BATCH_ROWS:,}."
        )
    return sheet


def _text_tables(file: Path) -> list[list[Cells]]:
    text, tables = read_text(file), list[list[Cells]]()
    csv.field_size_limit(limits.BATCH_BYTES)
    broken = None
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        table: list[Cells] = []
        try:
            table.extend(reader)
        except csv.Error:
            if (header := _header_of(table)) is not None and (len(table[header]) > 1 or separator == "\t"):
                broken = len(table) + 1
        else:
            tables.append(table)
    if broken:
        raise Invalid("bad_sheet", f"In {file}, row {broken} has a quotation mark that does not close its cell.")
    return tables


def _workbook_tables(file: Path) -> list[list[Cells]]:
    try:
        with CalamineWorkbook.from_path(file) as book:
            sheets = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names]
    except (CalamineError, OSError) as error:
        raise Unavailable(
            "unreadable", f"Cannot read {file} ({excerpt(str(error), 120)}); save it again as xlsx."
        ) from None
    return [[[_as_typed(cell) for cell in row] for row in sheet] for sheet in sheets]


def _as_typed(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _field_of(heading: str) -> str | None:
    name = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", heading).casefold().partition("(")[0]))
    return next((field for field, others in COLUMNS.items() if name in (field, f"{field}s", *others)), None)


def _header_of(table: list[Cells]) -> int | None:
    rows = range(min(len(table), _ROWS_ABOVE_HEADER))
    candidates = (index for index in rows if "brief" in map(_field_of, table[index]))
    return max(candidates, key=lambda index: _fit(table[index])[0], default=None)


def _fit(header: Cells) -> tuple[int, int]:
    return sum(_field_of(cell) is not None for cell in header), len(header)


def _sheet_of(file: Path, table: list[Cells], header: int) -> Sheet:
    headings = table[header]
    fields = [_field_of(heading) for heading in headings]
    if twice := [
        heading
        for heading, field in zip(headings, fields, strict=True)
        if field not in (None, "brief") and fields.count(field) > 1
    ]:
        raise Invalid("bad_sheet", f"In {file}, the columns {_listed(twice)} mean the same; rename or remove one.")
    rows = []
    for number, cells in enumerate(table[header + 1 :], header + 2):
        given: dict[str, str] = {}
        for field, cell in zip(fields, map(str.strip, cells), strict=False):
            if field and cell:  # A topic and its requirements may stand in two columns, and make one brief.
                given[field] = f"{given[field]}\n{cell}" if field in given else cell
        if any(cell.strip() for cell in cells[len(headings) :]):
            rows.append(Row(number, given, "It has more cells than the header; put a text with commas in quotes."))
        elif given and list(cells) != list(headings) and given.get("brief", "").casefold() not in _NOT_BRIEFS:
            rows.append(Row(number, given))
    return Sheet(rows, [name for name, field in zip(headings, fields, strict=True) if name.strip() and not field])


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f'"{excerpt(name, 40)}"' for name in names)
