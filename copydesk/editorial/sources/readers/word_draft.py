"""Reads a Word file as a draft. Unlike a source, it keeps its emphasis and links, and is Markdown throughout."""

import re

import anydoc

from copydesk.editorial.markdown.emphasis import with_emphasis_mended
from copydesk.editorial.sources.readers.office import opened, within_limits
from copydesk.editorial.sources.readers.result import Gap, Reading, cleaned
from copydesk.editorial.sources.readers.superscripts import written_out
from copydesk.editorial.sources.readers.word import in_chinese_numerals

# The converter escapes a bracket, and then `[1]` would cite nothing.
_ESCAPED_CITATION = re.compile(r"\\\[(\d{1,3}(?:[,，、] ?\d{1,3})*)\\?](?![(:])")


def read_word_draft(content: bytes) -> Reading:
    package = opened(content, ("docx",))
    with within_limits():
        markdown = _ESCAPED_CITATION.sub(r"[\1]", anydoc.to_markdown_bytes(package.prepared))
        has_pictures = bool(anydoc.to_document(package.prepared).assets)
    gaps = [*package.gaps, Gap("pictures")] if has_pictures else package.gaps
    text = with_emphasis_mended(cleaned(in_chinese_numerals(written_out(markdown))))
    return Reading(text, gaps=gaps, cut=package.cut)
