"""Whole numbers as people write them in a brief: `1,200`, `1.5k`, `two thousand`, `一千五`, `1万2千`."""

import regex

_UNDER_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: value for value, word in enumerate(_UNDER_TWENTY.split())}
_ENGLISH |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_CHINESE = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10_000, "hundred": 100, "thousand": 1000}

_WORD = rf"(?:{'|'.join(_ENGLISH)}|hundred|thousand)\b"
NUMBER = (
    r"(?<![\d.,])\d{1,3}(?:,\d{3})++|(?<![\d.,]\d?)\d{1,2} \d00(?!\d)"
    r"|(?<!\d[.,]?)\d{1,7}+(?:\.\d{1,2})?\s?(?:k(?![a-z])|thousand|hundred|[百千万](?:\d{1,4}+[百千]?){0,2}+)"
    r"|(?<!\d[.,]?)\d{1,7}+"
    r"|(?<![\d几数上])[一二两三四五六七八九十百千万零]{1,9}+"
    rf"|(?<!(?:few|several|couple(?: of)?|half) )\b{_WORD}(?:(?:[ -]|(?<=hundred|thousand) and ){_WORD}){{0,6}}+"
)
_PIECE = regex.compile(r"\d[\d, ]*(?:\.\d+)?|[a-z]+|\S")


def value_of(number: str) -> int:
    """The value of a lower-case text that NUMBER matches."""
    total, pending, last_power = 0.0, 0.0, 1
    for piece in _PIECE.findall(number):
        if power := _POWERS.get(piece):
            if power > last_power:  # It multiplies all that came before, as in 十五万 and "fifteen hundred".
                total = ((total + pending) or 1) * power
            else:
                total += (pending or 1) * power
            pending = 0
            last_power = max(power, last_power) if piece.isascii() else power
        elif piece[0].isdigit():
            pending = float(regex.sub("[, ]", "", piece))
        else:
            pending += _CHINESE.get(piece) or _ENGLISH.get(piece, 0)
    is_cut_short = pending < 10 and last_power >= 100 and not number.isascii() and "零" not in number
    return round(total + (pending * last_power / 10 if is_cut_short else pending))  # 一千五 is 1,500.


def last_power_of(number: str) -> int:
    return next((power for name, power in _POWERS.items() if number.endswith(name)), 1)
