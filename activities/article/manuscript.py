"""A draft on its way to a length. Code measures each reply, and says what the model is to do next."""

from typing import Literal, Self

from pydantic import BaseModel

from copydesk.common.language import length_of
from copydesk.editorial import repetition, sentences
from copydesk.editorial.length.wanted import Length
from copydesk.editorial.markdown.sections import section_in
from copydesk.models.findings import finding
from copydesk.models.views import Finding

ONE_CALL = 800  # Up to this length, a piece is written whole.
CONTINUATIONS = 4
TIGHTENINGS = 2
_SHORTEST_SECTION = 100
_SECTION_SLACK = 0.25  # What a section misses by is carried forward, so only the last has to be close.

Move = Literal["write", "continue", "tighten"]


class Part(BaseModel):
    heading: str | None = None
    points: list[str] = []
    text: str | None = None
    continued: int = 0
    tightened: int = 0


class Manuscript(BaseModel):
    length: Length
    parts: list[Part]
    current: int | None = 0  # None once there is nothing more to ask for.
    repeats_removed: int = 0
    first_repeat: str = ""
    truncated: bool = False  # The text that ends the piece was cut by the token cap.
    cut: int = 0

    @classmethod
    def planned(cls, length: Length, sections: list[Part]) -> Self:
        by_section = length.target > ONE_CALL and 2 <= len(sections) <= length.target // _SHORTEST_SECTION
        return cls(length=length, parts=sections if by_section else [Part()])

    @property
    def part(self) -> Part:
        assert self.current is not None, "a finished manuscript has no next move"
        return self.parts[self.current]

    @property
    def body(self) -> str:
        return _joined(self.parts)

    @property
    def text_before(self) -> str:
        return _joined(self.parts[: self.current])

    def body_with(self, arriving: str) -> str:
        text = _paragraphs(self.part.text, arriving) if self.move == "continue" else arriving or self.part.text
        return _joined([part.model_copy(update={"text": text}) if part is self.part else part for part in self.parts])

    @property
    def room(self) -> Length:
        """What the current part's text should measure, given all the others."""
        others = length_of(_joined([part for part in self.parts if part is not self.part]))
        others += length_of(self.part.heading or "")
        unwritten = sum(part.text is None and part is not self.part for part in self.parts)
        share = max((self.length.middle - others) // (unwritten + 1), 1)
        if unwritten:
            return Length(
                target=share, low=round(share * (1 - _SECTION_SLACK)), high=round(share * (1 + _SECTION_SLACK))
            )
        return Length(target=share, low=self.length.low - others, high=max(self.length.high - others, 1))

    @property
    def move(self) -> Move:
        if self.part.text is None:
            return "write"
        return "tighten" if length_of(self.part.text) > self.room.high else "continue"

    @property
    def to_write(self) -> int:
        """The length to ask of the next reply."""
        return self.room.target - (length_of(self.part.text or "") if self.move == "continue" else 0)

    def after(self, reply: str, *, truncated: bool) -> Self:
        new = self.model_copy(deep=True)
        text = new._own_part_of(sentences.whole_sentences(reply) if truncated else reply)
        new._take(text)
        if new.part is new.parts[-1] and new.part.text != self.part.text:
            new.truncated = truncated
        new._move_on()
        return new

    def _own_part_of(self, reply: str) -> str:
        others = [part.heading for part in self.parts if part.heading and part is not self.part]
        return section_in(reply, self.part.heading, others, level=2)[1] if self.part.heading else reply

    def _take(self, text: str) -> None:
        part, move, target = self.part, self.move, self.room.target
        said = self.body if move == "continue" else _joined([other for other in self.parts if other is not part])
        text, removed = repetition.without_repeats(text, said, continuing=move == "continue")
        self.repeats_removed += len(removed)
        self.first_repeat = self.first_repeat or "".join(removed[:1])[:200]
        if move == "write":
            part.text = text
        elif move == "continue":
            part.text, part.continued = _paragraphs(part.text, text), part.continued + 1
        elif self.room.low * 0.9 <= length_of(text) < length_of(part.text or "") and length_of(text) > target // 2:
            part.text, part.tightened = text, part.tightened + 1
        else:
            part.tightened = TIGHTENINGS  # It got no shorter, or lost too much. Asking again would only cost more.

    def _move_on(self) -> None:
        part, room = self.part, self.room
        if (have := length_of(part.text or "")) > room.high:
            if part.tightened < TIGHTENINGS:
                return
            part.text = sentences.cut_to(part.text or "", room)
            self.cut += have - length_of(part.text)
        elif have < room.low and part.continued < CONTINUATIONS:
            return
        waiting = [index for index, other in enumerate(self.parts) if other.text is None]
        if not waiting and length_of(self.body) < self.length.low:
            waiting = [index for index, other in enumerate(self.parts) if other.continued < CONTINUATIONS]
        self.current = waiting[0] if waiting else None

    @property
    def findings(self) -> list[Finding]:
        """What code took out of the model's text."""
        found = []
        if self.repeats_removed:
            found.append(finding("repetition.removed", removed=self.repeats_removed, first=self.first_repeat))
        if self.cut:
            found.append(finding("cut", length=self.cut))
        return found


def _paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


def _joined(parts: list[Part]) -> str:
    return _paragraphs(*(_paragraphs(part.heading and f"## {part.heading}", part.text) for part in parts if part.text))
