"""A workbook's sheets as a person sees them. calamine reads every format's values, and no more than those."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any

import openpyxl
import xlrd
from lxml import etree
from openpyxl.utils.datetime import MAC_EPOCH, to_excel
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from copydesk.common.text import excerpt
from copydesk.editorial.sources.readers.number_formats import Formatted, built_in, shown
from copydesk.errors import Unavailable

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_LINK_FORMULA = re.compile(r'(?:of:)?=HYPERLINK\("([^"]+)"[,;)]', re.IGNORECASE)
_FIRST_OWN_FORMAT = 164

Place = tuple[int, int]  # Row and column, from 0.


@dataclass
class Grid:
    cells: list[list[str]]
    hidden_rows: set[int] = field(default_factory=set)
    merged_into: dict[Place, Place] = field(default_factory=dict)  # From each covered cell to the one with the text.
    formatted: dict[Place, str] = field(default_factory=dict)  # Numbers and dates, as their formats show them.
    links: dict[Place, str] = field(default_factory=dict)

    def set(self, place: Place, text: str) -> None:
        row, column = place
        if row < len(self.cells) and column < len(self.cells[row]):
            self.cells[row][column] = text

    def format(self, numbers: dict[Place, Formatted], *, from_1904: bool) -> None:
        texts = shown(numbers.values(), from_1904=from_1904)
        self.formatted = {place: texts[number] for place, number in numbers.items()}

    def merge(self, first: Place, last: Place) -> None:
        width = max(map(len, self.cells[:1]), default=0)
        rows = range(first[0], min(last[0] + 1, len(self.cells)))
        covered = product(rows, range(first[1], min(last[1] + 1, width)))
        self.merged_into |= {place: first for place in covered if place != first}


def visible_sheets(file: Path) -> list[Grid]:
    try:
        grids = _values(file)
        if file.suffix.lower() == ".ods":
            _mark_ods(file, grids)
        elif zipfile.is_zipfile(file):
            _mark_xlsx(file, grids)
        else:
            _mark_xls(file, grids)
    except Exception as error:  # Parsers raise every kind there is.
        why = "it needs a password" if "password" in str(error).lower() else excerpt(str(error), 120)
        raise Unavailable("unreadable", f"Cannot read {file} ({why}); save it again as xlsx.") from None
    return list(grids.values())


def _values(file: Path) -> dict[str, Grid]:
    grids = {}
    with CalamineWorkbook.from_path(file) as book:
        for name in (sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(name)
            grids[name] = Grid([list(map(_as_typed, row)) for row in sheet.to_python(skip_empty_area=False)])
            for first, last in sheet.merged_cell_ranges or ():
                grids[name].merge(first, last)
    return grids


def _as_typed(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _mark_xlsx(file: Path, grids: dict[str, Grid]) -> None:
    with file.open("rb") as opened:
        book = openpyxl.load_workbook(opened, data_only=True, keep_links=False)
        formulas = openpyxl.load_workbook(opened, read_only=True, keep_links=False)
        links = {sheet.title: dict(_links_by_formula(sheet.values)) for sheet in formulas.worksheets}
    for sheet in book.worksheets:
        if (grid := grids.get(sheet.title)) and grid.cells:
            grid.links = links[sheet.title]
            grid.hidden_rows = {number - 1 for number, row in sheet.row_dimensions.items() if row.hidden}
            numbers: dict[Place, Formatted] = {}
            for row, cells in enumerate(sheet.iter_rows(max_row=len(grid.cells), max_col=len(grid.cells[0]))):
                for column, cell in enumerate(cells):
                    if cell.data_type == "e":
                        grid.set((row, column), str(cell.value))
                    elif cell.data_type in ("n", "d") and cell.value is not None:
                        numbers[row, column] = _as_stored(cell, book.epoch)
                    if cell.hyperlink and cell.hyperlink.target:
                        grid.links[row, column] = cell.hyperlink.target
            grid.format(numbers, from_1904=book.epoch == MAC_EPOCH)


def _links_by_formula(rows: Iterable[Iterable[object]]) -> Iterator[tuple[Place, str]]:
    for row, cells in enumerate(rows):
        for column, typed in enumerate(cells):
            if link := _LINK_FORMULA.match(str(typed)):
                yield (row, column), link[1]


def _as_stored(cell: Any, epoch: datetime) -> Formatted:
    """openpyxl makes dates of some numbers, and calls a built-in format that it does not know General."""
    value = to_excel(cell.value, epoch) if cell.is_date else cell.value  # type: ignore[no-untyped-call]
    number = cell._style.numFmtId if cell.has_style else 0
    return float(value), cell.number_format if number >= _FIRST_OWN_FORMAT else built_in(number)


def _mark_xls(file: Path, grids: dict[str, Grid]) -> None:
    book = xlrd.open_workbook(file_contents=file.read_bytes(), formatting_info=True)
    for sheet in book.sheets():
        if grid := grids.get(sheet.name):
            grid.hidden_rows = {number for number, row in sheet.rowinfo_map.items() if row.hidden}
            grid.links = {
                place: str(link.url_or_path) for place, link in sheet.hyperlink_map.items() if link.type == "url"
            }
            numbers: dict[Place, Formatted] = {}
            for place in product(range(sheet.nrows), range(sheet.ncols)):
                if sheet.cell_type(*place) == xlrd.XL_CELL_ERROR:
                    grid.set(place, xlrd.error_text_from_code[int(sheet.cell_value(*place))])
                elif sheet.cell_type(*place) in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    number = book.xf_list[sheet.cell_xf_index(*place)].format_key
                    code = book.format_map[number].format_str if number in book.format_map else None
                    numbers[place] = float(sheet.cell_value(*place)), code or built_in(number)
            grid.format(numbers, from_1904=bool(book.datemode))


def _mark_ods(file: Path, grids: dict[str, Grid]) -> None:
    with zipfile.ZipFile(file) as archive:
        content = etree.parse(archive.open("content.xml"))
    for table in content.iter(f"{_TABLE}table"):
        if (grid := grids.get(table.get(f"{_TABLE}name", ""))) and grid.cells:
            for number, row in _numbered(table.iter(f"{_TABLE}table-row"), "rows", len(grid.cells)):
                if row.get(f"{_TABLE}visibility", "visible") != "visible":
                    grid.hidden_rows.add(number)
                for column, cell in _numbered(iter(row), "columns", len(grid.cells[0])):
                    down, across = (int(cell.get(f"{_TABLE}number-{way}-spanned", "1")) for way in ("rows", "columns"))
                    grid.merge((number, column), (number + down - 1, column + across - 1))
                    if cell.get(f"{_CALC}value-type") == "error":
                        grid.set((number, column), "".join(cell.itertext()))
                    elif cell.get(_VALUE_TYPE, "string") != "string" and (text := cell.find(f"{_TEXT}p")) is not None:
                        grid.formatted[number, column] = "".join(text.itertext())
                    if link := _LINK_FORMULA.match(cell.get(f"{_TABLE}formula", "")):
                        grid.links[number, column] = link[1]
                    elif (anchor := cell.find(f".//{_TEXT}a")) is not None:
                        grid.links[number, column] = anchor.get("{http://www.w3.org/1999/xlink}href", "")


def _numbered(elements: Iterator[etree._Element], way: str, count: int) -> Iterator[tuple[int, etree._Element]]:
    """In this format, one element can stand for many equal rows or cells."""
    each = (element for element in elements for _ in range(int(element.get(f"{_TABLE}number-{way}-repeated", "1"))))
    return zip(range(count), each, strict=False)
