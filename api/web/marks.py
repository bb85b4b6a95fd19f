"""What is marked in a draft, and the HTML of a piece of its text with those marks."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

from api.web.visible import visible, with_controls_named
from copydesk.editorial.formats.html_writer import element


class Mark(NamedTuple):
    """A `finding` is highlighted and numbered. A `number` alone is for one that is dismissed, or that a claim shows."""

    start: int
    end: int
    kind: Literal["finding", "number", "claim", "difference"]
    number: int = 0  # That of the finding or the claim.
    state: str = ""  # A claim's, or `dismissed`.


class Marker:
    """With `with_offsets`, each piece says where it is in the Markdown, so that a script can place a selection."""

    def __init__(self, content: str, marks: Iterable[Mark], with_offsets: bool) -> None:
        self._content = content
        self._marks = sorted(marks)
        self._longest = max((mark.end - mark.start for mark in self._marks), default=0)
        self.with_offsets = with_offsets
        self._numbered: set[Mark] = set()
        self._linked: set[int] = set()

    @property
    def is_needed(self) -> bool:
        return self.with_offsets or bool(self._marks)

    def marked(self, text: str, start: int, end: int) -> str:
        """The text that the Markdown from `start` to `end` shows."""
        marks = self._overlapping(start, end)
        if not text.startswith(self._content[start:end]):  # An escape, an entity or the like, which is marked whole.
            return self._piece(text, start, end, marks)
        edges = {edge - start for mark in marks for edge in (mark.start, mark.end) if start < edge < end}
        pieces = []
        for first, last in pairwise(sorted({0, len(text), *edges})):
            within = min(start + first, end), min(start + last, end)
            pieces.append(self._piece(text[first:last], *within, self._overlapping(*within)))
        return "".join(pieces)

    def numbers_between(self, start: int, end: int) -> str:
        return self._numbers(self._overlapping(start, end))

    def _overlapping(self, start: int, end: int) -> list[Mark]:
        first, last = (bisect_left(self._marks, (edge,)) for edge in (start - self._longest, end))
        return [mark for mark in self._marks[first:last] if start < mark.end]

    def _piece(self, text: str, start: int, end: int, marks: list[Mark]) -> str:
        innermost = {mark.kind: mark for mark in marks}
        shown = str(visible(text))
        if "difference" in innermost:
            shown = element("mark", shown, class_="differs")
        elif "finding" in innermost:
            shown = element("mark", shown)
        shown = self._numbers(marks) + shown
        if self.with_offsets:
            is_as_typed = with_controls_named(text) == self._content[start:end]
            attributes = {"data-at": str(start), "data-end": "" if is_as_typed else str(end)}
            if claim := innermost.get("claim"):
                attributes |= {"class": f"claim {claim.state}", "data-claim": str(claim.number)}
            if found := innermost.get("finding"):
                attributes["data-finding"] = str(found.number)
            shown = element("span", shown, **attributes)
        return shown

    def _numbers(self, marks: list[Mark]) -> str:
        """Each place has its finding's number, and the list of findings links to the first."""
        numbers = []
        for mark in marks:
            if mark.kind in ("finding", "number") and mark not in self._numbered:
                name = "" if mark.number in self._linked else f"place-{mark.number}"
                numbers.append(element("mark", "", id=name, class_=mark.state, **{"data-n": str(mark.number)}))
                self._numbered.add(mark)
                self._linked.add(mark.number)
        return "".join(numbers)
