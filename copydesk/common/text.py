"""Small facts about text that several layers need."""

import hashlib
import json
import re
from datetime import UTC, datetime

# C0 and C1 controls except tab and line feed, and the overrides that reorder what a reader sees.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")


def without_controls(text: str) -> str:
    # The round trip joins surrogate pairs that a stream split between two chunks, and replaces lone halves.
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", whole))


def one_line(text: str) -> str:
    return " ".join(without_controls(text).split())


def excerpt(text: str, characters: int) -> str:
    line = one_line(text[: characters * 4])
    return line if len(line) <= characters else line[: characters - 1].rstrip() + "…"


def latin_slug(text: str, characters: int) -> str:
    """`why-city-gardens`, cut between words. Chinese becomes pinyin, so that any keyboard can type it."""
    from anyascii import anyascii

    latin = "".join(f" {anyascii(each)} " if each >= "\u2e80" else anyascii(each) for each in text[:100])
    slug = ""
    for word in re.findall("[a-z0-9]+", latin.lower().replace("'", "")):
        if slug and len(slug) + len(word) > characters:
            break
        slug += word[:characters] + "-"
    return slug.rstrip("-")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint(value: object) -> str:
    """SHA-256 of canonical JSON. Gate digests and the audit chain depend on this exact form."""
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode())


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def N_(message: str) -> str:  # noqa: N802
    """Marks a message for the catalogue. It is translated where it is shown, in its reader's language."""
    return message
