"""Dates and times. A full date is two figures, its year and its day, since a source may give them apart."""

import re
from collections.abc import Callable, Iterator

from copydesk.claims.figures.figure import DATE, QUARTER, TIME, WEEKDAY, YEAR, Figure
from copydesk.claims.text.terms import MONTH_NAMES, WEEKDAY_NAMES
from copydesk.editorial.length.numerals import exact_value_of

_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTH_NAMES, 1)}
_QUARTER_NUMBERS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "final": 4}
_CHINESE_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")

_FULL_MONTH = "|".join(MONTH_NAMES)
_MONTH = rf"(?P<month>(?:{_FULL_MONTH}|{_FULL_MONTH.upper()})\b|(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec)\b)"
_YEAR = r"(?P<year>[12]\d{3})(?!\d|,\d)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)"
_MONTH_NUMBER = r"(?:1[0-2]|0?[1-9])(?!\d)"
_TH = r"(?:st|nd|rd|th)?"
_TO = r" ?(?:[-–—~～至到]|to|and) ?"
_NO_AMOUNT = r"(?![,.:]\d| ?%| (?:per|million|billion))"
_START = r"(?<![\d.,$€£¥])"
_CHINESE_MONTH = rf"(?:{_MONTH_NUMBER}|十[一二]?|[一二三四五六七八九])"
_CHINESE_DAY = rf"(?:{_DAY}|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
_CHINESE_YEAR = r"(?P<year>[12]\d{3}|[一二][〇零一二三四五六七八九]{3}) ?年"

# The group `date` is the span of the day and the month. `other_day` and `other_month` are the other end of a range.
_DATES_IN_DIGITS = [
    rf"{_START}{_YEAR}(?P<mark>[-/.])(?P<date>(?P<month>{_MONTH_NUMBER})(?P=mark)(?P<day>{_DAY}))",  # 2024-03-15
    rf"{_START}(?P<date>(?P<either>{_DAY})(?P<mark>[-/.])(?P<or>{_DAY}))(?P=mark){_YEAR}",  # 15/3/2024
]
_CHINESE_DATES = [
    rf"(?:{_CHINESE_YEAR} ?)?(?<![\d十])(?:(?P<other_month>{_MONTH_NUMBER}){_TO})?"
    rf"(?P<date>(?P<month>{_CHINESE_MONTH}) ?月(?: ?(?P<day>{_CHINESE_DAY}) ?(?:[日号]|(?={_TO}{_DAY}[日号])))?)"
    rf"(?:{_TO}(?P<other_day>{_DAY})[日号])?",  # 2024年3月15日至17日
    rf"(?<!\d){_CHINESE_YEAR}",
]
_ENGLISH_DATES = [
    rf"{_START}(?:(?P<other_day>{_DAY}){_TH}{_TO})?(?P<date>(?P<day>{_DAY}){_TH}(?:\s|-|\sof\s){_MONTH})"
    rf"(?!\s{_DAY}\b{_NO_AMOUNT})(?:\.?,?[\s-]{_YEAR})?",  # 15–17 March 2024
    rf"\b(?P<date>{_MONTH}\.?\s(?:the )?(?P<day>{_DAY}){_TH})\b{_NO_AMOUNT}"
    rf"(?:{_TO}(?P<other_day>{_DAY}){_TH}\b{_NO_AMOUNT})?(?:\s?,?\s?{_YEAR})?",  # March 15–17, 2024
    rf"\b(?P<date>{_MONTH})\.?,?\s(?:of )?{_YEAR}",  # March 2024
    # A month alone. Beside a word with a capital it is part of a name, as in Theresa May.
    rf"(?:\b[a-z]++[\s-]|\b(?:In|By|Since|From|Last)\s|^\s*+)(?P<date>(?P<month>{_FULL_MONTH}))\b(?! [A-Z])(?<!^May)",
]
_DECADE = r"\b(?P<decade>(?:1[5-9]|20)\d0)['’]?s\b|(?:(?P<century>19|20|21)世纪|上世纪)?(?P<tens>[1-9]0)年代"
_YEARS = rf"{_START}(?P<first>(?:1[89]|20)\d\d)[-–/](?P<last>\d\d)(?![\d%]|[-/.]\d)"
_CLOCK = r"(?<![\d:.])(?P<hour>2[0-3]|[01]?\d)"
_TIMES = [
    rf"{_CLOCK}(?:[:.](?P<minute>[0-5]\d))?(?::\d\d)?\s?(?P<period>[apAP](?:\.[mM]\.|[mM]\b))",
    rf"(?P<period>上午|下午|晚上?|早上|凌晨|傍晚|中午)?{_CLOCK}[:：](?P<minute>[0-5]\d)(?::\d\d)?(?!\d)",
    r"(?P<period>上午|下午|晚上?|早上|凌晨|傍晚|中午)(?P<hour>\d\d?|十[一二]?|[一二两三四五六七八九])[点时]"
    r"(?:(?P<minute>[0-5]?\d)分|(?P<half>半))?",
    rf"{_CLOCK}(?:时|点(?=\d\d?分|半|钟|整))(?:(?P<minute>[0-5]?\d)分|(?P<half>半))?",
]
_QUARTER = (
    r"\bQ(?P<digit>[1-4])(?!\d)|\b(?i:(?P<word>first|second|third|fourth|final)[\s-](?:fiscal )?quarter)\b"
    r"|\b(?P<ordinal>[1-4])(?:st|nd|rd|th)[\s-]quarter|第?(?<!前)(?P<chinese>[一二三四1-4])季度"
)
_WEEKDAY = rf"\b(?P<name>{'|'.join(WEEKDAY_NAMES)})s?\b|(?:星期|周)(?P<chinese>[一二三四五六日])(?![次度个年])"


