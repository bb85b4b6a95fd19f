"""A figure as it was read: its value, its unit and how exactly it is meant."""

from dataclasses import dataclass
from typing import Literal

Hedge = Literal["about", "nearly", "over", "under"]

COUNT = ""  # The unit of a number that has none.
PERCENT, POINTS, TIMES, ORDINAL = "percent", "percentage points", "times", "ordinal"
YEAR, DATE, TIME, QUARTER, WEEKDAY = "year", "date", "time of day", "quarter", "weekday"
CALENDAR = frozenset((YEAR, DATE, TIME, QUARTER, WEEKDAY))


@dataclass(slots=True, eq=False)
class Figure:
    start: int  # The span includes the hedge and the unit.
    end: int
    text: str
    value: float  # In the base unit, such as metres. A date is 100 times its month plus its day; a time is in minutes.
    unit: str = COUNT
    factor: float = 1  # How many base units the written unit is: 1,000 for km.
    step: float = 1  # What its last written digit is worth: 100,000 for "1.4 million".
    hedge: Hedge | None = None
    alternative: float | None = None  # Another reading: 3/4/2024 may be in March or in April, and 八折 is 20% off.
    counted: frozenset[str] = frozenset()  # The terms for what it counts, such as "farm" in "40 small farms".
    is_minor: bool = False  # Like "three reasons", it may be the writer's own count, which no source need have.
    is_origin: bool = False  # It begins a range or a change: "from 10 to 12".
    is_outcome: bool = False  # It is what something rose or fell to, and not by.
    direction: int = 0  # It is 1 if something rose by this much, and -1 if something fell by it.
    per: tuple[str, float] | None = None  # For a rate, a base unit and how many of it: seven days for "490 a week".
    begins_range: bool = False  # As in "10–12".
    day: float | None = None  # For a year, the date that it is part of.
    # How it was written, so that another value can be written in the same way.
    prefix: str = ""
    scale: str = ""
    suffix: str = ""
    implied_scale: float = 1  # From a table's header, or from the other end of a range.

    @property
    def key(self) -> str:
        """Its value, as a term to search by."""
        return f"={self.value:.12g}"

    def is_at_another_rate(self, other: "Figure") -> bool:
        """As "a day" is beside "a week"."""
        if not self.per or not other.per:
            return False
        return self.per[0] == other.per[0] and self.per[1] != other.per[1]

    @property
    def written_value(self) -> float:
        """The value in the unit that it was written in."""
        return self.value / self.factor
