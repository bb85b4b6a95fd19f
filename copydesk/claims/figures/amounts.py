"""Amounts in digits or in words, with their scales and units: $1.4m, 13 500 jars, twelve tonnes, 3.5万元, 三千多人."""

import re
from collections.abc import Iterator

from copydesk.claims.figures.figure import COUNT, ORDINAL, POINTS, TIMES, YEAR, Figure
from copydesk.claims.figures.units import (
    CURRENCIES,
    CURRENCY_SIGNS,
    DAYS,
    MEASURE_WORDS,
    MONTHS,
    SCALES,
    SCALES_OF_MONEY,
    UNITS,
    Unit,
)
from copydesk.claims.text.terms import CJK, any_of, term_for, terms_of
from copydesk.editorial.length.numerals import ENGLISH_NUMERALS, exact_value_of

ORDINAL_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_IDIOMS = {"a dozen": 12.0, "half a dozen": 6.0, "half a": 0.5, "half an": 0.5, "a": 1.0, "半": 0.5}
_CHINESE_DIGITS = str.maketrans("零一二三四五六七八九", "0123456789")

_DIGITS = r"\d{1,3}(?:(?:,\d{3}){1,6}|(?: \d{3}){1,4}(?![\d,]\d))(?!\d)(?:\.\d{1,12})?|\d{1,18}(?:\.\d{1,12})?"
_MIXED = r"\d{1,4}亿\d{1,4}(?=万)|\d{1,4}万\d{1,4}千?(?![\d.,])"
_NUMERAL = any_of(ENGLISH_NUMERALS)
_UNDER_100 = rf"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty[\s-](?={_NUMERAL}))?{_NUMERAL}"
_POWER = r"(?:hundred|thousand|million|billion)"
# The last power is left for `_add_scale` to read, as it is after digits.
_WORDS = rf"(?:{_UNDER_100}|a(?= {_POWER}))(?:(?:\s{_POWER}){{1,2}}(?: and)?\s{_UNDER_100}){{0,4}}"
_PHRASES = rf"(?:half )?a dozen|half an?(?= (?:{_POWER}|hour|year))|a(?= decade\b)"
_CHINESE_DIGIT = "一二两三四五六七八九"
_CHINESE = rf"[{_CHINESE_DIGIT}十百千万][零{_CHINESE_DIGIT}十百千万亿]{{0,14}}(?:点[零{_CHINESE_DIGIT}]{{1,4}})?"
_NUMBER = re.compile(
    rf"(?=[\d{_CHINESE_DIGIT}十百千万半]|\b[aefhnostz])"  # Most places fail this, which is quick.
    rf"(?:(?<!\d)(?<!\d\.)(?P<digits>{_MIXED}|{_DIGITS})(?P<rest>(?:\.?\d)*+)"
    rf"|(?P<ordinal>{any_of(ORDINAL_WORDS)})"
    rf"|(?P<words>{_WORDS}(?:\shundred(?= {_POWER}))?|{_PHRASES})"
    rf"|(?<![\d数几])(?P<chinese>{_CHINESE}|半(?=年|个?小时)))",
    re.IGNORECASE | re.ASCII,
)
_FLAGS = re.IGNORECASE | re.ASCII
_SIGN = re.compile(rf"(?:(?<![a-z])|(?![a-z]))({any_of(CURRENCY_SIGNS)}|rmb|usd)\s{{0,2}}$", _FLAGS)
_SIGNS = tuple(CURRENCY_SIGNS)
_AND_A_HALF = re.compile(r"[ -]and[ -]a[ -]half")
# A link may end between a number and its scale or unit. Its address is spaces by now, as other markup is.
_LINK_END = r"] +(?= [A-Za-z]|[^ A-Za-z])"
_SCALE = re.compile(
    rf"(?:{_LINK_END})?[\s-]{{0,8}}(?P<more>[多余])?(?!千[米克瓦卡]|百分)(?P<scale>{any_of(SCALES)})", _FLAGS
)
_SCALE_OF_MONEY = re.compile(rf"(?P<more>)(?P<scale>{any_of(SCALES_OF_MONEY)})", _FLAGS)
_MILLIONS = re.compile(r"(?P<more>)(?P<scale>m)(?=\s(?:[a-z]{3,}s|people|yuan)\b)", _FLAGS)
_UNIT = re.compile(
    rf"(?P<more>个?[多余])?(?:{_LINK_END})?(?P<suffix>[\s-]{{0,3}}(?P<unit>{any_of(UNITS)}))(?!级)", _FLAGS
)
_BLANKED_MARKUP = re.compile(r" +(?= [A-Za-z])| {2,}")  # A unit in letters keeps one space before it.
_POINTS = re.compile(r" points?\b")
_ORDINAL_ENDING = re.compile(r"(?:st|nd|rd|th)\b")
_MEASURE_WORD = re.compile(rf"\s{{0,2}}(?P<more>[多余])?(?P<measure>[{MEASURE_WORDS}])(?P<noun>[{CJK}]{{0,4}})")
_REST_OF_A_RANGE = re.compile(rf"[至到]{_CHINESE}(?:{any_of(UNITS)}|[{MEASURE_WORDS}])")
_NEXT_WORDS = re.compile(r"(?:\+|-plus)?((?:[\s-]{0,3}[A-Za-z]++){1,3})")
_NUMBERED_THINGS = ("step", "figure", "fig.", "table", "part", "tip", "chapter", "section", "top", "no.")
_NAME_BEFORE = re.compile(r"(?<=[A-Za-z])(?<!FY)|(?<=[A-Z]{2}-)|(?<=\d_)")
_BEFORE_A_YEAR = re.compile(r"\b(?:in|the|its|their|his|her|an?|since|by|for|from|of|and|fiscal|FY)\s*$", _FLAGS)
_PEOPLE = frozenset(("人", "名", "位"))


