"""The list of sources at a draft's end. Code writes it, and keeps it true to the citations. A person may reword it."""

import re
from collections.abc import Sequence

from copydesk.common.language import is_cjk
from copydesk.editorial.sources.citations import cited
from copydesk.editorial.sources.source import Source

_UNNAMED, _UNNAMED_IN_CHINESE = "Internal material", "内部资料"
_NAMES = "Sources|References|参考资料|参考文献|资料来源|来源"
_NUMBER = r"[ \t]*+(?:[-*+] ++)?\\?\[(\d{1,3})\\?](?!\()"
_ITEM = r"[ \t]*+(?:[-*+]|\d{1,3}[.)]) "
_GAP = r"(?:[ \t]*+\r?\n)*+"
_LINE = r"[^\r\n]*+"
_MORE = rf"(?:\r?\n(?:{_GAP}(?:{_NUMBER}|{_ITEM})|[ \t]++\S){_LINE})*+"
_NUMBERED = re.compile(rf"^(?:#++ |\*\*){_LINE}\r?\n{_GAP}{_NUMBER}{_LINE}{_MORE}", re.MULTILINE)
_REWORDED = re.compile(rf"^#++ (?:{_NAMES})[ \t]*+\r?\n{_GAP}{_ITEM}{_LINE}{_MORE}", re.MULTILINE | re.IGNORECASE)
_GENERATED = re.compile(
    rf"^(?:#++ |\*\*)(?:{_NAMES})[*:： ]*+\n{_GAP}{_NUMBER}{_LINE}{_MORE}", re.MULTILINE | re.IGNORECASE
)
_ENTRY = re.compile(rf"{_NUMBER}|[ \t]*+(\d{{1,3}})[.)] ")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>]")


def located(content: str) -> slice | None:
    """Finds the list, from its heading to its last entry.

    A list whose numbers were removed is recognised by its heading, but only in a draft that has citations.
    """
    found = list(_NUMBERED.finditer(content)) or (list(_REWORDED.finditer(content)) if cited(content) else [])
    return slice(*found[-1].span()) if found else None


def without_generated_list(reply: str) -> str:
    return _GENERATED.sub("", reply)


def updated(listed: str, old_body: str, body: str, sources: Sequence[Source]) -> str:
    """Adds and removes entries as their citations come and go. The other entries keep their wording."""
    heading, unnamed = ("参考资料", _UNNAMED_IN_CHINESE) if is_cjk(body) else ("Sources", _UNNAMED)
    valid = set(range(1, len(sources) + 1))
    before, now = valid.intersection(cited(old_body)), valid.intersection(cited(body))
    lines = listed.split("\n") if listed else [f"## {heading}", ""]
    present = set(filter(None, map(number_of, lines)))
    if not present and (listed or before >= now):  # A person removed the numbers, or the whole list.
        present = before
    lines = [line for line in lines if number_of(line) not in before - now]
    for number in sorted(now - present):
        place = next((at for at, line in enumerate(lines) if (number_of(line) or 0) > number), len(lines))
        lines.insert(place, _entry(number, sources[number - 1], unnamed))
    return "\n".join(lines).rstrip() if any(line.strip() for line in lines[1:]) else ""


def number_of(line: str) -> int | None:
    return int(found[1] or found[2]) if (found := _ENTRY.match(line)) else None


def names_nothing(line: str) -> bool:
    """Whether it is the entry of a source that has no public label or address, and nobody has reworded it."""
    return _ENTRY.sub("", line, count=1).strip() in (_UNNAMED, _UNNAMED_IN_CHINESE)


def _entry(number: int, source: Source, unnamed: str) -> str:
    label = _MARKDOWN.sub(r"\\\g<0>", source.public_label or "")
    address = f"<{source.public_url}>" if source.public_url else ""
    return f"- \\[{number}\\] {', '.join(filter(None, (label, address))) or unnamed}"
