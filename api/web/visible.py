"""Text from a person, a source or a model, as HTML that shows all of it and does nothing."""

from collections.abc import Callable, Iterable

from markupsafe import Markup, escape

from copydesk.claims import shared_words
from copydesk.common.text import CONTROL
from copydesk.models.claims import Claim, Evidence
from copydesk.models.place import Place


def visible(text: str) -> Markup:
    return escape(with_controls_named(text))


def with_controls_named(text: str) -> str:
    """A character that hides or reorders text is named, since it would be written too."""
    return CONTROL.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text.replace("\r\n", "\n"))


def beside_its_claim(passage: Evidence, claim: Claim) -> Markup:
    """What differs is marked, and what the two share is in bold."""
    words = shared_words.words_of(claim.text)

    def with_shared_words(text: str) -> Markup:
        pieces, at = [], 0
        for start, end in shared_words.places_of(words, text):
            pieces += [visible(text[at:start]), Markup("<b>{}</b>").format(visible(text[start:end]))]
            at = end
        return Markup().join([*pieces, visible(text[at:])])

    return with_differences(passage.quote, passage.marks, passage.start, with_shared_words)


def with_differences(
    passage: str, differences: Iterable[Place], begins_at: int, unmarked: Callable[[str], Markup] = visible
) -> Markup:
    """The differences count in the whole text, in which the passage begins at `begins_at`."""
    pieces, at = [], 0
    for difference in sorted(differences, key=lambda place: place.start):
        start, end = max(difference.start - begins_at, at), min(difference.end - begins_at, len(passage))
        if start < end:
            pieces.append(unmarked(passage[at:start]))
            pieces.append(Markup('<mark class="differs">{}</mark>').format(visible(passage[start:end])))
            at = end
    return Markup().join([*pieces, unmarked(passage[at:])])
