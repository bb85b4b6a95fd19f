"""Rewrites a chart's figures as a plain table, which anydoc can read.

On its own, anydoc takes points unformatted and in stored order, and only from series that share their categories.
"""

import re
from contextlib import suppress

from copydesk.editorial.sources.readers.elements import Element, added, children, is_on, name_of, remove, value_of
from copydesk.editorial.sources.readers.number_formats import Formatted, is_a_date, shown

Points = dict[int, str]  # The key is the point's index. An index with no value is left out.
Table = list[list[str]]  # Its first row is its head.


def as_a_plain_table(chart: Element) -> Element:
    if not (all_series := chart.findall("{*}chart/{*}plotArea/*/{*}ser")):
        return chart
    categories = [_points(series, "cat") for series in all_series]
    has_pairs = any(series.find("{*}yVal") is not None for series in all_series)
    if has_pairs or len({tuple(each.items()) for each in categories if each}) > 1:
        table = _point_by_point(all_series)
    else:
        columns = [max(categories, key=len), *(_points(series, "val") for series in all_series)]
        table = [["", *map(_name, all_series)], *_rows(columns)]

    plot = added(chart.findall("{*}chart/{*}plotArea")[0], "barChart")
    for series in all_series:
        remove(series)
    labels, *figures = zip(*table, strict=True)
    for column in figures:
        series = added(plot, "ser")
        for role, texts in (("tx", column[:1]), ("cat", labels[1:]), ("val", column[1:])):
            cache = added(series, role, *(("numRef", "numCache") if role == "val" else ("strRef", "strCache")))
            for text in texts:
                added(cache, "pt", "v", text=text or " ")
    return chart


def _rows(columns: list[Points]) -> Table:
    return [[column.get(place, "") for column in columns] for place in sorted(set().union(*columns))]


def _point_by_point(all_series: list[Element]) -> Table:
    has_sizes = any(series.find("{*}bubbleSize") is not None for series in all_series)
    table = [["", "x", "y", "size"] if has_sizes else ["", "x", "y"]]
    for series in all_series:
        x, y = _points(series, "xVal") or _points(series, "cat"), _points(series, "yVal") or _points(series, "val")
        columns = [x, y, _points(series, "bubbleSize")] if has_sizes else [x, y]
        table += ([_name(series), *row] for row in _rows(columns))
    return table


def _name(series: Element) -> str:
    return " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))


def _points(series: Element, role: str) -> Points:
    if (data := series.find(f"{{*}}{role}")) is None:
        return {}
    if levels := data.findall(".//{*}lvl"):
        return _under_their_groups([_as_stored(level) for level in levels])
    points = _as_stored(data)
    if data.find("{*}strRef") is not None or data.find("{*}strLit") is not None:
        return points
    code = _code(series, data)
    numbers: dict[int, Formatted] = {}
    for point in data.iter("{*}pt"):
        with suppress(ValueError):  # Such as #N/A.
            numbers[int(point.get("idx", "0"))] = float(point.findtext("{*}v") or ""), point.get("formatCode", code)
    from_1904 = is_on(series.getroottree().find("{*}date1904"))
    texts = shown(numbers.values(), from_1904=from_1904)
    return points | {place: texts[number].replace(".%", "%") for place, number in numbers.items()}


def _as_stored(data: Element) -> Points:
    return {int(point.get("idx", "0")): point.findtext("{*}v") or "" for point in data.iter("{*}pt")}


def _under_their_groups(levels: list[Points]) -> Points:
    """A group, such as a year over its quarters, is stored only at its first place."""
    labels, current = {}, [""] * len(levels)
    for place in sorted(set().union(*levels)):
        current = [level.get(place, before) for level, before in zip(levels, current, strict=True)]
        labels[place] = " ".join(filter(None, reversed(current)))
    return labels


def _code(series: Element, data: Element) -> str:
    """The number format of the data labels, or else of the cells.

    An axis's format rounds its figures, so it is only used to tell dates and percentages from plain numbers.
    """
    plot = next(series.iterancestors())
    is_across = name_of(data) in ("cat", "xVal")
    if name_of(data) in ("val", "yVal"):
        for labels in (series.find("{*}dLbls"), plot.find("{*}dLbls")):
            if labels is not None and not is_on(labels.find("{*}showPercent")) and (code := _own_code(labels)):
                return code
    code = data.findtext(".//{*}formatCode") or "General"
    if code != "General" or name_of(data) == "bubbleSize":
        return code
    axes = [value_of(each) for each in plot.iterfind("{*}axId")]
    wanted = axes[:1] if is_across else axes[1:2]
    for axis in children(plot.getparent()):
        if name_of(axis).endswith("Ax") and value_of(axis.find("{*}axId")) in wanted:
            code = _own_code(axis) or ""
            if is_a_date(code) or name_of(axis) == "dateAx":
                return code if is_a_date(code) else "yyyy-mm-dd"
            if re.search("[0#]%", code) and value_of(plot.find("{*}grouping")) != "percentStacked":
                return "0.########%"
    return "General"


def _own_code(owner: Element) -> str | None:
    found = owner.find("{*}numFmt")
    if found is None or found.get("sourceLinked") in ("1", "true"):
        return None
    return found.get("formatCode")
