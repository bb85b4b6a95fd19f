"""Comparing what a destination holds with what it was sent, or with what it held before."""

import json

from copydesk.common.text import excerpt
from copydesk.destinations.destination import MARKUP, Reading
from copydesk.editorial.changes import changes_between
from copydesk.models.views import Change

_MOST_SHOWN = 3


def stored_form(reading: Reading | None) -> bytes:
    return json.dumps(reading, sort_keys=True, ensure_ascii=False).encode()


def differences(expected: Reading, found: Reading | None) -> list[str]:
    if found is None:
        return ["The post was not there."]
    return [
        f'{field}: "{excerpt(change.removed, 80)}" was sent, and it has "{excerpt(change.added, 80)}".'
        for field, sent in expected.items()
        for change in _changes(field, sent, found.get(field, ""))[:_MOST_SHOWN]
    ]


def _changes(field: str, sent: str, there: str) -> list[Change]:
    """Only the text is long enough to be compared word by word."""
    if field == "text":
        return changes_between(sent, there)
    return [] if sent == there else [Change(at=0, removed=sent, added=there, before="", after="")]


def edits_since(stored: bytes, now: Reading) -> list[Change]:
    """In the words if any changed, and otherwise in the markup. A field that only one reading has is passed over."""
    before: Reading = json.loads(stored) or {}
    in_the_words = [
        change.model_copy(update={"before": f"{field}: {change.before}"})
        for field in sorted(before.keys() & now.keys() - {MARKUP})
        for change in _changes(field, before[field], now[field])
    ]
    markup = now.get(MARKUP, "")
    return in_the_words or changes_between(before.get(MARKUP, markup), markup)
