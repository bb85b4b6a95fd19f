"""Numbers as people write them: `1,200`, `1.5k`, `two thousand`, `一千五`, `1万2千`."""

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
_LARGE_POWERS = {"million": 10**6, "亿": 10**8, "billion": 10**9, "trillion": 10**12}  # No length is so large.

ENGLISH_NUMERALS = tuple(_ENGLISH)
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
    return round(exact_value_of(number))


def exact_value_of(number: str) -> float:
    """The value of a lower-case number in digits, in words or in both, such as `1.5 million` or `3亿5000万`."""
    groups: list[float] = []
    pending: float | None = None
    last_power = 1
    for piece in _PIECE.findall(number):
        if power := _POWERS.get(piece) or _LARGE_POWERS.get(piece):
            # A power multiplies the smaller groups before it, as in 十五万 and "two hundred thousand".
            while groups and groups[-1] < power:
                pending = (pending or 0) + groups.pop()
            groups.append((1 if pending is None else pending) * power)
            pending, last_power = None, power
        elif piece[0].isdigit():
            pending = float(piece.replace(",", "").replace(" ", ""))
        elif (digit := _CHINESE.get(piece, _ENGLISH.get(piece))) is not None:
            pending = (pending or 0) + digit
    rest = pending or 0
    is_cut_short = rest < 10 and last_power >= 100 and not number.isascii() and "零" not in number
    return sum(groups) + (rest * last_power / 10 if is_cut_short else rest)  # 一千五 is 1,500.


def last_power_of(number: str) -> int:
    return next((power for name, power in _POWERS.items() if number.endswith(name)), 1)
