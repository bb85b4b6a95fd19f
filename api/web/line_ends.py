"""Offsets in a draft as it is stored, and as the parser and a browser have it, where CRLF is one character."""

import re
from bisect import bisect_left


class LineEnds:
    def __init__(self, content: str) -> None:
        self._stored = [found.start() for found in re.finditer("\r\n", content)]
        self._shown = [at - earlier for earlier, at in enumerate(self._stored)]

    def as_shown(self, offset: int) -> int:
        return offset - bisect_left(self._stored, offset)

    def as_stored(self, offset: int) -> int:
        return offset + bisect_left(self._shown, offset)
