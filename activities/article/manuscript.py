"""A draft on its way to a length. Code measures each reply, and says what the model is to do next."""

import math
import re
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel

from copydesk.common.language import length_of
from copydesk.config.agent import agent_if_it_loads
from copydesk.desk import Desk
from copydesk.editorial import repetition, sentences
from copydesk.editorial.length.wanted import Length
from copydesk.editorial.markdown.sections import section_in, sections_of
from copydesk.models.findings import finding
from copydesk.models.settings import AgentSettings
from copydesk.models.views import Finding

CONTINUATIONS = 4
TIGHTENINGS = 2
EXPANSIONS = 2
_LONGEST_EXPANDED = 2000  # Past this, writing it all again costs too much, and single sections grow.
_SHORTEST_SECTION = 100
_ONE_PART = 800  # Up to this length, a piece that falls short is continued at its end.
_OPENING = Length(target=100, low=20, high=250)
_ADDED_AT_A_TIME = 400
_UNFINISHED = 0.6  # A reply with less than this share of the length, and too few sections, broke off.
_SECTION_SLACK = 0.25  # What a section misses by is carried forward, so only the last has to be close.

_ENOUGH = re.compile(r"\A\W*<enough */?>")

Move = Literal["write", "expand", "continue", "tighten"]


@dataclass(frozen=True)
class Writer:
    """What the article's agent can be asked for."""

    one_call_length: int = AgentSettings().one_call_length
    # A desk's own prompt may not know how to ask for these.
    writes_an_opening: bool = False
    expands: bool = False

    @classmethod
    def of(cls, desk: Desk) -> Self:
        agent = agent_if_it_loads(desk, "article")
        if agent is None:
            return cls()
        return cls(agent.settings.one_call_length, agent.prompt_uses("is_opening"), agent.prompt_uses("expands"))


class Part(BaseModel):
    heading: str | None = None
    points: list[str] = []
    text: str | None = None
    continued: int = 0
    tightened: int = 0
    is_opening: bool = False
    grows_from: int | None = (
        None  # Its length in a whole piece that fell short, until it has had its share of the rest.
    )