def dates_in(text: str) -> tuple[list[Figure], str]:
    """Returns the figures, and the text with them blanked out, so that their digits are not read again."""
    figures: list[Figure] = []
    for hint, patterns, read in _READERS:
        for pattern in patterns if hint.search(text) else ():
            for found in list(pattern.finditer(text)):
                read_here = list(read(found))
                figures += read_here
                start = min((figure.start for figure in read_here), default=found.end())
                text = text[:start] + "\0" * (found.end() - start) + text[found.end() :]
    return figures, text


def _figure(found: re.Match[str], group: str | int, value: float, unit: str) -> Figure:
    return Figure(found.start(group), found.end(group), found[group], value, unit)


def _number(text: str) -> int:
    return _MONTH_NUMBERS.get(text[:3].lower()) or round(exact_value_of(text))


def _date(found: re.Match[str]) -> Iterator[Figure]:
    parts = found.groupdict()
    date = None
    if parts.get("either"):
        first, second = int(parts["either"]), int(parts["or"])
        readings = [100 * month + day for month, day in ((second, first), (first, second)) if month <= 12]
        if not readings:
            return
        date = _figure(found, "date", readings[0], DATE)
        date.alternative = readings[-1]
    elif parts.get("month"):
        month = 100 * _number(parts["month"])
        date = _figure(found, "date", month + _number(parts.get("day") or "0"), DATE)
        if parts.get("other_day"):
            yield _figure(found, "other_day", month + int(parts["other_day"]), DATE)
        if parts.get("other_month"):
            yield _figure(found, "other_month", 100 * int(parts["other_month"]), DATE)
    if date:
        yield date
    if parts.get("year"):
        year = _figure(found, "year", int(parts["year"].translate(_CHINESE_DIGITS)), YEAR)
        year.day = date.value if date else None
        yield year


def _decade(found: re.Match[str]) -> Iterator[Figure]:
    first_year = int(found["decade"] or (int(found["century"] or 20) - 1) * 100 + int(found["tens"]))
    decade = _figure(found, 0, first_year, YEAR)
    decade.step = 10
    yield decade


def _years(found: re.Match[str]) -> Iterator[Figure]:
    first = int(found["first"])
    last = first // 100 * 100 + int(found["last"])
    yield _figure(found, "first", first, YEAR)
    if last > first and (last - first == 1 or int(found["last"]) > 12 or not found["last"].startswith("0")):
        yield _figure(found, "last", last, YEAR)
    elif 1 <= int(found["last"]) <= 12:
        yield _figure(found, "last", 100 * int(found["last"]), DATE)


def _time(found: re.Match[str]) -> Iterator[Figure]:
    parts = found.groupdict()
    hour, period = _number(parts["hour"]), (parts.get("period") or "").lower()
    minute = 30 if parts.get("half") else int(parts["minute"] or 0)
    if period.startswith(("p", "下午", "晚", "傍晚")):
        hour = hour % 12 + 12
    elif period.startswith(("a", "凌晨")):
        hour %= 12
    time = _figure(found, 0, 60 * hour + minute, TIME)
    if not period and hour < 12:
        time.alternative = time.value + 12 * 60
    yield time


def _quarter(found: re.Match[str]) -> Iterator[Figure]:
    written = found[found.lastgroup or 0].lower()
    quarter = _figure(found, 0, _QUARTER_NUMBERS.get(written) or _number(written), QUARTER)
    quarter.is_minor = True  # A writer may work it out from a date.
    yield quarter


def _weekday(found: re.Match[str]) -> Iterator[Figure]:
    number = WEEKDAY_NAMES.index(found["name"]) if found["name"] else "一二三四五六日".index(found["chinese"])
    weekday = _figure(found, 0, number + 1, WEEKDAY)
    weekday.is_minor = True
    yield weekday


# Most sentences have no date, so each group of patterns has a hint that is much quicker to search for.
_PATTERNS: list[tuple[str, list[str], Callable[[re.Match[str]], Iterator[Figure]]]] = [
    (r"0(?:['’]?s|年代)", [_DECADE], _decade),
    (r"[-/.]\d\d?[-/.]\d", _DATES_IN_DIGITS, _date),
    ("[年月]", _CHINESE_DATES, _date),
    ("|".join(f"{name[:3]}|{name[:3].upper()}" for name in MONTH_NAMES), _ENGLISH_DATES, _date),
    (r"[-–/]\d\d", [_YEARS], _years),
    (r"[:：]\d|[点时]|\d\s?[apAP]\.?[mM]", _TIMES, _time),
    ("Q|uarter|季度", [_QUARTER], _quarter),
    ("day|星期|周", [_WEEKDAY], _weekday),
]
_READERS = [(re.compile(hint), list(map(re.compile, patterns)), read) for hint, patterns, read in _PATTERNS]
