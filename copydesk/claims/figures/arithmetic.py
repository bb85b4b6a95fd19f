"""Figures that a writer can work out from a source's: sums, differences, shares, multiples and rates of growth."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from copydesk.claims.figures.agreement import digits_of, fits
from copydesk.claims.figures.figure import CALENDAR, COUNT, ORDINAL, PERCENT, POINTS, TIMES, YEAR, Figure
from copydesk.claims.figures.units import MONTHS

_MOST_OPERANDS = 12  # Among many figures, some pair would give any result by chance.
_TOTAL = re.compile(
    r"\b(?:total\w*|combined|together|altogether|in all|overall|between them|across|both|sum)\b"
    r"|[共总]|合计|累计|加起来|全[年县市省国区镇村校]",
    re.IGNORECASE,
)
_GAP = re.compile(
    r"\b(?:more|fewer|less|\w+er than|higher|lower|gap|difference|ahead|behind|extra|additional|add\w+|up|down|by"
    r"|increase|rise|drop|fall|gain|net|sav\w+|rest|remain\w+|other|left|not)\b|[多少差增减高低余剩降省]",
    re.IGNORECASE,
)
_REST = re.compile(r"\b(?:rest|remain\w+|other|not|below|short)\b|n['’]t|其余|剩|其他|[未不没]", re.IGNORECASE)
_AVERAGE = re.compile(
    r"\b(?:average\w*|mean|per(?! cent)|each|apiece|an? (?:day|month|year|head))\b|[均每]", re.IGNORECASE
)
_COMPARISON = re.compile(r"\w+er than (?!\W?\d)")
_AGE = re.compile(r"\baged?\b")
_THE_PAST = re.compile(
    r"\b(?:earlier|before|previous\w*|prior|ago|last|had|once|used to|initial\w*|original\w*|old|former\w*|start\w*"
    r"|began|from|between|as (?:low|little|few))\b|[前原曾旧初起]|[上去]年",
    re.IGNORECASE,
)
_AN_EARLIER_TIME = re.compile(
    r"\b(?:earlier|before|previous\w*|ago|used to)\b|[上前]一?年|年前|[此之以]前|原[来先本]",
    re.IGNORECASE,
)


def speaks_of_the_past(sentence: str) -> bool:
    return bool(_THE_PAST.search(sentence))


def speaks_of_an_earlier_time(sentence: str) -> bool:
    """Stricter than `speaks_of_the_past`, which a mere past tense may satisfy."""
    return bool(_AN_EARLIER_TIME.search(sentence))


def speaks_of_a_comparison(sentence: str) -> bool:
    return bool(_COMPARISON.search(sentence))


def speaks_of_a_total(sentence: str) -> bool:
    return bool(_TOTAL.search(sentence))


def speaks_of_arithmetic(sentence: str) -> bool:
    return bool(_TOTAL.search(sentence) or _REST.search(sentence) or _AVERAGE.search(sentence))


def can_be_worked_out(stated: Figure, sentence: str, groups: Sequence[Sequence[Figure]]) -> bool:
    """Each group holds figures that belong together: those of the nearest passages, or a column of a table."""
    if stated.unit in CALENDAR or stated.unit == ORDINAL:
        return False
    return any(fits(stated, result) for group in groups for result in _results(stated, sentence, group))


def follows_from(stated: Figure, figures: Sequence[Figure], is_about_the_other_end: bool) -> bool:
    """Whether the figures imply it: as the other end of a change, as a part, or at another rate."""
    figures = figures[:_MOST_OPERANDS]
    levels = [figure for figure in figures if figure.unit == stated.unit and not figure.direction]
    results: list[float] = []
    for level in levels:
        if stated.per and level.per and stated.per[0] == level.per[0]:
            results.append(level.value * stated.per[1] / level.per[1])
        for other in () if stated.direction else figures:
            if other.direction or other.unit == TIMES:
                results += _other_end(level, other) if level.is_origin or is_about_the_other_end else ()
            elif other.suffix == "折":
                results.append(level.value * (1 - other.value / 100))
            elif other.unit == PERCENT != level.unit and len(digits_of(stated)) > 1:
                results.append(level.value * other.value / 100)
    return any(fits(stated, result) for result in results)


def may_be_worked_out(stated: Figure, known: Figure, others: Sequence[Figure]) -> bool:
    """Whether one step leads from `known` to it. With no word that says so, that is only a reason for caution."""
    if stated.unit in (*CALENDAR, ORDINAL):
        return False
    results: list[float] = []
    for other in others[:_MOST_OPERANDS]:
        if other is not known and other.unit == known.unit:
            results += [known.value + other.value, abs(known.value - other.value)]
        elif other.direction or other.unit == TIMES:
            results += _other_end(known, other)
    return any(fits(stated, result) for result in results)


def _other_end(level: Figure, change: Figure) -> Iterator[float]:
    """From "180, up 20" it is 160, and from "up 20 from 160" it is 180."""
    size = change.direction * change.value
    if change.unit == (POINTS if level.unit == PERCENT else level.unit):
        yield level.value + size if level.is_origin else level.value - size
    elif change.unit in (PERCENT, TIMES) and (ratio := change.value if change.unit == TIMES else 1 + size / 100) > 0:
        yield level.value * ratio if level.is_origin else level.value / ratio


def _results(stated: Figure, sentence: str, group: Sequence[Figure]) -> Iterator[float]:
    by_unit = defaultdict(list)
    for figure in group:
        by_unit[figure.unit].append(figure.value)
    # A long figure is unlikely to be a sum or a difference by chance, so it needs no word that says it is one.
    is_precise = len(digits_of(stated)) > 1 and stated.unit != PERCENT and not stated.hedge
    for unit, values in by_unit.items():
        pairs = [(min(pair), max(pair)) for pair in combinations(values[:_MOST_OPERANDS], 2) if min(pair) > 0]
        if unit == YEAR and stated.unit == MONTHS:
            yield from (12 * (late - early) for early, late in pairs)
        elif unit == YEAR and stated.unit == COUNT and _AGE.search(sentence):
            yield from (late - early - birthday_to_come for early, late in pairs for birthday_to_come in (0, 1))
        elif unit in CALENDAR or unit == ORDINAL:
            continue
        elif unit == PERCENT and stated.unit == POINTS:
            yield from (high - low for low, high in pairs)
        elif unit == stated.unit or (COUNT in (unit, stated.unit) and stated.unit not in (PERCENT, POINTS, TIMES)):
            size = stated.factor if unit == COUNT else 1
            yield from (size * result for result in _in_the_same_unit(unit, values, pairs, sentence, is_precise))
        elif stated.unit == PERCENT and unit != POINTS:
            yield from _percentages(values, pairs)
        if stated.unit == TIMES and unit not in CALENDAR:
            yield from (high / low for low, high in pairs)
            yield from (low / high for low, high in pairs)
            if stated.alternative:
                yield from (high / low - 1 for low, high in pairs)
    if _AVERAGE.search(sentence) and stated.unit != PERCENT:
        divisors = [value for value in by_unit.get(COUNT, [])[:_MOST_OPERANDS] if value > 1]
        yield from (value / divisor for value in by_unit.get(stated.unit, [])[:_MOST_OPERANDS] for divisor in divisors)


def _in_the_same_unit(
    unit: str, values: Sequence[float], pairs: Sequence[tuple[float, float]], sentence: str, is_precise: bool
) -> Iterator[float]:
    if len(values) > 1 and (is_precise or _TOTAL.search(sentence)):
        yield sum(values)
        yield from (low + high for low, high in pairs)
        if _TOTAL.search(sentence):
            yield from map(sum, combinations(values[:6], 3))
    if unit != PERCENT and _GAP.search(sentence):
        yield from (high - low for low, high in pairs)
    if _REST.search(sentence):
        yield from (max(values) - low - high for low, high in pairs)
    if unit == PERCENT and _REST.search(sentence):
        yield from (100 - value for value in [*values, sum(values)])
    if unit == PERCENT and re.search("[较比]|than|relative", sentence):
        yield from (100 * (high - low) / base for low, high in pairs for base in (low, high))
    if len(values) > 1 and _AVERAGE.search(sentence):
        yield sum(values) / len(values)


def _percentages(values: Sequence[float], pairs: Sequence[tuple[float, float]]) -> Iterator[float]:
    for low, high in pairs:
        yield 100 * low / high  # A share of the whole.
        yield 100 * (high - low) / low  # A rise.
        yield 100 * (high - low) / high  # A fall.
        if 2 * low < high:
            yield 100 * low / (high - low)  # A rise, where the source gives the new figure and the increase.
    if len(values) > 1 and (whole := sum(values)):
        yield from (100 * value / whole for value in values)
