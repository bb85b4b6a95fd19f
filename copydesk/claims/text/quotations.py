"""The quotations in a text, and who is said to have spoken."""

import re
from collections.abc import Iterator

from copydesk.claims.text.names import SPEECH_IN_CHINESE, Name
from copydesk.editorial.places import Span

_QUOTATION = re.compile(
    r"“([^“”]{1,800})”|「([^「」]{1,800})」|『([^『』]{1,800})』|«([^«»]{1,800})»"
    r'|(?<![A-Za-z\d])"([^"]{1,800})"'
    r"|(?<![A-Za-z\d])[‘']((?:[^‘’']|(?<=[A-Za-z])[’'](?=[a-z])){1,800}+)[’'](?![A-Za-z])"
)
_SPEECH = (
    r"(?:said|says|told|tells|added|adds|noted|notes|explained|explains|stated|wrote|writes|recalled|recalls|warned"
    r"|warns|argued|argues|commented|remarked|put it|puts it|admitted|insisted)"
)
SPEECH = re.compile(rf"\b{_SPEECH}\b|\b[Aa]ccording to\b|{SPEECH_IN_CHINESE}")
# A job may stand between a name and its verb: "Mei Chen, the head of Acme, said" and "said Acme's head, Mei Chen".
_VERB_AFTER = re.compile(rf"(?:,[^,“”\"]{{1,90}},| of [\w ]{{1,40}}?)? (?:\w+ly |also |has |had |later )?{_SPEECH}\b")
_VERB_BEFORE = re.compile(
    r"(?:\b(?:said|says|added|adds|noted|explained|wrote|[Aa]ccording to)|^\s*(?:—+|--))\s*[^,.“”\"]{0,60}$"
)
_CHINESE_VERB_AFTER = re.compile(rf"[^，。“”]{{0,14}}?(?:{SPEECH_IN_CHINESE})")


def quotations_in(text: str) -> Iterator[Span]:
    """Each span lies inside the marks."""
    return (found.span(found.lastindex or 0) for found in _QUOTATION.finditer(text))


def speaker_in(text: str, offset: int, names: list[Name]) -> Name | None:
    """The name that a verb of speech belongs to. `offset` is where the text begins, as the names count."""
    for start, end in list(quotations_in(text)):
        text = text[:start] + "\0" * (end - start) + text[end:]
    outside = [name for name in names if text[name.start - offset] != "\0" and name.kind in ("latin", "person")]
    for name in outside:
        after = text[name.end - offset :]
        if (_VERB_AFTER if name.kind == "latin" else _CHINESE_VERB_AFTER).match(after):
            return name
        if after.startswith((":", "：")) and name.start == offset and not text.count("\0") and len(name.words) > 1:
            return name  # A line of a transcript.
    introduced = [name for name in outside if _is_introduced(text[: name.start - offset])]
    # In "said Acme director Mei Chen" the person comes last, and in "said Mei Chen of Acme" first.
    people = [
        name
        for name in introduced
        if not re.search(r"\b(?:of|at|from|in|for|to)\b", _since_the_verb(text, name.start - offset))
    ]
    return people[-1] if people else None


def _is_introduced(before: str) -> bool:
    found = _VERB_BEFORE.search(re.sub(r"\b(Mr|Mrs|Ms|Dr|Prof)\.", r"\1", before[-80:]))
    # In "she said Acme would grow", the name belongs to what was said.
    return bool(found) and not re.search(r"\w\s+(?:said|says|added|adds|noted|explained|wrote)\b[^,.]*$", before[-80:])


def _since_the_verb(text: str, end: int) -> str:
    return SPEECH.split(text[max(end - 80, 0) : end])[-1]
