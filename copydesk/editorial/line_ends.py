"""A model writes plain line ends, and a draft from Windows has others."""

import re

_PLAIN = re.compile(r"(?<!\r)\n")


def with_line_ends_of(old: str, new: str) -> str:
    uses_crlf_throughout = "\r\n" in old and not _PLAIN.search(old)
    return _PLAIN.sub("\r\n", new) if uses_crlf_throughout else new