def amounts_in(text: str) -> Iterator[Figure]:
    position = 0
    while found := _NUMBER.search(text, position):
        figure = _amount(found, text)
        position = figure.end if figure else found.end()
        if figure:
            yield figure


def value_of_numeral(numeral: str) -> tuple[float, float]:
    """The value, and what its last written digit is worth."""
    numeral = " ".join(numeral.lower().split())
    if numeral in _IDIOMS:
        return _IDIOMS[numeral], 1
    if "点" in numeral:
        whole, _, decimals = numeral.partition("点")
        numeral = f"{exact_value_of(whole):.0f}.{decimals.translate(_CHINESE_DIGITS)}"
    step = 10.0 ** -len(numeral.partition(".")[2])
    digits = numeral.replace(",", "").replace(" ", "")
    if digits.replace(".", "").isdigit():
        return float(digits), step
    return exact_value_of(numeral), SCALES.get(numeral[-1], step)


def _amount(found: re.Match[str], text: str) -> Figure | None:
    before = text[max(found.start() - 10, 0) : found.start()]
    if found["ordinal"]:
        return Figure(*found.span(), found[0], ORDINAL_WORDS.index(found[0].lower()) + 1, ORDINAL, is_minor=True)
    sign = _SIGN.search(before) if before.rstrip().lower().endswith(_SIGNS) else None
    # The digits of 3.11.2 are a version, and those of H6 and COVID-19 are compared as parts of names.
    if found["rest"] or (not sign and found["digits"] and _NAME_BEFORE.match(text, found.start())):
        return None
    value, step = value_of_numeral(found[0])
    figure = Figure(*found.span(), found[0], value, step=step)
    if ending := _ORDINAL_ENDING.match(text, figure.end):
        figure.end = ending.end()
    if ending or before.endswith(("第", "#")) or _last_word_of(before) in _NUMBERED_THINGS:
        figure.unit, figure.is_minor = ORDINAL, value <= 10 or not ending
        figure.counted = _counted_after(figure, text)
        return figure
    if sign:
        figure.start, figure.prefix = figure.start - len(sign[0]), sign[0]
    _add_scale(figure, text)
    _add_unit(figure, text, CURRENCY_SIGNS[sign[1].lower()] if sign else None)
    if figure.unit == COUNT:
        figure.counted = _counted_after(figure, text)
    if figure.unit == COUNT and (points := _POINTS.match(text, figure.end)) and re.search("%|per ?cent", text):
        figure.unit, figure.suffix, figure.end, figure.counted = POINTS, points[0], points.end(), frozenset()
    if found["chinese"] and not _is_meant_as_a_number(figure, found[0], text):
        return None
    if _is_a_year(figure, found[0], before, text):
        figure.unit, figure.counted = YEAR, frozenset()
    is_small = figure.written_value < (10 if found["digits"] else 13) and figure.written_value.is_integer()
    is_loose_unit = figure.unit == COUNT or (not found["digits"] and figure.unit in (DAYS, MONTHS, TIMES))
    figure.is_minor = (is_small and is_loose_unit) or found[0].lower() in ("一", "半", "half a", "half an")
    return figure


