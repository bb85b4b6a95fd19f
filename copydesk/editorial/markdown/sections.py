"""A Markdown text's sections, located exactly, so that one can be replaced and the others left byte for byte."""

import re
from dataclasses import dataclass
from functools import lru_cache

from copydesk.editorial.markdown.front_matter import front_matter_of

_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Section:
    heading: str
    level: int
    start: int
    body_start: int
    end: int  # Where the next heading of this level or above begins.


def split_heading(content: str) -> tuple[str | None, str]:
    """The title, and what follows it. Front matter is in neither."""
    content = content.removeprefix(front_matter_of(content))
    first, _, rest = content.partition("\n")
    return (first[2:].strip(), rest) if first.startswith("# ") else (None, content)


@lru_cache(maxsize=8)
def sections_of(text: str) -> list[Section]:
    """Returns the sections in order, with subsections. The title on the first line does not begin one."""
    from copydesk.editorial.markdown.dialect.parser import block_tokens

    starts = [0, *(found.end() for found in _LINE_END.finditer(text)), len(text)]
    tokens = block_tokens(text)
    sections: list[Section] = []
    next_start = dict.fromkeys(range(1, 7), len(text))
    for index, token in reversed(list(enumerate(tokens))):
        if token.type == "heading_open" and token.level == 0 and token.map and (index, token.tag) != (0, "h1"):
            level = int(token.tag[1])
            start, body_start = starts[token.map[0]], starts[token.map[1]]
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


def section_in(reply: str, heading: str, others: list[str], level: int) -> tuple[str | None, str]:
    """The new heading, if the reply has one, and the body.

    Asked for one section, models send it with its heading, without it, or inside the whole article.
    """
    found = sections_of(reply)
    others = [other.casefold() for other in others if other != heading]
    other_sections = [section for section in found if section.level <= level and section.heading.casefold() in others]
    same = next((section for section in found if section.heading.casefold() == heading.casefold()), None)
    first = found[0] if found and found[0].start == 0 and found[0].level == level else None
    own = same or (None if first in other_sections else first)
    end = next((section.start for section in other_sections if section.start > (own.start if own else -1)), len(reply))
    if own is None:
        return None, reply[:end].strip()
    # What stands before the heading is the section's own opening, unless this is the whole article.
    opening = "" if other_sections else reply[: own.start]
    body = f"{opening.strip()}\n\n{reply[own.body_start : end].strip()}".strip()
    return (None if same else own.heading), body


def with_section_replaced(text: str, section: Section, reply: str, ending: str = "") -> str:
    """Replaces the section with the reply. `ending` is added at the section's end, whatever the reply holds."""
    others = [other.heading for other in sections_of(text) if not section.start <= other.start < section.end]
    renamed, body = section_in(reply, section.heading, others, section.level)
    heading = f"{'#' * section.level} {renamed}" if renamed else text[section.start : section.body_start].rstrip()
    old, body = text[section.start : section.end], f"{body}\n\n{ending}".rstrip()
    trailing_space = old[len(old.rstrip()) :]
    return f"{text[: section.start]}{heading}\n\n{body}{trailing_space}{text[section.end :]}"
