"""Reads all the figures in a sentence or in a table's row."""

import re
from collections.abc import Sequence
from itertools import pairwise

from copydesk.claims.figures.amounts import amounts_in
from copydesk.claims.figures.dates import dates_in
from copydesk.claims.figures.figure import CALENDAR, COUNT, ORDINAL, PERCENT, POINTS, TIMES, YEAR, Figure
from copydesk.claims.figures.hedges import add_hedge
from copydesk.claims.figures.proportions import proportions_in
from copydesk.claims.figures.roles import add_role
from copydesk.claims.figures.units import DAYS, MONTHS, SCALES, SCALES_OF_MONEY, Unit, unit_named_in
from copydesk.claims.text.tables import Cell

_RANGE_MARK = re.compile(r"\s?[-–—~～至到]\s?|\s(?:to|and|or)\s")
_CONTINUES = re.compile(r"\b(?:and|or|to|from|with|against|than|versus)\b")
_PLAIN_NUMBER = re.compile(r"\s*+[-+]?(\d{1,15}(?:\.(\d{1,12}))?)\s*+")
_MAY_BE_A_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_ABOUT_YEARS = re.compile(r"year|date|since|founded|opened|built|period|年|时间|日期", re.IGNORECASE)
_ROW_NUMBERS = ("#", "no", "no.", "序号", "step", "rank", "排名")
_WIDEST_RISE, _WIDEST_FALL = 1 / 20, 5  # The first end of a range over the second, if both have one scale.
_INCREASE_BY = re.compile("(?:增长|增加|提高|提升|上涨|多出?|高出)了?$")


def figures_in(text: str, offset: int = 0) -> list[Figure]:
    """In reading order. `offset` is where the text begins in its document."""
    dates, rest = dates_in(text)
    proportions, rest = proportions_in(rest)
    amounts = list(amounts_in(rest))
    for low, high in pairwise(amounts):
        if _RANGE_MARK.fullmatch(text, low.end, high.start):
            _join_range(low, high, text)
        elif _goes_on_in_the_same_unit(low, high, text):
            _imply_unit(high, Unit(low.unit, low.factor))
            high.counted = low.counted
    figures = sorted([*dates, *proportions, *amounts], key=lambda figure: figure.start)
    for figure in figures:
        if figure.unit == TIMES and figure.suffix == "倍" and _INCREASE_BY.search(text, 0, figure.start):
            figure.alternative = figure.value + 1  # 增长两倍 is three times as much, though many mean twice.
        if figure.unit not in CALENDAR:
            add_hedge(figure, text)
            add_role(figure, text)
        figure.start += offset
        figure.end += offset
    return figures


def figures_in_row(cells: Sequence[Cell], caption: str) -> list[Figure]:
    """A bare number takes its unit from its column's header, or else from its row's label or the table's caption."""
    figures = []
    label, first_header = cells[0].text.strip()[:120], cells[0].header
    for column, cell in enumerate(cells):
        for figure in _figures_in_cell(cell):
            is_alone = figure.text == cell.text.strip()
            if figure.unit == YEAR and is_alone and column and cell.header and not _ABOUT_YEARS.search(cell.header):
                figure.unit = COUNT
            if cell.header.lower() in _ROW_NUMBERS:
                figure.unit, figure.is_minor = ORDINAL, True
            elif figure.unit not in CALENDAR and not figure.counted:
                figure.is_minor = figure.is_minor and not is_alone
                _apply_header(figure, *_first_unit_in(cell.header, label, first_header, caption))
            figures.append(figure)
    return figures


def _figures_in_cell(cell: Cell) -> list[Figure]:
    # Most cells of a large table are a bare number, which needs none of the patterns.
    if (plain := _PLAIN_NUMBER.fullmatch(cell.text)) and not _MAY_BE_A_YEAR.fullmatch(plain[1]):
        start, step = cell.start + plain.start(1), 10.0 ** -len(plain[2] or "")
        return [Figure(start, start + len(plain[1]), plain[1], float(plain[1]), step=step)]
    return figures_in(cell.text, cell.start)


def _first_unit_in(*headers: str) -> tuple[Unit, float]:
    for header in headers:
        unit, scale = unit_named_in(header)
        if unit.base != COUNT or scale != 1:
            return unit, scale
    return Unit(), 1


def _apply_header(figure: Figure, unit: Unit, scale: float) -> None:
    if figure.unit not in (COUNT, unit.base):
        return
    if not figure.scale:
        _imply_scale(figure, scale)
    if figure.unit == COUNT:
        _imply_unit(figure, unit)


def _join_range(low: Figure, high: Figure, text: str) -> None:
    """In "10 to 15 million tonnes" and "$10–15", one end takes its scale and its unit from the other."""
    if {low.unit, high.unit} & {YEAR, ORDINAL} or (text[low.end : high.start].strip() == "and" and low.is_minor):
        return
    is_bare = low.unit == COUNT and not low.scale
    size = (SCALES | SCALES_OF_MONEY).get(high.scale.lower(), 1)
    ratio = low.written_value * size / (high.written_value or 1)
    if not low.scale and not low.suffix and _WIDEST_RISE <= ratio <= _WIDEST_FALL:
        _imply_scale(low, size)
    if low.unit == COUNT:
        _imply_unit(low, Unit(high.unit, high.factor))
        low.counted = high.counted
    elif high.unit == COUNT and low.prefix and not high.counted:
        _imply_unit(high, Unit(low.unit, low.factor))
    low.is_minor = low.is_minor and high.is_minor
    low.is_origin = low.begins_range = is_bare or text[low.end : high.start].strip() not in ("and", "or", "to")


def _goes_on_in_the_same_unit(earlier: Figure, later: Figure, text: str) -> bool:
    """As in "120 tonnes in spring and 340 in autumn"."""
    is_bare = (
        later.unit == COUNT and not later.counted and not later.is_minor and text[later.end : later.end + 1].isascii()
    )
    if not is_bare or earlier.prefix or earlier.unit in (PERCENT, POINTS, YEAR, ORDINAL, TIMES, DAYS, MONTHS):
        return False
    is_similar = earlier.written_value / 20 <= later.value <= earlier.written_value * 20
    return is_similar and bool(_CONTINUES.search(text, earlier.end, later.start))


def _imply_scale(figure: Figure, scale: float) -> None:
    figure.implied_scale = scale
    figure.value *= scale
    figure.step *= scale


def _imply_unit(figure: Figure, unit: Unit) -> None:
    figure.unit, figure.factor = unit.base, unit.factor
    figure.value *= unit.factor
    figure.step *= unit.factor
