"""Decodes a text file whose encoding is not known."""

import chardet

# Each extra encoding makes a wrong guess on a short text likelier, so only those that our users have are listed.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "cp1252", "cp1251", "cp1250",
)  # fmt: skip


def decoded(content: bytes) -> str | None:
    """Returns None if the bytes are not text."""
    detected = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False)
    encoding = detected["encoding"]
    return content.decode(encoding, errors="replace") if encoding else None
