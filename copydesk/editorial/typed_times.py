"""A time to publish as a person types it, in their own time zone."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, tzinfo
from typing import Final, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from copydesk.common.text import excerpt
from copydesk.errors import Invalid

NOW: Final = "now"
_TYPED = re.compile(
    r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?) ?日?[ T,]*"
    r"(?P<hour>\d\d?)(?:[:点时](?P<minute>\d\d)?分?(?::(?P<second>\d\d)(?:\.\d+)?)?)? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>Z|UTC|[+-]\d\d:?\d\d|\w+/[\w/+-]+)?",
    re.IGNORECASE,
)


def moment_typed(typed: str, zone: tzinfo | None = None) -> datetime | Literal["now"]:
    """`zone` is for a time that names none, and None is this computer's. The year comes first, as 3/4 is two days."""
    text = unicodedata.normalize("NFKC", typed).strip()
    if text.lower() == NOW:
        return NOW
    found = _TYPED.fullmatch(text)
    try:
        if found is None or not (found["minute"] or found["half"] or text[found.end("hour") :][:1] in ("点", "时")):
            raise ValueError
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
        day = date(int(found["year"]), int(found["month"]), int(found["day"]))
        clock = time(hour, int(found["minute"] or 0), int(found["second"] or 0))
        on_the_clock = datetime.combine(day, clock, zone_named(found["zone"]) if found["zone"] else zone)
        first, second = (on_the_clock.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
    except (ValueError, OverflowError):
        problem = f'"{excerpt(typed, 60)}" is not a day and a time; give both, the year first, as in 2027-03-04 09:00.'
        raise Invalid("bad_time", problem) from None
    if first != second:
        problem = f'The clocks change then, so "{text}" comes twice or not at all; choose another time.'
        raise Invalid("bad_time", problem, why="clocks")
    return first


def zone_named(name: str) -> tzinfo:
    if name.upper() in ("Z", "UTC"):
        return UTC
    try:
        return (datetime.strptime(name, "%z").tzinfo if name.startswith(("+", "-")) else ZoneInfo(name)) or UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        problem = f'"{excerpt(name, 60)}" is not a time zone; give one such as Asia/Shanghai or +08:00.'
        raise Invalid("bad_time", problem) from None
