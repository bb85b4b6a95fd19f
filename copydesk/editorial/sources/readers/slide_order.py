"""Puts a slide's shapes in reading order. The file stores them in the order in which they were created."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from copydesk.editorial.sources.readers.elements import Element, children, name_of

_SHAPES = ("sp", "grpSp", "graphicFrame", "AlternateContent")
_TITLES = ("title", "ctrTitle")
_MOST_COMPARED = 200


class _Box(NamedTuple):
    top: int
    left: int
    height: int
    width: int

    def is_level_with(self, other: "_Box") -> bool:
        overlap = min(self.top + self.height, other.top + other.height) - max(self.top, other.top)
        return 2 * overlap >= min(self.height, other.height)

    def is_plainly_before(self, other: "_Box") -> bool:
        """What is higher but further right may be the top of the next column."""
        if self.is_level_with(other):
            return self.left < other.left
        return self.top < other.top and self.left < other.left + other.width


def put_in_reading_order(group: Element, layouts: Sequence[Element]) -> None:
    """`layouts` are the slide's layout and its master, where a placeholder that was never moved has its place."""
    boxes = {}
    for shape in children(group):
        if name_of(shape) == "grpSp":
            put_in_reading_order(shape, layouts)
        has_text = name_of(shape) == "graphicFrame" or any(shape.itertext("{*}t", with_tail=False))
        if name_of(shape) in _SHAPES and has_text:
            boxes[shape] = _box_of(shape, layouts)
    titles = [shape for shape in boxes if _placeholder(shape).get("type") in _TITLES]
    others = [shape for shape in boxes if shape not in titles]
    # The stored order is kept unless it is clearly wrong, because it keeps each figure with its caption.
    pairs = combinations(map(boxes.__getitem__, others), 2)
    if len(others) > _MOST_COMPARED or any(later.is_plainly_before(earlier) for earlier, later in pairs):
        others = _row_by_row({shape: boxes[shape] for shape in others})
    group.extend([*titles, *others])


def _row_by_row(boxes: dict[Element, _Box]) -> list[Element]:
    rows: list[list[Element]] = []
    for shape in sorted(boxes, key=boxes.__getitem__):
        if rows and boxes[rows[-1][0]].is_level_with(boxes[shape]):
            rows[-1].append(shape)
        else:
            rows.append([shape])
    return [shape for row in rows for shape in _left_to_right(row, boxes)]


def _left_to_right(row: list[Element], boxes: dict[Element, _Box]) -> list[Element]:
    """Beside one tall shape, several may stand one above the other, with edges that do not quite line up."""
    columns: list[list[Element]] = []
    for shape in sorted(row, key=lambda shape: boxes[shape].left):
        if columns and boxes[shape].left < boxes[columns[-1][0]].left + boxes[columns[-1][0]].width / 2:
            columns[-1].append(shape)
        else:
            columns.append([shape])
    return [shape for column in columns for shape in sorted(column, key=boxes.__getitem__)]


def _placeholder(shape: Element) -> dict[str, str]:
    found = shape.find("*/{*}nvPr/{*}ph")
    return {} if found is None else {"type": "body", "idx": "0", **dict(found.items())}


def _box_of(shape: Element, layouts: Sequence[Element]) -> _Box:
    own, candidates = _placeholder(shape), [shape]
    for layout, key in zip(layouts if own else (), ("idx", "type"), strict=False):
        candidates += (each for each in layout.iter("{*}sp") if _placeholder(each).get(key) == own[key])
    for candidate in candidates:
        corner, size = candidate.find(".//{*}xfrm/{*}off"), candidate.find(".//{*}xfrm/{*}ext")
        if corner is not None and size is not None:
            measures = (corner.get("y"), corner.get("x"), size.get("cy"), size.get("cx"))
            return _Box(*(int(float(measure or 0)) for measure in measures))
    return _Box(0, 0, 0, 0)
