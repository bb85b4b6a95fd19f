"""Writes a source's figure in the draft's own style and language."""

import re

from copydesk.claims.figures.figure import CALENDAR, COUNT, DATE, ORDINAL, PERCENT, POINTS, WEEKDAY, YEAR, Figure
from copydesk.claims.text.terms import CJK, MONTH_NAMES, WEEKDAY_NAMES
from copydesk.editorial.length.numerals import ENGLISH_NUMERALS

_CHINESE_SCALES = ((1e12, "万亿"), (1e8, "亿"), (1e4, "万"))
_ENGLISH_SCALES = ((1e12, " trillion"), (1e9, " billion"), (1e6, " million"))
_SHORT_SCALES = ((1e12, "tn"), (1e9, "bn"), (1e6, "m"), (1e3, "k"))
_ENGLISH_HEDGES = {"about": "about ", "nearly": "nearly ", "over": "more than ", "under": "less than "}
_CHINESE_HEDGES = {"about": "约", "nearly": "近", "over": "超过", "under": "不到"}


def replacement_for(stated: Figure, known: Figure, in_chinese: bool) -> str | None:
    """Returns None where no text is sure to read well in that place."""
    if stated.unit == known.unit == DATE:
        return _date(stated, known, in_chinese)
    if stated.unit == known.unit == YEAR and len(stated.text) == 4 and stated.step == known.step:
        return f"{known.value:.0f}"
    if stated.unit == known.unit == WEEKDAY and not in_chinese:
        return WEEKDAY_NAMES[round(known.value) - 1]
    has_a_number = stated.suffix not in ("", "折") or stated.unit == COUNT or re.search(r"\d(?!折)", stated.text)
    if stated.unit in (*CALENDAR, ORDINAL) or not has_a_number:
        is_alike = stated.unit != ORDINAL or stated.text[0].isdigit() == known.text[0].isdigit()
        return _as_the_source_has_it(known, in_chinese) if is_alike and stated.suffix == known.suffix else None
    prefix, suffix, value = stated.prefix, stated.suffix, known.value / stated.factor
    if COUNT in (stated.unit, known.unit):
        value = known.written_value
    elif (stated.unit, known.unit) == (PERCENT, POINTS):
        suffix = "个百分点" if in_chinese else " percentage points"
    elif (stated.unit, known.unit) == (POINTS, PERCENT):
        suffix, value = "%", known.value
    elif stated.unit != known.unit or stated.factor != known.factor:
        return _as_the_source_has_it(known, in_chinese) if known.prefix or known.suffix else None
    hedges = _CHINESE_HEDGES if in_chinese else _ENGLISH_HEDGES
    hedge = hedges[known.hedge] if known.hedge and stated.hedge else ""
    written = hedge + prefix + _number(value / stated.implied_scale, stated, in_chinese) + suffix
    return written[0].upper() + written[1:] if stated.text[0].isupper() else written


def _as_the_source_has_it(known: Figure, in_chinese: bool) -> str | None:
    is_foreign = re.search("[A-Za-z]{3}" if in_chinese else f"[{CJK}]", known.text)
    return None if is_foreign or known.implied_scale != 1 else " ".join(known.text.split())


def _number(value: float, stated: Figure, in_chinese: bool) -> str:
    is_in_words = not re.search(r"\d", stated.text)
    if is_in_words and not in_chinese and stated.unit != PERCENT and value.is_integer() and value < 13:
        return ENGLISH_NUMERALS[int(value)]
    if stated.scale or (is_in_words and in_chinese):
        scales = _CHINESE_SCALES if in_chinese else _ENGLISH_SCALES if len(stated.scale) > 3 else _SHORT_SCALES
        for size, name in scales:
            if value >= size:
                return _decimal(value / size, grouped=False) + name
    is_ungrouped = re.search(r"\d{4}", stated.text) or (in_chinese and "," not in stated.text)
    return _decimal(value, grouped=not is_ungrouped)


def _decimal(value: float, grouped: bool) -> str:
    return f"{value:{',' if grouped else ''}.6f}".rstrip("0").rstrip(".")


def _date(stated: Figure, known: Figure, in_chinese: bool) -> str | None:
    month, day = divmod(round(known.value), 100)
    if known.alternative not in (None, known.value) or (stated.value % 100 and not day):
        return None
    if not stated.value % 100:
        day = 0
    if "月" in stated.text:
        return f"{month}月{day}日" if day else f"{month}月"
    if in_chinese or not re.search("[A-Za-z]{3}", stated.text):
        return None
    name = MONTH_NAMES[month - 1]
    if not day:
        return name
    return f"{day} {name}" if stated.text[0].isdigit() else f"{name} {day}"
