"""A page for Hugo: front matter, and Markdown that Hugo renders as it was shown."""

import json
import re
from datetime import datetime

from copydesk.checks.emphasis import with_emphasis_mended
from copydesk.formats.document import Document
from copydesk.text import timestamp

_SHORTCODE = re.compile(r"\{\{(?:([<%])(?!/\*)([^\n{}]{0,500}?)([>%])\}\}|(?=[<%](?!/\*)))")


def hugo_page(document: Document, date: datetime) -> str:
    fields = {"title": document.title, "date": timestamp(date), "description": document.summary}
    # A JSON string is a YAML string, whatever it holds.
    front_matter = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    return f"---\n{front_matter}---\n\n{_SHORTCODE.sub(_as_text, with_emphasis_mended(document.body))}\n"


def _as_text(shortcode: re.Match[str]) -> str:
    """Hugo would run it, even inside code, or fail the whole site's build."""
    opening, inside, closing = shortcode.groups()
    return f"{{{{{opening}/*{inside}*/{closing}}}}}" if opening else "{&#123;"
