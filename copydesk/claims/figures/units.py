"""The units that figures come in, with their spellings in English and Chinese."""

import re
from dataclasses import dataclass
from functools import lru_cache

from copydesk.claims.figures.figure import COUNT, PERCENT, POINTS, TIMES
from copydesk.claims.text.terms import any_of

DAYS, MONTHS = "days", "months"  # A month has no fixed number of days, so durations have two base units.
CURRENCIES = frozenset(("USD", "CNY", "EUR", "GBP", "JPY", "HKD", "INR"))


@dataclass(frozen=True, slots=True)
class Unit:
    base: str = COUNT
    factor: float = 1


# Each line has a base unit, how many of it this unit is, and the spellings. A "?" stands for a plural ending.
_TABLE: list[tuple[str, float, str]] = [
    (PERCENT, 1, "%, percent, per cent, pct"),
    (PERCENT, 0.1, "‰"),
    (POINTS, 1, "percentage point?, percentage-point, pp, ppt, 个百分点, 百分点"),
    (POINTS, 0.01, "basis point?, bps, 个基点"),
    (TIMES, 1, "times, fold, x, ×, 倍"),
    ("USD", 1, "dollar?, us dollar?, u.s. dollar?, usd, 美元, 美金"),
    ("USD", 0.01, "cent?, 美分"),
    ("CNY", 1, "yuan, rmb, cny, renminbi, 元, 元人民币, 人民币, 块钱"),
    ("EUR", 1, "euro?, eur, 欧元"),
    ("GBP", 1, "gbp, pounds sterling, 英镑"),
    ("JPY", 1, "yen, jpy, 日元"),
    ("HKD", 1, "hkd, hong kong dollar?, 港元, 港币"),
    ("INR", 1, "rupee?, inr, 卢比"),
    ("kg", 1000, "tonne?, ton?, metric ton?, metric tonne?, t, 吨"),
    ("kg", 1, "kg, kilo?, kilogram?, 公斤, 千克"),
    ("kg", 0.5, "jin, 斤"),
    ("kg", 0.45359, "lb?, 磅"),
    ("kg", 1e-3, "g, gram?, 克"),
    ("kg", 1e-6, "mg, milligram?, 毫克"),
    ("m", 1609.344, "mile?, mi, 英里"),
    ("m", 1000, "km, kilometre?, kilometer?, 公里, 千米"),
    ("m", 1, "m, metre?, meter?, 米"),
    ("m", 0.3048, "ft, foot, feet, 英尺"),
    ("m", 0.0254, "inch, inches, 英寸"),
    ("m", 0.01, "cm, centimetre?, centimeter?, 厘米"),
    ("m", 0.001, "mm, millimetre?, millimeter?, 毫米"),
    ("m²", 2_589_988, "square mile?, sq mi, 平方英里"),
    ("m²", 1e6, "km², km2, sq km, square km, square kilometre?, square kilometer?, 平方公里, 平方千米"),
    ("m²", 1e4, "ha, hectare?, 公顷"),
    ("m²", 4046.86, "acre?, 英亩"),
    ("m²", 2000 / 3, "mu, 亩"),
    ("m²", 1, "m², m2, ㎡, sq m, square metre?, square meter?, square-metre, square-meter, 平方米, 平米"),
    ("m²", 0.092903, "sq ft, square feet, square foot, square-foot, 平方英尺"),
    ("l", 1000, "m³, cubic metre?, cubic meter?, 立方米"),
    ("l", 1, "litre?, liter?, 升"),
    ("l", 0.001, "ml, millilitre?, milliliter?, 毫升"),
    ("km/h", 1, "km/h, kph, kilometres per hour, kilometers per hour, 公里/小时, 公里每小时"),
    ("km/h", 1.609344, "mph, miles per hour, miles an hour"),
    ("kW", 1e6, "gw, gigawatt?, 吉瓦"),
    ("kW", 1000, "mw, megawatt?, 兆瓦"),
    ("kW", 1, "kw, kilowatt?, 千瓦"),
    ("kWh", 1e9, "twh, terawatt-hour?, terawatt hour?"),
    ("kWh", 1e6, "gwh, gigawatt-hour?, gigawatt hour?, 吉瓦时"),
    ("kWh", 1000, "mwh, megawatt-hour?, megawatt hour?, 兆瓦时"),
    ("kWh", 1, "kwh, kilowatt-hour?, kilowatt hour?, 千瓦时, 度电"),
    ("MB", 1e6, "tb, terabyte?"),
    ("MB", 1000, "gb, gigabyte?"),
    ("MB", 1, "mb, megabyte?"),
    ("°C", 1, "°c, ℃, degrees celsius, 摄氏度"),
    ("°F", 1, "°f, ℉, degrees fahrenheit, 华氏度"),
    (MONTHS, 1200, "centuries"),
    (MONTHS, 120, "decade?"),
    (MONTHS, 12, "year?, yr?, 年, 周年, 岁, 周岁"),
    (MONTHS, 1, "month?, 个月"),
    (DAYS, 7, "week?, 周, 个星期"),
    (DAYS, 1, "day?, 天"),
    (DAYS, 1 / 24, "hour?, hr?, 小时, 个小时"),
    (DAYS, 1 / 1440, "minute?, min?, 分钟"),
    (DAYS, 1 / 86_400, "second?, sec?, 秒, 秒钟"),
    (DAYS, 1 / 86_400_000, "ms, millisecond?, 毫秒"),
]
UNITS = {
    spelling.replace("?", ending): Unit(base, factor)
    for base, factor, spellings in _TABLE
    for spelling in spellings.split(", ")
    for ending in ("", "s")
}
CURRENCY_SIGNS = {
    sign: Unit(currency)
    for currency, signs in {
        "USD": "$ us$ usd",
        "CNY": "¥ rmb cny 人民币",
        "EUR": "€ eur",
        "GBP": "£ gbp",
        "JPY": "jpy",
        "HKD": "hk$ hkd",
        "INR": "₹ inr",
    }.items()
    for sign in signs.split()
}
SCALES = {"hundred": 1e2, "thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9, "trillion": 1e12}
SCALES |= {"k": 1e3, "mn": 1e6, "mln": 1e6, "bn": 1e9, "bln": 1e9, "tn": 1e12}
SCALES |= {"百": 1e2, "千": 1e3, "万": 1e4, "十万": 1e5, "百万": 1e6, "千万": 1e7, "亿": 1e8, "十亿": 1e9}
SCALES |= {"百亿": 1e10, "千亿": 1e11, "万亿": 1e12, "萬": 1e4, "億": 1e8}
SCALES_OF_MONEY = {"m": 1e6, "mm": 1e6, "b": 1e9, "t": 1e12}  # After anything but money, these are units.
MEASURE_WORDS = "个人名位家户台辆件次座所条项种款套张只头匹株棵本册部场批间栋架艘例份篇笔支瓶箱盒罐杯层届轮期处"

_HEADER_WORDS = {**UNITS, **CURRENCY_SIGNS}
_SCALES_IN_HEADERS = SCALES | {"thousands": 1e3, "000": 1e3, "000s": 1e3, "millions": 1e6, "billions": 1e9}
_HEADER_TOKEN = re.compile(
    rf"(?:(?<![a-z])|(?![a-z])){any_of([*_HEADER_WORDS, *_SCALES_IN_HEADERS, 'b'])}", re.IGNORECASE
)
_UNIT_PART = re.compile(r"[(（]([^()（）]{1,30})[)）]|(?:单位[:：]|, |/|_|\bin )([^()（）]{1,20})$")


@lru_cache(maxsize=1024)  # Each row of a table asks about the same headers.
def unit_named_in(header: str) -> tuple[Unit, float]:
    """The unit and the scale in a header such as `Revenue ($m)`, `产量（万吨）` or `share_pct`."""
    parts = [found[1] or found[2] for found in _UNIT_PART.finditer(header)]
    if not parts:
        is_a_measure = header.lower() in UNITS and UNITS[header.lower()].base not in (DAYS, MONTHS)
        parts = [header] if is_a_measure else re.findall("%", header)
    unit, scale = Unit(), 1.0
    for token in (found[0].lower() for part in parts for found in _HEADER_TOKEN.finditer(part)):
        if unit.base in CURRENCIES and token in SCALES_OF_MONEY and scale == 1 and "/" not in header:
            scale = SCALES_OF_MONEY[token]
        elif token in _SCALES_IN_HEADERS:
            scale = _SCALES_IN_HEADERS[token]
        elif unit.base == COUNT:
            unit = _HEADER_WORDS.get(token, unit)
    return unit, scale
