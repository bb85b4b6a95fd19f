"""A replacement for words that have Markdown's marks among them, such as `$4.8** million`."""

import re

from rapidfuzz.distance import Postfix, Prefix

_MARKUP = re.compile(r"(\]\([^()\s]*\)|[*_`~]+|(?<=\d)\[\d{1,3}\]|\[(?!\d{1,3}[\],，、]))")


def with_markup_kept(typed: str, replacement: str | None) -> str | None:
    """Changes only what differs. If marks lie inside that, no replacement would be safe, and there is none."""
    pieces = _MARKUP.split(typed)  # Words and marks take turns.
    if replacement is None or len(pieces) == 1:
        return replacement
    plain = "".join(pieces[::2])
    start = Prefix.similarity(plain, replacement)
    same_ending = Postfix.similarity(plain[start:], replacement[start:])
    end, new = len(plain) - same_ending, replacement[start : len(replacement) - same_ending]
    for index in range(0, len(pieces), 2):
        words = pieces[index]
        if start >= 0 and end <= len(words):
            pieces[index] = words[:start] + new + words[end:]
            return "".join(pieces)
        start, end = start - len(words), end - len(words)
    return None
