"""A page for Hugo: front matter, and Markdown that Hugo's default settings render as the gate showed it."""

import re
from datetime import datetime

from copydesk.common.text import timestamp
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.hugo.blocks import BlockWriter
from copydesk.editorial.formats.hugo.fields import fields_in, with_fields
from copydesk.editorial.formats.problems import Problem, first_line

_SHORTCODE = re.compile(r"\{\{([<%])")
_SUMMARY_DIVIDER = "<!--more-->"


def hugo_page(document: Document, date: datetime) -> tuple[str, list[Problem]]:
    writer, typed = BlockWriter(), document.parsed.front_matter
    if (given := fields_in(typed)) is None:
        writer.problems.append(Problem("format.front_matter_broken", first_line(typed.partition("\n")[2])))
        typed, given = "", {}
    fields = {"title": document.title, "date": timestamp(date), "description": document.summary}
    front_matter = with_fields(typed, {name: value for name, value in fields.items() if name not in given})
    # The heading is Hugo's title, unless a person has typed another.
    heading = (
        [document.heading] if document.parsed.title and given.get("title", document.title) != document.title else []
    )
    parts = [writer.blocks([*heading, *document.body.children]), *map(writer.note, document.notes)]
    body = _without_shortcodes("\n\n".join(parts))
    if _SUMMARY_DIVIDER in body:  # Hugo takes out the first one, even from code, so it is given one of its own.
        body = f"{_SUMMARY_DIVIDER}\n\n{body}"
    return f"{front_matter}\n\n{body}\n", writer.problems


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
