"""Detects text that was decoded with the wrong encoding, or read from a font that has no Unicode mapping."""

import unicodedata
from itertools import pairwise

import regex
from ftfy.badness import BADNESS_RE

from copydesk.common.text import excerpt

_SAMPLE_CHARACTERS = 20_000
_NO_CHARACTER = regex.compile(r"[\p{Private_Use}\p{Unassigned}\ufffd\x00-\x08\x0e-\x1a\x1c-\x1f]")
# A lost byte, and Chinese punctuation in UTF-8 that was read as GBK. ftfy knows only the Western mistakes.
_DAMAGE = regex.compile(r"\ufffd|锟斤拷|[锛銆鈥][\p{Han}\p{Private_Use}?]")
_PRIVATE = regex.compile(r"\p{Private_Use}")
# These stand side by side in ordinary text.
_ONE_SCRIPT = {"LATIN", "CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "FULLWIDTH", "IDEOGRAPHIC"}
_ONE_SCRIPT |= {"GREEK", "MATHEMATICAL", "MICRO", "HALFWIDTH", "BOPOMOFO", "MODIFIER"}


def is_garbled(text: str) -> bool:
    """Whether so much is wrong that the rest cannot be trusted."""
    sample = text[:_SAMPLE_CHARACTERS]
    size = len("".join(sample.split()))
    damaged = len(_DAMAGE.findall(sample)) + len(BADNESS_RE.findall(sample))
    if len(_NO_CHARACTER.findall(sample)) > size * 0.3 or damaged > max(size * 0.05, 5):
        return True
    return _script_changes(sample) > max(size * 0.2, 5)


def _script_changes(text: str) -> int:
    """Glyph numbers that are read as characters jump between scripts far more often than any language does."""
    neighbours = pairwise(map(_script_of, text))
    return sum(1 for one, other in neighbours if one and other and one != other)


def _script_of(character: str) -> str | None:
    if not character.isalpha():
        return None
    script = unicodedata.name(character, "").partition(" ")[0]
    return "LATIN" if script in _ONE_SCRIPT else script


def damaged_place(text: str) -> str | None:
    """The text around the first character that is plainly not what its writer typed."""
    if text.isascii() or not (found := _DAMAGE.search(text) or BADNESS_RE.search(text)):
        return None
    return _around(text, *found.span())


def private_place(text: str) -> str | None:
    """The text around the first character that means something only in its writer's own font."""
    found = _PRIVATE.search(text)
    return _PRIVATE.sub("\ufffd", _around(text, *found.span())) if found else None


def _around(text: str, start: int, end: int) -> str:
    return excerpt(text[max(start - 20, 0) : end + 20], 60)
