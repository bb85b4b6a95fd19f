"""The words that say how exactly a figure is meant: about, nearly, over and under."""

import re

from copydesk.claims.figures.figure import Figure, Hedge
from copydesk.claims.figures.units import MEASURE_WORDS
from copydesk.claims.text.terms import any_of

_BEFORE: dict[Hedge, str] = {
    "about": "about, around, roughly, approximately, approx., some, an estimated, close to, circa, ~, 约, 大约, 约为, "
    "约有, 约合, 约占, 约达, 大概",
    "nearly": "nearly, almost, just under, just shy of, just short of, approaching, 近, 将近, 接近, 逼近",
    "over": "over, just over, well over, more than, above, at least, upwards of, in excess of, exceeding, exceeded, "
    "exceeds, exceed, topped, topping, surpassed, surpassing, passed, no less than, no fewer than, "
    "超过, 超, 逾, 突破, 至少, 高于, 多于, 不少于, 不低于, 超过了, 突破了",
    "under": "under, less than, fewer than, below, up to, at most, no more than, within, "
    "不到, 不足, 低于, 少于, 最多, 至多, 不超过, 不高于",
}
_AFTER: dict[Hedge, str] = {
    "about": "or so, 左右, 上下",
    "over": "+, -plus, or more, 以上, 多, 余, 出头",
    "under": "or less, or fewer, 以下, 以内",
}
_HEDGE_BEFORE = {word: hedge for hedge, words in _BEFORE.items() for word in words.split(", ")}
_HEDGE_AFTER = {word: hedge for hedge, words in _AFTER.items() for word in words.split(", ")}
_LEADING = re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?<![最附])({any_of(_HEDGE_BEFORE)})\s*$", re.IGNORECASE)
_TRAILING = re.compile(rf" ?({any_of(_HEDGE_AFTER)})(?!\d)")
_ABOUT_AFTER_A_MEASURE = re.compile(f"[{MEASURE_WORDS}](?:左右|上下)")
_LAST_WORDS = tuple({word[-3:] for word in _HEDGE_BEFORE})
_REACH = 24


def add_hedge(figure: Figure, text: str) -> None:
    """Reads the words round a figure, and widens its span to take in a hedge."""
    before = text[max(figure.start - _REACH, 0) : figure.start]
    leading = _LEADING.search(before) if before.rstrip().lower().endswith(_LAST_WORDS) else None
    if leading and (hedge := _HEDGE_BEFORE.get(leading[1].lower())):
        figure.hedge = hedge
        figure.start -= len(before) - leading.start()
    elif trailing := _TRAILING.match(text, figure.end):
        figure.hedge = _HEDGE_AFTER[trailing[1]]
        figure.end = trailing.end()
    elif _ABOUT_AFTER_A_MEASURE.match(text, figure.end):
        figure.hedge = "about"
    figure.text = text[figure.start : figure.end]
