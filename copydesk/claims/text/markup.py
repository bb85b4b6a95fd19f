"""A text without its markup. What is removed becomes spaces, so every offset stays valid in the original."""

import re

_IN_URL = r"[!#-&*-;=?-Z^_a-~]"
URL = re.compile(rf"https?://(?:{_IN_URL}|\({_IN_URL}*+\))++")

_IMAGE = re.compile(r"!\[[^\[\]\n]{0,300}]\([^()\n]{0,2000}\)")
_LINK_TARGET = re.compile(r"(?<=])\((?:[^()\s]|\([^()\s]{0,200}\)){0,2000}+(?: \"[^\"\n]{0,200}\")?\)")
_LINK_DEFINITION = re.compile(r"^ {0,3}\[[^\[\]\n]{1,100}]: *+<?https?://.*", re.MULTILINE)
_AUTOLINK = re.compile(r"<https?://[^\s<>]*+>")
_NOTE_MARK = re.compile(r"\[\^\w{1,20}]:?|\[\d{1,3}(?:[,，、–-] ?\d{1,3}){0,20}](?!\()|\^\d[\d,–-]*+")
_LOSS = re.compile(r"(?<=[$€£¥])\(([\d,.]{1,20})\)")  # Accounts write a loss as $(12.4) million.
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,400}~~")
_EMPHASIS = re.compile(r"[*\\]++|(?<!\w)_++|(?<!_)_++(?!\w)")
_HALF_WIDTH = str.maketrans("０１２３４５６７８９％＄￥．\u00a0\u2009\u202f\u3000\r", "0123456789%$¥.     ")
_FULL_WIDTH_SEPARATOR = re.compile(r"(?<=[０-９])，(?=[０-９]{3}(?![０-９]))")


def blanked(text: str, *patterns: re.Pattern[str]) -> str:
    """Replaces each match with as many spaces."""
    for pattern in patterns:
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return text


def without_markup(text: str) -> str:
    """Blanks addresses, citations, note marks and emphasis, and writes full-width digits as ASCII."""
    text = blanked(text, _IMAGE, _LINK_DEFINITION, _NOTE_MARK, _LINK_TARGET, _AUTOLINK, URL, _STRUCK_OUT, _EMPHASIS)
    text = _LOSS.sub(r" \1 ", text)
    return _FULL_WIDTH_SEPARATOR.sub(",", text).translate(_HALF_WIDTH)
