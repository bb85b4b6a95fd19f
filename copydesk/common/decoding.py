"""Bytes that a person saved, as text."""

import chardet

# Each further encoding makes a short text likelier to be mistaken for it, so these are the ones that users have.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "cp1252", "cp1251", "cp1250"),
)


def decoded(content: bytes) -> str | None:
    """None if they are not text."""
    encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return encoding["encoding"] and content.decode(encoding["encoding"], errors="replace")
