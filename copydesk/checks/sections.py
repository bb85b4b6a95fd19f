"""A Markdown text's sections, located exactly, so that one can be replaced and the others left byte for byte."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt().disable("inline")
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Section:
    heading: str
    level: int
    start: int
    body_start: int
    end: int  # Where the next heading of this level or above begins.


def split_heading(content: str) -> tuple[str | None, str]:
    first, _, rest = content.partition("\n")
    return (first[2:].strip(), rest) if first.startswith("# ") else (None, content)


def sections_of(text: str) -> list[Section]:
    """In order, subsections included. A first line that is the title begins no section."""
    starts = [0, *(found.end() for found in _LINE_END.finditer(text)), len(text)]
    tokens = _BLOCKS.parse(text)
    sections: list[Section] = []
    next_start = dict.fromkeys(range(1, 7), len(text))
    for index, token in reversed(list(enumerate(tokens))):
        if token.type == "heading_open" and token.level == 0 and token.map and (index, token.tag) != (0, "h1"):
            level, (start, body_start) = int(token.tag[1]), (starts[line] for line in token.map)
            sections.append(Section(tokens[index + 1].content, level, start, body_start, next_start[level]))
            next_start |= dict.fromkeys(range(level, 7), start)
    return sections[::-1]


def main_sections(sections: list[Section]) -> list[Section]:
    top = min((section.level for section in sections), default=0)
    return [section for section in sections if section.level == top]


def matching(sections: list[Section], name: str) -> list[Section]:
    """Those with this heading or, failing that, the main section with this number."""
    wanted = name.lstrip("# ").casefold()
    numbered = [section for number, section in enumerate(main_sections(sections), 1) if str(number) == wanted]
    return [section for section in sections if section.heading.casefold() == wanted] or numbered


def with_section_replaced(text: str, section: Section, reply: str) -> str:
    """Models send the section with its heading, without it, or inside the whole article."""
    offered = sections_of(reply)
    same = [found for found in offered if found.heading.casefold() == section.heading.casefold()]
    old = text[section.start : section.end]
    heading = text[section.start : section.body_start].rstrip()
    if same:
        new = f"{heading}\n\n{reply[same[0].body_start : same[0].end].strip()}"
    elif offered and (offered[0].start, offered[0].level) == (0, section.level):
        new = reply.strip()  # The note asked for another heading.
    else:
        new = f"{heading}\n\n{reply.strip()}"
    gap = old[len(old.rstrip()) :]
    return text[: section.start] + new + gap + text[section.end :]
