"""Shortcodes, which a site runs. Those that a person typed are kept, and any other is made harmless."""

import re

from copydesk.editorial.sources.citations import CODE

SHORTCODE = re.compile(r"\{\{[<%](?:(?!\{\{).){0,2000}?[>%]}}", re.DOTALL)  # Hugo's.
# WordPress's has the look of prose, so it counts only as a paragraph of its own.
_ALONE_IN_BRACKETS = re.compile(r"(?<![^\n])\[[a-z][\w-]*(?: [^\]\n]*=[^\]\n]*)?](?:[^\n]*\[/[\w-]+])?(?![^\r\n])")


def shortcodes_in(markdown: str) -> set[str]:
    prose = CODE.sub("", markdown)
    return {*SHORTCODE.findall(prose), *_ALONE_IN_BRACKETS.findall(prose)}
