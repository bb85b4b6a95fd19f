"""Shares and multiples in words: a third, one in five, 三分之一, 百分之二十, 四成, 八折, doubled."""

import re
from collections.abc import Callable

from copydesk.claims.figures.amounts import value_of_numeral
from copydesk.claims.figures.figure import PERCENT, TIMES, Figure

_PARTS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "tenth": 10}
_MULTIPLES = {"twice": 2, "doubl": 2, "tripl": 3, "trebl": 3, "quadrupl": 4, "halv": 0.5}
_MULTIPLES |= {"翻倍": 2, "翻番": 2, "翻一番": 2, "翻了一番": 2, "翻了一倍": 2, "翻两番": 4, "翻了两番": 4, "减半": 0.5}

_SMALL = "one|two|three|four|five|six|seven|eight|nine"
# In "a third had left" it is a share, and in "a third bus" it is not.
_AFTER_A_FRACTION = (
    r"of|the|to|in|since|from|over|and|or|more|less|\w+er|\w{3,}(?<!e)ed|agreed|said|say|were|are|was|is|had|have|has"
    r"|do|did|would|will|could|can|felt|thought|went|came|chose|took|now|still|also|never|last|this|by|on|at|between"
)
_DIGIT = "[一二两三四五六七八九]"
_CHINESE = r"(?:[零一二两三四五六七八九十百]{1,6}(?:点[零一二三四五六七八九]{1,3})?|\d{1,6}(?:\.\d{1,4})?)"
# Most sentences have none of these, and this search is much quicker than all the patterns.
_HINT = re.compile(
    r"[成折半翻]|分之|\d/\d|third|quarter|fourth|fifth|sixth|seventh|eighth|tenth|hal[fv]|twice|doubl|tripl|trebl|drupl"
    r"|[eorxnt\d][ -](?:in|out of)[ -](?:every|t[whe]|f[oi]|s[ie]|eight|nine|\d\d?\b)"
)


def proportions_in(text: str) -> tuple[list[Figure], str]:
    """Returns the figures, and the text with them blanked out."""
    figures: list[Figure] = []
    if not _HINT.search(text.lower()):
        return figures, text
    for pattern, read in _READERS:
        for found in list(pattern.finditer(text)):
            if figure := read(found):
                figures.append(figure)
                text = text[: found.start()] + "\0" * len(found[0]) + text[found.end() :]
    return figures, text


def _share(found: re.Match[str], part: float, whole: float) -> Figure | None:
    if not 0 < part < whole:
        return None
    percent = 100 * part / whole
    # Nobody means 33.3% by "a third", so a fraction stands for the values near it.
    return Figure(*found.span(), found[0], percent, PERCENT, step=min(percent / 7, 5), suffix="%")


def _percentage(found: re.Match[str]) -> Figure:
    value, step = value_of_numeral(found["number"])
    factor = 0.1 if found[0].startswith("千") else 1
    return Figure(*found.span(), found[0], value * factor, PERCENT, step=step * factor, suffix="%")


def _fraction(found: re.Match[str]) -> Figure | None:
    part, whole = found["part"].lower(), found["whole"].lower()
    numerator = 1 if part in ("a", "an") else value_of_numeral(part)[0]
    return _share(found, numerator, _PARTS.get(whole) or value_of_numeral(whole)[0])


def _half(found: re.Match[str]) -> Figure | None:
    half = _share(found, 1, 2)
    if half:
        half.is_minor = not found.groupdict().get("of") and found[0].isascii()  # As in "half the battle".
        half.hedge = "over" if found[0] in ("过半", "大半") else None
    return half


def _tenths(found: re.Match[str]) -> Figure:
    value = 10 * value_of_numeral(found["tenths"])[0]
    if rest := found["rest"]:
        value += 5 if rest == "半" else value_of_numeral(rest)[0]
    return Figure(*found.span(), found[0], value, PERCENT, step=1 if rest else 4, suffix="%")


def _discount(found: re.Match[str]) -> Figure:
    digits = [value_of_numeral(digit)[0] for digit in found["digits"] if digit not in ".点"]
    paid = 10 * digits[0] + sum(digits[1:])
    return Figure(*found.span(), found[0], 100 - paid, PERCENT, alternative=paid, suffix="折")


def _multiple(found: re.Match[str]) -> Figure | None:
    if not (value := _MULTIPLES.get(found["stem"].lower())):
        return None
    return Figure(*found.span(), found[0], value, TIMES, step=value / 5, is_minor=not found.groupdict().get("verb"))


_PATTERNS: list[tuple[str, Callable[[re.Match[str]], Figure | None]]] = [
    (rf"[百千]分之(?P<number>{_CHINESE})", _percentage),
    (rf"(?P<whole>{_CHINESE})分之(?P<part>{_CHINESE})", _fraction),
    (
        rf"\b(?P<part>an?|{_SMALL})[\s-](?P<whole>{'|'.join(_PARTS)})s?\b"
        rf"(?<!two quarters)(?! in a row| running)(?=\s*(?:[,.;:)]|$)|(?<=s)|\s(?:{_AFTER_A_FRACTION})\b)"
        r"(?! of a (?:million|century))",
        _fraction,
    ),
    (
        rf"(?<![\d.,])\b(?P<part>{_SMALL}|\d)[\s-](?:in|out of)[\s-](?:every )?"
        rf"(?P<whole>{_SMALL}|ten|twenty|10|20|\d)\b(?![.,]\d)",
        _fraction,
    ),
    (r"(?<![\d/.])(?P<part>[1-4])/(?P<whole>[2-5])(?![\d/])", _fraction),
    (
        r"(?<!first[ -])(?<!second[ -])(?<!and[ -]a[ -])(?<!the )(?<!other )(?<!last )(?<!latter )\bhalf\b"
        r"(?![\s-](?:an?|time|year|hour|way)\b|-)(?=(?P<of> of))?",
        _half,
    ),
    (r"(?<!另)一半|半数|过半(?![年天夜个])", _half),
    (
        rf"(?<![\d.十第统唯])(?P<tenths>{_DIGIT}|[1-9](?:\.\d)?)成(?![不员为本立功果长熟绩交品就年人都分])(?P<rest>[一二三四五六七八九半])?",
        _tenths,
    ),
    (rf"(?<![\d.波])(?P<digits>(?:{_DIGIT}|[1-9])(?:[.点]?(?:{_DIGIT}|[1-9]))?)折(?![叠腾磨])", _discount),
    (r"\b(?P<stem>doubl|tripl|trebl|quadrupl|halv)(?P<verb>ed|ing)\b(?! down| as)", _multiple),
    (r"\b(?P<stem>twice|doubl(?=e)|tripl(?=e))e?\b(?!-)", _multiple),
    (r"(?P<verb>(?P<stem>翻倍|翻番|翻了?[一两]番|翻了一倍|减半))", _multiple),
]
_READERS = [(re.compile(pattern, re.IGNORECASE), read) for pattern, read in _PATTERNS]