class Manuscript(BaseModel):
    length: Length
    parts: list[Part]
    current: int | None = 0  # None once there is nothing more to ask for.
    repeats_removed: int = 0
    first_repeat: str = ""
    truncated: bool = False  # The text that ends the piece was cut by the token cap.
    cut: int = 0
    plan: list[Part] = []  # The outline's sections, while the piece is tried in one call.
    expansions_left: int = 0
    source_length: int | None = None
    sources_are_used_up: bool = False

    @classmethod
    def planned(cls, length: Length, sections: list[Part], writer: Writer, source_length: int | None) -> Self:
        expansions = EXPANSIONS if writer.expands and length.target <= _LONGEST_EXPANDED else 0
        new = cls(length=length, parts=[Part()], expansions_left=expansions, source_length=source_length)
        if not 2 <= len(sections) <= length.target // _SHORTEST_SECTION:
            return new
        if length.target <= writer.one_call_length:
            new.plan = sections
        else:
            new.parts = [Part(is_opening=True), *sections] if writer.writes_an_opening else sections
        return new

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
        if self.part.is_opening:
            return _OPENING
        others = length_of(_joined([part for part in self.parts if part is not self.part]))
        others += length_of(self.part.heading or "")
        to_come = sum(_is_to_come(part) and part is not self.part for part in self.parts)
        had = self.part.grows_from or 0
        share = max(had + (self.length.middle - others - had) // (to_come + 1), 1)
        if to_come:
            slack = (share - had) * _SECTION_SLACK
            return Length(target=share, low=round(share - slack), high=round(share + slack))
        return Length(target=share, low=self.length.low - others, high=max(self.length.high - others, 1))

    @property
    def move(self) -> Move:
        if self.part.text is None:
            return "write"
        if length_of(self.part.text) > self.room.high:
            return "tighten"
        return "expand" if self._is_to_be_expanded else "continue"

    @property
    def _is_to_be_expanded(self) -> bool:
        """A piece that is whole has its ending, and what is added after that reads as an afterthought."""
        is_whole = (
            len(self.parts) == 1 and not self.truncated and length_of(self.body) >= _UNFINISHED * self.length.middle
        )
        return is_whole and self.expansions_left > 0 and not self.part.continued

    @property
    def to_write(self) -> int:
        """The length to ask of the next reply."""
        if self.move == "expand":  # What is added to a finished piece is its weakest part, so little is asked for.
            return (self.room.low + self.room.target) // 2
        return self.room.target - (length_of(self.part.text or "") if self.move == "continue" else 0)

    def after(self, reply: str, *, truncated: bool) -> Self:
        new = self.model_copy(deep=True)
        if self.move in ("continue", "expand") and _ENOUGH.search(reply):
            new.sources_are_used_up = True
        else:
            new._take(new._own_part_of(sentences.whole_sentences(reply) if truncated else reply))
        if new.part is new.parts[-1] and new.part.text != self.part.text:
            new.truncated = truncated
        new.sources_are_used_up |= new._says_more_than_its_sources
        if new._is_to_go_on_by_section:
            new._divide()
        else:
            new._move_on()
        return new

    @property
    def _says_more_than_its_sources(self) -> bool:
        """They are a fraction of the length, and the text is already well past them, so more would be padding."""
        held = self.source_length
        return held is not None and 3 * held < self.length.target and length_of(self.body) > 2 * held

    @property
    def _is_to_go_on_by_section(self) -> bool:
        is_short = length_of(self.body) < self.length.low and not self.sources_are_used_up
        has_sections = self.length.target > _ONE_PART and bool(self.body) and bool(self.plan)
        return is_short and has_sections and not self._is_to_be_expanded

    def _divide(self) -> None:
        """The whole piece fell short. The sections that it lacks are written, or else its thinnest ones grow."""
        missing, self.parts = self.length.middle - length_of(self.body), _parts_of(self.body)
        sections = [part for part in self.parts if part.heading]
        if self.truncated or missing > (1 - _UNFINISHED) * self.length.middle:
            written = {part.heading for part in sections}
            self.parts += [part for part in self.plan[len(sections) or 1 :] if part.heading not in written]
        if not any(part.text is None for part in self.parts):
            # The last ends the piece, so nothing should follow it.
            thinnest = sorted(sections[:-1] or self.parts[-1:], key=lambda part: length_of(part.text or ""))
            for part in thinnest[: math.ceil(missing / _ADDED_AT_A_TIME)]:
                part.grows_from = length_of(part.text or "")
        self.plan, self.truncated = [], False
        self.current = next(index for index, part in enumerate(self.parts) if _is_to_come(part))

    def _own_part_of(self, reply: str) -> str:
        others = [part.heading for part in self.parts if part.heading and part is not self.part]
        if self.part.is_opening:
            return next((part.text or "" for part in _parts_of(reply)), "")
        return section_in(reply, self.part.heading, others, level=2)[1] if self.part.heading else reply

    def _take(self, text: str) -> None:
        part, move, target = self.part, self.move, self.room.target
        said = self.body if move == "continue" else _joined([other for other in self.parts if other is not part])
        text, removed = repetition.without_repeats(text, said, continuing=move == "continue")
        self.repeats_removed += len(removed)
        self.first_repeat = self.first_repeat or "".join(removed[:1])[:200]
        if move == "write":
            part.text = text
        elif move == "expand":
            is_nearer = abs(length_of(text) - target) < target - length_of(part.text or "")
            part.text, self.expansions_left = (text, self.expansions_left - 1) if is_nearer else (part.text, 0)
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
        elif have < room.low and self._may_be_continued(part):
            return
        part.grows_from = None
        waiting = [index for index, other in enumerate(self.parts) if other.text is None]
        if not waiting and length_of(self.body) < self.length.low:
            growing = [other for other in self.parts if other.grows_from is not None] or self.parts
            waiting = [
                index for index, other in enumerate(self.parts) if other in growing and self._may_be_continued(other)
            ]
        self.current = waiting[0] if waiting else None

    def _may_be_continued(self, part: Part) -> bool:
        is_only_an_opening = part.heading is None and len(self.parts) > 1
        return part.continued < CONTINUATIONS and not (self.sources_are_used_up or is_only_an_opening)

    @property
    def findings(self) -> list[Finding]:
        """What code took out of the model's text, or did not ask for."""
        found = []
        if self.repeats_removed:
            found.append(finding("repetition.removed", removed=self.repeats_removed, first=self.first_repeat))
        if self.cut:
            found.append(finding("cut", length=self.cut))
        if self.sources_are_used_up and length_of(self.body) < self.length.low:
            found.append(finding("length.sources"))
        return found


def _is_to_come(part: Part) -> bool:
    return part.text is None or part.grows_from is not None


def _parts_of(body: str) -> list[Part]:
    """A text is divided only at the headings that joining gives back. Any other stays one part."""
    sections = [each for each in sections_of(body) if each.level == 2]
    ends = [*(each.start for each in sections), len(body)]
    parts = [Part(text=body[: ends[0]].strip())] if body[: ends[0]].strip() else []
    parts += [
        Part(heading=each.heading, text=body[each.body_start : end].strip())
        for each, end in zip(sections, ends[1:], strict=True)
    ]
    return parts if all(part.text for part in parts) else [Part(text=body)]


def _paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


def _joined(parts: list[Part]) -> str:
    return _paragraphs(*(_paragraphs(part.heading and f"## {part.heading}", part.text) for part in parts if part.text))