def _last_word_of(text: str) -> str:
    return text.lower().rstrip().rpartition(" ")[2]


def _add_scale(figure: Figure, text: str) -> None:
    if half := _AND_A_HALF.match(text, figure.end):
        figure.value, figure.step, figure.end = figure.value + 0.5, 0.5, half.end()
    short_form = _SCALE_OF_MONEY if figure.prefix else _MILLIONS
    if found := _SCALE.match(text, figure.end) or short_form.match(text, figure.end):
        size = (SCALES | SCALES_OF_MONEY)[found["scale"].lower()]
        if "亿" in figure.text and size < 1e8:  # The scale belongs to the last group alone, as in 3亿5000万.
            figure.value, figure.step = exact_value_of(figure.text + found["scale"]), size
        else:
            figure.value, figure.step = figure.value * size, figure.step * size
        figure.scale, figure.end = found["scale"], found.end()
        figure.hedge = "over" if found["more"] else None


def _add_unit(figure: Figure, text: str, currency: Unit | None) -> None:
    unit = currency
    found = _UNIT.match(text, figure.end)
    if found and (not currency or UNITS[found["unit"].lower()].base in CURRENCIES) and found["suffix"] != "G":
        unit = UNITS[found["unit"].lower()]
        figure.suffix, figure.end = _BLANKED_MARKUP.sub("", found["suffix"]), found.end()
        figure.hedge = "over" if found["more"] else figure.hedge
    if unit:
        figure.unit, figure.factor = unit.base, unit.factor
        figure.value, figure.step = figure.value * unit.factor, figure.step * unit.factor


def _counted_after(figure: Figure, text: str) -> frozenset[str]:
    if measured := _MEASURE_WORD.match(text, figure.end):
        measure = "人" if measured["measure"] in _PEOPLE else measured["measure"]
        # 个 counts anything, so it says nothing of what is counted.
        return frozenset([measure, *terms_of(measured["noun"])]) - {"个"} or frozenset("个")
    counted: list[str] = []
    if words := _NEXT_WORDS.match(text, figure.end):
        for word in re.findall(r"[A-Za-z]+", words[1]):
            if not (term := term_for(word)):
                break
            counted.append(term)
            if word.endswith("s"):
                break
    return frozenset(counted)


def _is_meant_as_a_number(figure: Figure, numeral: str, text: str) -> bool:
    """Chinese numerals are also parts of words (十分, 万一, 千万, 百姓) and of guesses (两三个, 十几)."""
    if re.search("[一二两三四五六七八九]{2}", numeral.partition("点")[0]) or text.startswith("几", figure.end):
        return False
    if _REST_OF_A_RANGE.match(text, figure.end) and numeral[0] not in "百千万":
        return True
    is_measured = figure.unit != COUNT or bool(_MEASURE_WORD.match(text, figure.end))
    if numeral[0] in "百千万":
        return is_measured and text[: figure.start].endswith(("近", "超", "逾", "过", "破", "约"))
    return is_measured or (len(numeral) > 1 and figure.value >= 100 and not figure.text.endswith("一"))


def _is_a_year(figure: Figure, numeral: str, before: str, text: str) -> bool:
    if figure.unit != COUNT or len(numeral) != 4 or not numeral.isdigit() or not 1500 <= figure.value <= 2100:
        return False
    if text.startswith(("多", "余"), figure.end) or _MEASURE_WORD.match(text, figure.end):
        return False
    counts_things = figure.counted and re.match(r" (?:[a-z]+s|people|staff)\b", text[figure.end : figure.end + 30])
    return not counts_things or bool(_BEFORE_A_YEAR.search(before))
