"""A finding's id, which a dismissal in the audit names. A golden test pins it, since a change would undo them all."""

from collections import Counter
from collections.abc import Iterable

from copydesk.common.text import fingerprint
from copydesk.models.views import Finding

_ID_CHARACTERS = 10
# These are about a term wherever it stands, so the words around its first place do not matter.
_ABOUT_A_TERM = (
    "banned",
    "flagged",
    "glossary",
    "link",
    "citation",
    "stock",
    "flagged.advertising",
    "rule.replace",
    "rule.avoid",
)
# These change with an edit elsewhere in the draft, or with a reader's choice of words.
_PASSING_PARAMS = ("places", "length", "more", "claims", "sources", "detail")


def identified(findings: Iterable[Finding]) -> list[Finding]:
    """Gives each an id from what it is about, and not from where it stands."""
    seen: Counter[str] = Counter()
    named = []
    for found in findings:
        name = fingerprint(_what_it_is_about(found))[:_ID_CHARACTERS]
        seen[name] += 1
        named.append(found.model_copy(update={"id": name if seen[name] == 1 else f"{name}-{seen[name]}"}))
    return named


def _what_it_is_about(found: Finding) -> list[object]:
    if found.code is None:  # A reviewer's, or that of a check which another program added.
        return [found.check, found.quote or found.message]
    params = {name: value for name, value in found.params.items() if name not in _PASSING_PARAMS}
    return [found.check, found.code, params, None if found.code in _ABOUT_A_TERM else found.quote]
