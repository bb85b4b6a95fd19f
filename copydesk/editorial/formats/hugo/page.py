"""A page for Hugo: front matter, and Markdown that Hugo's default settings render as the gate showed it."""

import json
import re
import tomllib
from datetime import datetime

import yaml

from copydesk.common.text import timestamp
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.hugo.blocks import BlockWriter
from copydesk.editorial.formats.problems import Output, Problem, first_line, in_a_plain_title

_SHORTCODE = re.compile(r"\{\{([<%])")
_SUMMARY_DIVIDER = "<!--more-->"


def write(document: Document, date: datetime) -> Output:
    writer, typed = BlockWriter(), document.parsed.front_matter
    if (given := _fields_in(typed)) is None:
        writer.problems.append(Problem("format.front_matter_broken", first_line(typed.partition("\n")[2])))
        typed, given = "", {}
    fields = {"title": document.title, "date": timestamp(date), "description": document.summary}
    front_matter = _with_fields(typed, {name: value for name, value in fields.items() if name not in given})
    blocks = document.body.children
    # Hugo prints the title itself. The heading stays in the body only if the front matter gives a different title.
    if document.parsed.title and given.get("title", document.title) != document.title:
        blocks = [document.heading, *blocks]
    parts = [writer.blocks(blocks), *map(writer.note, document.notes)]
    body = _without_shortcodes("\n\n".join(parts))
    if _SUMMARY_DIVIDER in body:  # Hugo removes the first divider, even from code, so an extra one is put in front.
        body = f"{_SUMMARY_DIVIDER}\n\n{body}"
    return Output(f"{front_matter}\n\n{body}\n".encode(), [*in_a_plain_title(document), *writer.problems])


def _fields_in(typed: str) -> dict[str, object] | None:
    """Parses front matter, with names in lower case as Hugo treats them. None if Hugo's build would fail on it."""
    inside = "\n".join(typed.split("\n")[1:-1])
    try:
        fields = tomllib.loads(inside) if typed.startswith("+") else yaml.load(inside, yaml.BaseLoader) or {}
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError):
        return None
    return {str(name).lower(): value for name, value in fields.items()} if isinstance(fields, dict) else None


def _with_fields(typed: str, fields: dict[str, str]) -> str:
    """Adds the fields at the top, because in TOML a later field would belong to the last table."""
    opening, *rest = (typed or "---\n---").split("\n")
    between = " = " if opening.startswith("+") else ": "
    # A JSON string is valid in both YAML and TOML.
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
