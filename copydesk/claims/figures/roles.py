"""The part that a figure plays: where a change began, where it ended, how large it was, or a rate."""

import re

from copydesk.claims.figures.figure import Figure
from copydesk.claims.figures.units import DAYS, UNITS
from copydesk.claims.text.terms import any_of

_REACH = 24
_ORIGIN_WORDS = ("from", "versus", " vs", " vs.", "against", "compared with", "compared to")
_CHINESE_ORIGIN = re.compile(r"(?:[从由]|较|(?<![同环占])比(?![例重]))(?:(?![增减多少高低升降涨跌])[^，。\d]){0,8}$")
_CHANGE_BEFORE = re.compile(
    r"(?:(?P<rise>\b(?:up|rose|risen|rises?|grew|grown|growth|increased?|climbed|jumped|gained)"
    r"|增长|增加|上涨|上升|提高|提升|多出|高出|[增涨多])"
    r"|\b(?:down|fell|fall(?:en)?|drop(?:ped)?|decreased?|declined?|cut|reduced)|下降|减少|下跌|下滑|降低|[减降跌少])"
    r"(?: by| of|了)?\s*$"
)
_NO_CHANGE = re.compile(r"\b(?:mak|made|set|tak|took|pick|used|open|sign|shut)\w* (?:up|down) $")
_CHANGE_AFTER = re.compile(
    r"(?: [a-z]+)? (?:(?P<rise>more|higher|taller|longer|larger|increase|rise)"
    r"|fewer|less|lower|shorter|smaller|decrease|fall|drop)\b"
)
_DAYS_IN = {"day daily 天 日": 1, "week weekly 周": 7, "month monthly 月": 365 / 12, "year annually 年": 365}
_RATES = {word: (unit.base, unit.factor) for word, unit in UNITS.items() if unit.base in ("kg", "l", "m²")}
_RATES |= {"pound": _RATES["lb"]} | {word: (DAYS, days) for words, days in _DAYS_IN.items() for word in words.split()}
_RATE_AFTER = re.compile(
    rf"(?:(?: [a-z]+){{0,2}}? (?:(?:an?|per|each|every) |(?=daily|weekly|monthly|annually))|/)({any_of(_RATES)})"
    r"(?! (?:ago|earlier|later|before|after)\b)"
)
_RATE_BEFORE = re.compile(
    rf"(?:每个?({any_of(_RATES)})|一个?([天周月年])的"
    r"|(?<![\d去今明上前全本当])([日周月年])(?:均|租|薪|工资))[^，。；\d]{0,8}$"
)


def add_role(figure: Figure, text: str) -> None:
    """Reads the words on either side of the figure and its hedge."""
    before = text[max(figure.start - _REACH, 0) : figure.start]
    figure.is_origin = figure.is_origin or _is_an_origin(before)
    figure.is_outcome = before.rstrip().endswith((" to", "至", "到", "到了"))
    change = _CHANGE_BEFORE.search(before) or _CHANGE_AFTER.match(text, figure.end)
    if change and not _NO_CHANGE.search(before):  # As in "they make up 40%".
        figure.direction = 1 if change["rise"] else -1
    if rate := _RATE_AFTER.match(text, figure.end) or (not before.isascii() and _RATE_BEFORE.search(before)):
        figure.per = _RATES[rate[rate.lastindex or 0]]


def _is_an_origin(before: str) -> bool:
    if before.isascii():
        return before.rstrip().lower().endswith(_ORIGIN_WORDS)
    return bool(_CHINESE_ORIGIN.search(before)) or before.rstrip().endswith(_ORIGIN_WORDS)
