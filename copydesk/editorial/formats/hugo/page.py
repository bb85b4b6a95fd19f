"""A page for Hugo: front matter, and Markdown that Hugo's default settings render as the gate showed it."""

import json
import re
from datetime import datetime

from copydesk.common.text import sha256, timestamp
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.hugo.blocks import BlockWriter
from copydesk.editorial.formats.problems import Output, Problem, first_line, in_a_plain_title
from copydesk.editorial.markdown.front_matter import fields_in, front_matter_of
from copydesk.editorial.shortcodes import SHORTCODE
from copydesk.editorial.sources.citations import CODE

_SHORTCODE = re.compile(r"\{\{([<%])")
_CODE_OR_SHORTCODE = re.compile(f"{CODE.pattern}|{SHORTCODE.pattern}", re.DOTALL)
_STAND_IN = re.compile(r"(\\\n)?(shortcode[0-9a-f]{32})(\\(?=\n))?")
_SUMMARY_DIVIDER = "<!--more-->"


def write(document: Document, date: datetime) -> Output:
    writer, typed = BlockWriter(), document.parsed.front_matter
    if (given := fields_in(typed)) is None:
        writer.problems.append(Problem("format.front_matter_broken", first_line(typed.partition("\n")[2])))
        typed, given = "", {}
    fields = {name: value for name, value in _fields(document, date).items() if name not in given}
    text, shortcodes = _with_stand_ins(document)
    blocks = text.body.children
    # Hugo prints the title itself. The heading stays in the body only if the front matter gives a different title.
    if text.parsed.title and given.get("title", document.title) != document.title:
        blocks = [text.heading, *blocks]
    parts = [writer.blocks(blocks), *map(writer.note, text.notes)]
    body = _with_shortcodes_back(_without_shortcodes("\n\n".join(parts)), shortcodes)
    if _SUMMARY_DIVIDER in body:  # Hugo removes the first divider, even from code, so an extra one is put in front.
        body = f"{_SUMMARY_DIVIDER}\n\n{body}"
    page = f"{_with_fields(typed, fields)}\n\n{body}\n"
    return Output(page.encode(), [*in_a_plain_title(document), *writer.problems])


def _fields(document: Document, date: datetime) -> dict[str, object]:
    meta = document.meta
    always = {"title": document.title, "date": meta.date or timestamp(date), "description": document.description}
    # Hugo's own templates, and most themes, take the first of `images` for the cover.
    others = meta.model_dump(include={"slug", "tags", "categories", "author"}) | {"images": meta.cover and [meta.cover]}
    return always | {name: value for name, value in others.items() if value}


def _with_stand_ins(document: Document) -> tuple[Document, dict[str, str]]:
    """Each shortcode that a person typed becomes a plain word, which parsing and escaping leave alone."""
    shortcodes: dict[str, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        if found[0] not in document.shortcodes:
            return found[0]
        word = f"shortcode{sha256(found[0].encode())[:32]}"
        shortcodes[word] = found[0]
        return word

    body = document.markdown.removeprefix(front_matter_of(document.markdown))
    markdown = _CODE_OR_SHORTCODE.sub(stand_in, body) if document.shortcodes else body
    return Document.of(markdown, document.title) if shortcodes else document, shortcodes


def _with_shortcodes_back(body: str, shortcodes: dict[str, str]) -> str:
    """A line end beside one loses its backslash, which a pair of shortcodes would print."""

    def shortcode(found: re.Match[str]) -> str:
        line_end = "\n" if found[1] else ""
        return line_end + shortcodes[found[2]] if found[2] in shortcodes else found[0]

    return _STAND_IN.sub(shortcode, body)


def _with_fields(typed: str, fields: dict[str, object]) -> str:
    """Adds the fields at the top, because in TOML a later field would belong to the last table."""
    opening, *rest = (typed or "---\n---").split("\n")
    between = " = " if opening.startswith("+") else ": "
    # A JSON string or list is valid in both YAML and TOML.
    added = [name + between + json.dumps(value, ensure_ascii=False) for name, value in fields.items()]
    return "\n".join([opening, *added, *rest])


def _without_shortcodes(body: str) -> str:
    """Escapes shortcodes, which Hugo runs even inside code. It prints {{</* x */>}} as {{< x >}}."""
    pieces, at = [], 0
    while opening := _SHORTCODE.search(body, at):
        closer = ">}}" if opening[1] == "<" else "%}}"
        if body.find(closer, opening.end()) < 0:
            # The comment has to end somewhere, and a link's definition is the one place that shows nothing.
            body += f'\n\n[end of a shortcode]: # "{closer}"'
        end = body.index(closer, opening.end())
        pieces += [body[at : opening.end()], "/*", body[opening.end() : end], "*/", closer]
        at = end + len(closer)
    return "".join([*pieces, body[at:]])
