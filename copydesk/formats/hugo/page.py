"""A page for Hugo: front matter, and Markdown that Hugo's default settings render as the gate showed it."""

import json
import re
from datetime import datetime

from copydesk.formats.document import Document
from copydesk.formats.hugo.blocks import BlockWriter
from copydesk.formats.problems import Problem
from copydesk.text import timestamp

_SHORTCODE = re.compile(r"\{\{([<%])")
_SUMMARY_DIVIDER = "<!--more-->"


def hugo_page(document: Document, date: datetime) -> tuple[str, list[Problem]]:
    fields = {"title": document.title, "date": timestamp(date), "description": document.summary}
    # A JSON string is a YAML string, whatever it holds.
    front_matter = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    writer = BlockWriter()
    parts = [writer.blocks(document.body.children), *map(writer.note, document.notes)]
    body = _without_shortcodes("\n\n".join(parts))
    if _SUMMARY_DIVIDER in body:  # Hugo takes out the first one, even from code, so it is given one of its own.
        body = f"{_SUMMARY_DIVIDER}\n\n{body}"
    return f"---\n{front_matter}---\n\n{body}\n", writer.problems


def _without_shortcodes(body: str) -> str:
    """Hugo would run one, even inside code, or fail the whole site's build. It prints {{</* x */>}} as {{< x >}}."""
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
