"""What stands around a draft's body: front matter, the title, the list of sources and the disclosure.

Code adds these, and a person may reword them. A model is never asked for them, so no revision can lose them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from copydesk.editorial.markdown.sections import (
    Section,
    main_sections,
    matching,
    sections_of,
    split_heading,
    with_section_replaced,
)
from copydesk.editorial.sources import source_list
from copydesk.editorial.sources.source import Source

_EMPTY_LINES = re.compile(r"(?:[ \t]*\r?\n)*+")


@dataclass(frozen=True)
class Frame:
    content: str
    disclosure: str = ""
    has_sources: bool = False  # Without sources, a list of references is part of the body.

    @cached_property
    def head(self) -> str:
        """The front matter and the title, with the empty lines after them."""
        rest = split_heading(self.content)[1]
        return self.content[: len(self.content) - len(rest.removeprefix(_opening_space(rest)))]

    @cached_property
    def body(self) -> str:
        """What the model writes, and what is counted."""
        return self._without_disclosure(self._without_list()[len(self.head) :]).rstrip()

    @cached_property
    def _list_span(self) -> slice | None:
        return source_list.located(self.content) if self.has_sources else None

    @property
    def _list_text(self) -> str:
        return self.content[self._list_span] if self._list_span else ""

    @property
    def _revisable_sections(self) -> list[Section]:
        """All but the list of sources."""
        list_start = self._list_span.start if self._list_span else None
        return [section for section in sections_of(self.content) if section.start != list_start]

    @property
    def offered_sections(self) -> list[Section]:
        """The sections that a person can choose by number for a revision."""
        return main_sections(self._revisable_sections)

    def sections_named(self, name: str) -> list[Section]:
        """The sections that a person may mean by a number or a heading."""
        return matching(self._revisable_sections, name)

    def around(self, reply: str, sources: Sequence[Source], title: str = "") -> str:
        """Returns the draft with the reply as its body. `title` is used if the draft has no title of its own."""
        body = self._body_of_reply(reply)
        if body == self.body:
            return self.content
        head = self.head or (f"# {title}\n\n" if title else "")
        listed = source_list.updated(self._list_text, self.body if self._list_span else "", body, sources)
        disclosure = "" if self.disclosure in head else self.disclosure
        return _paragraphs(head, body, listed, disclosure) + "\n"

    def with_section(self, section: Section, reply: str, sources: Sequence[Source]) -> str:
        """Replaces one section. Nothing else changes, except that the list of sources follows the citations."""
        own = self.content[section.start : section.end]
        kept = _paragraphs(*(part for part in (self._list_text, self.disclosure) if part in own))
        content = with_section_replaced(self.content, section, self._body_of_reply(reply), ending=kept)
        if self._list_text:
            return self.with_list_following(content, sources)
        new = Frame(content, self.disclosure, self.has_sources)
        listed = source_list.updated("", self.body, new.body, sources)
        return new._with_new_list(listed) if listed else content

    def with_list_following(self, content: str, sources: Sequence[Source]) -> str:
        """For a new version of this draft. If it still has the same list of sources, that follows its citations."""
        if not self._list_text or self._list_text not in content:
            return content
        new_body = Frame(content, self.disclosure, self.has_sources).body
        listed = source_list.updated(self._list_text, self.body, new_body, sources)
        before, _, after = content.rpartition(self._list_text)
        return before + listed + after if listed else _paragraphs(before, after.lstrip("\r\n")) + "\n"

    def _body_of_reply(self, reply: str) -> str:
        """Removes the disclosure and any list of sources, which models often add by themselves."""
        reply = self._without_disclosure(reply)
        return (source_list.without_generated_list(reply) if self.has_sources else reply).strip()

    def _without_list(self) -> str:
        return (
            self.content[: self._list_span.start] + self.content[self._list_span.stop :]
            if self._list_span
            else self.content
        )

    def _with_new_list(self, listed: str) -> str:
        text = self.content.rstrip()
        closing = self.disclosure if text.endswith(self.disclosure) else ""
        return _paragraphs(text.removesuffix(closing), listed, closing) + "\n"

    def _without_disclosure(self, text: str) -> str:
        return text.replace(self.disclosure, "") if self.disclosure else text


def _opening_space(text: str) -> str:
    return found[0] if (found := _EMPTY_LINES.match(text)) else ""


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(text.rstrip() for text in texts if text.strip())
