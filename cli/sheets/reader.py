"""Reading a batch's rows from CSV, TSV or a workbook, as Excel and WPS save them."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import regex

from cli.sheets import workbooks
from cli.sheets.workbooks import Grid, Place
from copydesk.common import limits
from copydesk.common.text import excerpt
from copydesk.desk import read_text
from copydesk.editorial.sources.gather import KINDS
from copydesk.editorial.sources.readers.garbled_text import damaged_place
from copydesk.errors import Invalid
from copydesk.models.fields import is_address

COLUMNS = {
    "brief": ("topic", "prompt", "主题", "选题", "简介", "需求", "要求", "写作要求"),
    "title": ("标题", "题目"),
    "length": ("words", "wordcount", "字数", "长度", "篇幅"),
    "language": ("语言",),
    "profile": ("platform", "平台"),
    "format": ("格式",),
    "source": ("reference", "references", "来源", "素材", "资料", "参考资料"),
}
_SIMPLIFIED = str.maketrans("題選簡寫標數長語臺來資參", "题选简写标数长语台来资参")
_MAY_BE_SEVERAL = (None, "brief", "source")
_NOT_BRIEFS = ("total", "sum", "合计", "总计", "小计", "```")  # What stands below a table, or one pasted from a chat.
_SEPARATORS = "\t;,|"
_ROWS_ABOVE_HEADER = 20
_ERROR = regex.compile(r"#(REF!|N/A|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|Err:\d{3}")
_EXTENSION = f"(?:{'|'.join(map(regex.escape, KINDS))})"
# A comma or a space may be part of a name, so it divides two only after a file's extension or around an address.
_BETWEEN_SOURCES = regex.compile(
    rf"[\n；]|; |[;,，、|\s]+(?=https?://)|(?<={_EXTENSION})\s*[;,，、|]|(?<=https?://\S+)(?:[，、]|,? )",
    regex.IGNORECASE,
)
_NAMES_A_SOURCE = regex.compile(rf"https?://|{_EXTENSION}\b", regex.IGNORECASE)


@dataclass(frozen=True)
class Row:
    number: int  # As the spreadsheet shows it.
    fields: dict[str, str]
    problem: str | None = None
    sources: list[str] = field(default_factory=list)
    joined: str = ""  # The columns that the user named, as lines for the brief.
    inherited: frozenset[str] = frozenset()  # The fields that come from a cell which is merged down from above.


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    ignored_columns: list[str]
    hidden_rows: list[int]
    banner_rows: list[int]  # Each is one cell, merged across columns that mean different things.


def read_sheet(file: Path, joined_columns: Sequence[str] = ()) -> Sheet:
    if file.is_file() and file.stat().st_size > limits.BATCH_BYTES:
        raise Invalid("bad_sheet", f"{file} is over {limits.BATCH_BYTES:,} bytes; split it.")
    is_workbook = file.suffix.lower() in workbooks.SUFFIXES
    grids = workbooks.visible_sheets(file) if is_workbook else _text_grids(file)
    tables = [_Table(file, grid, header) for grid in grids if (header := _header_of(grid.cells)) is not None]
    if not tables:
        names, where = ", ".join(("brief", *COLUMNS["brief"])), " on a sheet that is shown" if is_workbook else ""
        raise Invalid("bad_sheet", f"{file} has no column of briefs{where}; head one with any of: {names}.")
    if is_workbook and len(filled := [table for table in tables if table.sheet().rows]) > 1:
        raise Invalid("bad_sheet", f"{file} has briefs on more than one sheet; hide all but the one that you mean.")
    # Of a text's possible separators, the one meant is the one that gives most columns.
    table = filled[0] if is_workbook and filled else max(tables, key=lambda table: _fit(table.headings))
    sheet = table.sheet(joined_columns)
    if not 0 < len(sheet.rows) <= limits.BATCH_ROWS:
        shown = " that are shown" if sheet.hidden_rows else ""
        problem = f"{file} has {len(sheet.rows):,} rows{shown}, and a batch takes 1 to {limits.BATCH_ROWS:,}."
        raise Invalid("bad_sheet", problem)
    return sheet


def _text_grids(file: Path) -> list[Grid]:
    text, grids = read_text(file), []
    csv.field_size_limit(limits.BATCH_BYTES)
    broken = None
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        table: list[list[str]] = []
        try:
            table.extend(reader)
        except csv.Error:
            if (header := _header_of(table)) is not None and (len(table[header]) > 1 or separator == "\t"):
                broken = len(table) + 1
        else:
            grids.append(Grid(table))
    if broken:
        raise Invalid("bad_sheet", f"In {file}, row {broken} has a quotation mark that does not close its cell.")
    return grids


def _plain(heading: str) -> str:
    folded = unicodedata.normalize("NFKC", heading).casefold().translate(_SIMPLIFIED)
    return "".join(filter(str.isalnum, folded.partition("(")[0]))


def _field_of(heading: str) -> str | None:
    name = _plain(heading)
    return next((field for field, others in COLUMNS.items() if name in (field, f"{field}s", *others)), None)


def _header_of(table: list[list[str]]) -> int | None:
    rows = range(min(len(table), _ROWS_ABOVE_HEADER))
    candidates = (index for index in rows if "brief" in map(_field_of, table[index]))
    return max(candidates, key=lambda index: _fit(table[index])[0], default=None)


def _fit(header: Sequence[str]) -> tuple[int, int]:
    return sum(_field_of(cell) is not None for cell in header), len(header)


class _Table:
    def __init__(self, file: Path, grid: Grid, header: int) -> None:
        self._file, self._grid, self._header = file, grid, header
        self.headings = grid.cells[header]
        self._fields = [self._field_in(column) for column in range(len(self.headings))]

    def _field_in(self, column: int) -> str | None:
        """A column headed "source" may only say where a topic came from."""
        found, below = _field_of(self.headings[column]), range(self._header + 1, len(self._grid.cells))
        if found == "source" and not any(_NAMES_A_SOURCE.search(self._sources_in(index, column)) for index in below):
            return None
        return found

    def _sources_in(self, index: int, column: int) -> str:
        """A cell has one link at most, so addresses and lists that are typed out come first."""
        text, link = self._shown_in(index, column), self._grid.links.get(self._origin(index, column), "")
        if not text or "://" in text or len(_NAMES_A_SOURCE.findall(text)) > 1:
            return text
        if is_address(link):
            return link.replace(" ", "%20")
        path = unquote(link.removeprefix("file://")).replace("\\", "/")
        return path if _NAMES_A_SOURCE.search(path) and not _NAMES_A_SOURCE.search(text) else text

    def _origin(self, index: int, column: int) -> Place:
        return self._grid.merged_into.get((index, column), (index, column))

    def sheet(self, joined_columns: Sequence[str] = ()) -> Sheet:
        named = list(zip(self.headings, self._fields, strict=True))
        if twice := [name for name, field in named if field not in _MAY_BE_SEVERAL and self._fields.count(field) > 1]:
            raise Invalid(
                "bad_sheet", f"In {self._file}, the columns {_listed(twice)} mean the same; rename or remove one."
            )
        joined = [self._column_headed(name) for name in joined_columns]
        ignored = [
            name for column, (name, field) in enumerate(named) if name.strip() and not field and column not in joined
        ]
        sheet = Sheet([], ignored, [], [])
        for index in range(self._header + 1, len(self._grid.cells)):
            if (row := self._row(index, joined)) is None:
                continue
            if index in self._grid.hidden_rows:
                sheet.hidden_rows.append(row.number)
            elif self._is_a_banner(index):
                sheet.banner_rows.append(row.number)
            else:
                sheet.rows.append(row)
        return sheet

    def _column_headed(self, name: str) -> int:
        exact = [column for column, heading in enumerate(self.headings) if heading.strip() == name.strip()]
        alike = [
            column for column, heading in enumerate(self.headings) if _plain(name) and _plain(heading) == _plain(name)
        ]
        if len(found := exact or alike) != 1:
            known = excerpt(", ".join(filter(None, map(str.strip, self.headings))), 300)
            problem = f'{self._file} has {"several columns" if found else "no column"} headed "{excerpt(name, 40)}"'
            raise Invalid("bad_sheet", f"{problem}; name one of: {known}.")
        return found[0]

    def _is_a_banner(self, index: int) -> bool:
        origins = (self._grid.merged_into.get((index, column)) for column, field in enumerate(self._fields) if field)
        return any(origin and origin[0] == index and self._fields[origin[1]] == "brief" for origin in origins)

    def _shown_in(self, index: int, column: int) -> str:
        row, origin_column = self._origin(index, column)
        if origin_column != column or row <= self._header:
            return ""
        return "".join(self._grid.cells[row][column : column + 1]).strip()

    def _row(self, index: int, joined: list[int]) -> Row | None:
        own = self._grid.cells[index]
        if any(cell.strip() for cell in own[len(self.headings) :]):
            return Row(index + 1, {}, "It has more cells than the header; put a text with commas in quotes.")
        used = [column for column, field in enumerate(self._fields) if field or column in joined]
        cells = {column: text for column in used if (text := self._shown_in(index, column))}
        inherited = {column for column in cells if (index, column) in self._grid.merged_into}
        if cells.keys() == inherited or own == self.headings:
            return None
        given: dict[str, str] = {}
        for column, text in cells.items():
            if name := self._fields[column]:
                meant = self._sources_in(index, column) if name == "source" else text
                # A topic and its requirements may stand in two columns, and make one brief.
                given[name] = f"{given[name]}\n{meant}" if name in given else meant
        if given.get("brief", "").casefold() in _NOT_BRIEFS:
            return None
        sources = [name.strip() for name in _BETWEEN_SOURCES.split(given.pop("source", "")) if name.strip()]
        formatted = {
            column: self._grid.formatted.get(self._origin(index, column), text) for column, text in cells.items()
        }
        return Row(
            index + 1,
            given,
            self._problem_in(cells),
            sources,
            "".join(f"\n{self.headings[column].strip()}: {formatted[column]}" for column in joined if column in cells),
            frozenset(name for column in inherited if (name := self._fields[column])),
        )

    def _problem_in(self, cells: dict[int, str]) -> str | None:
        for column, text in cells.items():
            heading = excerpt(self.headings[column], 40)
            if _ERROR.fullmatch(text):
                return f"{heading}: {text} is a formula's error; mend the formula."
            if place := damaged_place(text):
                return f'{heading}: "{place}" is garbled; type it again, or save the sheet as xlsx.'
        return None


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f'"{excerpt(name, 40)}"' for name in names)
