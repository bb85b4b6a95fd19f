"""Whether a figure in a draft is a fair way to state a figure in a source."""

import math
from functools import lru_cache

from copydesk.claims.figures.figure import CALENDAR, COUNT, DATE, ORDINAL, PERCENT, POINTS, QUARTER, TIMES, YEAR, Figure
from copydesk.claims.figures.units import DAYS, MONTHS, UNITS

_MOST_ROUNDING = 0.07  # 7.4% may be called 7%, but 1.4 million may not be called 1 million.
_MOST_APPROXIMATION = 0.1
_LEAST_APPROXIMATION = 0.02
_DAYS_IN_A_MONTH = 30.4
_POUND = UNITS["lb"].factor
_OPPOSITE_HEDGES = ({"over", "under"}, {"over", "nearly"})


def agrees(stated: Figure, known: Figure) -> bool:
    if stated.unit in CALENDAR or known.unit in CALENDAR:
        return _is_the_same_time(stated, known)
    if {stated.hedge, known.hedge} in _OPPOSITE_HEDGES:
        return False
    if stated.unit == known.unit and stated.alternative is None and known.alternative is None:
        return fits(stated, known.value)
    if (stated.unit, known.unit) == (COUNT, "kg") and "pound" in stated.counted and fits(stated, known.value / _POUND):
        return True
    if (stated.unit, known.unit) == ("kg", COUNT) and "pound" in known.counted and fits(stated, known.value * _POUND):
        return True
    if stated.unit != known.unit and _is_bare(stated, known):
        return is_equal(stated.written_value, known.written_value) or (
            stated.unit != ORDINAL and not stated.is_minor and fits(stated, known.written_value * stated.factor)
        )
    if any(fits(stated, value) for value in _values_in_unit(known, stated.unit)):
        return True
    return stated.unit == known.unit and stated.alternative is not None and is_equal(stated.alternative, known.value)


def fits(stated: Figure, value: float) -> bool:
    """Whether the figure, with its rounding and its hedge, covers a value in the same unit."""
    if is_equal(stated.value, value):
        return True
    if not stated.value / 2 <= value <= stated.value * 2:
        return False
    excess, step = value - stated.value, round_step_of(stated)
    near = min(_MOST_APPROXIMATION * stated.value, max(step, _LEAST_APPROXIMATION * stated.value))
    match stated.hedge:
        case "about":
            return abs(excess) <= max(near, min(stated.step / 2, stated.value / 5))
        case "nearly":
            return -max(near, min(stated.step / 2, stated.value / 5)) <= excess <= 0
        case "over":
            return (
                0 <= excess <= min(max(2 * step, near, stated.value / 3 if _is_a_fraction(stated) else 0), stated.value)
            )
        case "under":
            return -min(max(2 * step, near), stated.value / 2) <= excess <= 0
        case None:
            # The zeros of 13,500 may come from rounding, but 3,000 and 40 are taken at their word.
            is_rounded = stated.written_value >= 1000 and len(digits_of(stated)) > 1
            allowed = (step if is_rounded else stated.step) / 2
            return abs(excess) <= min(allowed * (1 + 1e-9), _MOST_ROUNDING * stated.value)


def is_equal(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-12)


def digits_of(figure: Figure) -> str:
    """Its significant digits, which are the same for 1280万, 12.8 million and 1,280 million."""
    return _in_scientific_form(figure.written_value)[0]


@lru_cache(maxsize=4096)
def _in_scientific_form(value: float) -> tuple[str, int]:
    digits, _, exponent = f"{value:.11e}".partition("e")
    return digits.replace(".", "").rstrip("0"), int(exponent)


def round_step_of(figure: Figure) -> float:
    """What its last digit other than zero is worth: 100 for 13,500."""
    if figure.value <= 0 or _is_a_fraction(figure) or figure.step < figure.factor:
        return figure.step
    digits, exponent = _in_scientific_form(figure.written_value)
    return max(figure.step, 10.0 ** (exponent - len(digits) + 1) * figure.factor)


def _is_a_fraction(figure: Figure) -> bool:
    return figure.unit in (PERCENT, TIMES) and not math.log10(figure.step).is_integer()


def _is_bare(stated: Figure, known: Figure) -> bool:
    """A number that names neither a unit nor a thing, like the second in "120 tonnes in spring and 340 in autumn"."""
    units = {stated.unit, known.unit}
    if COUNT not in units:
        return False
    count, measure = (stated, known) if stated.unit == COUNT else (known, stated)
    if measure.unit in (PERCENT, POINTS):
        return (not count.counted and not count.scale and not count.is_minor) or bool(count.counted & {"point"})
    # "Pounds" may be money or weight, "degrees" are of two kinds, and "three times" may be a count.
    return not count.counted or measure.unit in (TIMES, ORDINAL) or bool(count.counted & {"pound", "degre"})


def _values_in_unit(known: Figure, unit: str) -> list[float]:
    values = [known.value] if known.alternative is None else [known.value, known.alternative]
    if known.unit == unit:
        return values
    if (known.unit, unit) == (PERCENT, TIMES):  # What grew by 100% doubled.
        return [1 + known.value / 100, known.value / 100]
    if (known.unit, unit) == (TIMES, PERCENT):
        return [abs(value - 1) * 100 for value in values] + [known.value * 100]
    if (known.unit, unit) == (DAYS, MONTHS):
        return [known.value / _DAYS_IN_A_MONTH]
    if (known.unit, unit) == (MONTHS, DAYS):
        return [known.value * _DAYS_IN_A_MONTH, known.value * 30]
    if (known.unit, unit) == ("°C", "°F"):
        return [known.value * 1.8 + 32]
    if (known.unit, unit) == ("°F", "°C"):
        return [abs(known.value - 32) / 1.8]
    if {known.unit, unit} == {"CNY", "JPY"}:  # Both are written with ¥.
        return values if "¥" in known.prefix else []
    return []


def _is_the_same_time(stated: Figure, known: Figure) -> bool:
    if {stated.unit, known.unit} == {YEAR, COUNT}:  # One of the two was misread, as "2000 runners" can be.
        return stated.text == known.text
    if (stated.unit, known.unit) == (QUARTER, DATE):
        return (known.value // 100 + 2) // 3 == stated.value
    if stated.unit != known.unit:
        return False
    if stated.unit == YEAR:
        return stated.value <= known.value < stated.value + stated.step and known.step <= stated.step
    known_values = {known.value, known.alternative or known.value}
    if stated.unit == DATE and stated.value % 100 == 0:
        return any(value // 100 * 100 == stated.value for value in known_values)
    return stated.value in known_values or stated.alternative in known_values
