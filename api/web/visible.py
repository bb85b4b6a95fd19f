"""Text from a person, a source or a model, as HTML that shows all of it and does nothing."""

from collections.abc import Iterable

from markupsafe import Markup, escape

from copydesk.common.text import CONTROL
from copydesk.models.place import Place


def visible(text: str) -> Markup:
    return escape(with_controls_named(text))


def with_controls_named(text: str) -> str:
    """A character that hides or reorders text is named, since it would be written too."""
    return CONTROL.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text.replace("\r\n", "\n"))


def with_differences(passage: str, differences: Iterable[Place], begins_at: int) -> Markup:
    """The differences count in the whole text, in which the passage begins at `begins_at`."""
    pieces, at = [], 0
    for difference in sorted(differences, key=lambda place: place.start):
        start, end = max(difference.start - begins_at, at), min(difference.end - begins_at, len(passage))
        if start < end:
            pieces.append(visible(passage[at:start]))
            pieces.append(Markup('<mark class="differs">{}</mark>').format(visible(passage[start:end])))
            at = end
    return Markup().join([*pieces, visible(passage[at:])])
