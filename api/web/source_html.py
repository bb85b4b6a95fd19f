"""A source's text, page by page, with the passage that a claim's evidence points to."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from api.web.visible import visible, with_differences
from copydesk.editorial.sources.source import Source
from copydesk.models.place import Place


def pages_of(
    source: Source, passage: Place | None, differences: Sequence[Place]
) -> Iterator[tuple[int | None, Markup]]:
    """A source with one page or none is one piece, with no number."""
    at = 0
    is_anchored = False
    for number, text in source.by_page():
        begins_at = source.text.index(text, at)
        at = begins_at + len(text)
        if passage is None or not passage.overlaps(Place(start=begins_at, end=at)):
            yield number, visible(text)
            continue
        start, end = max(passage.start - begins_at, 0), passage.end - begins_at
        tag = Markup(
            '<span class="passage">{}</span>' if is_anchored else '<span id="passage" class="passage">{}</span>'
        )
        highlighted = tag.format(with_differences(text[start:end], differences, begins_at + start))
        is_anchored = True
        yield number, visible(text[:start]) + highlighted + visible(text[end:])
