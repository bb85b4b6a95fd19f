"""A draft as HTML that is safe to show: rendered with its claims and findings marked, or as text with its changes."""

import re
from collections.abc import Iterable, Sequence
from html import unescape

import nh3
from markupsafe import Markup

from api.web.layout import within_limits
from api.web.line_ends import LineEnds
from api.web.marking_writer import MarkingWriter
from api.web.marks import Mark, Marker
from api.web.visible import visible
from copydesk.editorial.formats.east_asian import html_language
from copydesk.editorial.markdown.dialect.parser import parse, with_plain_line_ends
from copydesk.editorial.pictures import SUFFIXES
from copydesk.editorial.places import placed
from copydesk.models.views import Change, Finding, Gate, Picture

# The parser already keeps a draft's own HTML as text. This is a second wall, and it vets the links.
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "area", "map"} | {"section"},
    attributes={
        "a": {"href", "title"},
        "ol": {"start"},
        "mark": {"id", "class", "data-n"},
        "span": {
            "class",
            "title",
            "data-at",
            "data-end",
            "data-from",
            "data-to",
            "data-claim",
            "data-finding",
            "data-picture",
        },
        "pre": {"tabindex"},
        **{tag: {"class"} for tag in ("li", "section", "th", "td")},
    },
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    set_tag_attribute_values={"a": {"target": "_blank"}, "table": {"tabindex": "0"}, "pre": {"tabindex": "0"}},
)
_PLACE_OF_A_PICTURE = re.compile(r'<span data-picture="([^"]*)">')


def article(content: str, findings: Sequence[Finding] = ()) -> Markup:
    marks = (
        Mark(place.start, place.end, "number", number, "dismissed")
        if found.dismissed
        else Mark(place.start, place.end, "finding", number)
        for number, found in enumerate(findings, 1)
        for place in placed(found, content).places
    )
    return _with_marks(content, marks, with_offsets=False)


def article_to_review(content: str, marks: Iterable[Mark]) -> Markup:
    return _with_marks(content, marks, with_offsets=True)


def _with_marks(content: str, marks: Iterable[Mark], with_offsets: bool) -> Markup:
    """One that is too much to lay out is shown as it was typed."""
    text, line_ends = with_plain_line_ends(content), LineEnds(content)
    shown = tuple(
        mark._replace(start=line_ends.as_shown(mark.start), end=line_ends.as_shown(mark.end)) for mark in marks
    )
    if (laid_out := within_limits(_laid_out, text, shown, with_offsets)) is not None:
        return Markup(laid_out)
    as_typed = Marker(text, shown, with_offsets).marked(text, 0, len(text))
    return Markup('<div class="source lines">{}</div>').format(Markup(as_typed))


def _laid_out(content: str, marks: Sequence[Mark], with_offsets: bool) -> str:
    parsed, writer = parse(content), MarkingWriter(content, Marker(content, marks, with_offsets))
    blocks = [parsed.title, *parsed.body.children] if parsed.title else parsed.body.children
    above = writer.front_matter(parsed.front_matter) if parsed.front_matter else ""
    return _CLEANER.clean(above + writer.blocks(blocks) + writer.notes(parsed.notes))


def picture_address(picture: Picture, gate: Gate) -> str:
    return f"runs/{gate.run}/gates/{gate.id}/pictures/{picture.sha256}{SUFFIXES[picture.media_type]}"


def with_pictures(cleaned: Markup, gate: Gate | None) -> Markup:
    """Only those that the gate holds. The label that follows each is its alt text."""
    if not gate:
        return cleaned
    by_name = {picture.name: picture for picture in gate.pictures}

    def shown(place: re.Match[str]) -> str:
        if (picture := by_name.get(unescape(place[1]))) is None:
            return place[0]
        image = Markup('<span class="picture"><img src="{}" alt="" width="{}" height="{}">')
        return image.format(picture_address(picture, gate), picture.width, picture.height)

    return Markup(_PLACE_OF_A_PICTURE.sub(shown, cleaned))


def in_reading_order(findings: Sequence[Finding], content: str | None) -> list[Finding]:
    """Those about the whole come first."""
    return sorted(findings, key=lambda found: min((at.start for at in placed(found, content or "").places), default=-1))


def with_changes(content: str, changes: Sequence[Change], only_their_lines: bool = False) -> Markup:
    pieces: list[Markup] = []
    at = 0
    for change in changes:
        unchanged = content[at : change.at]
        pieces.append(_abridged(unchanged, is_first=not pieces) if only_their_lines else visible(unchanged))
        pieces += [Markup("<del>{}</del>").format(visible(change.removed))] if change.removed else []
        pieces += [Markup("<ins>{}</ins>").format(visible(change.added))] if change.added else []
        at = change.at + len(change.added)
    rest = content[at:].rstrip() if only_their_lines else content[at:]
    return Markup().join([*pieces, _abridged(rest, is_last=True) if only_their_lines else visible(rest)])


def _abridged(unchanged: str, is_first: bool = False, is_last: bool = False) -> Markup:
    """Keeps the rest of the line that the change before it is in, and the start of the line of the next one."""
    lines = unchanged.split("\n")
    after, before = "" if is_first else lines[0], "" if is_last else lines[-1]
    if not "".join(lines[0 if is_first else 1 : None if is_last else -1]).strip():
        return visible(unchanged)
    return Markup('{}<span class="omission">⋯</span>{}').format(visible(after), visible(before))


def language_tag(text: str | None) -> str:
    """It chooses the fonts and the spacing, whatever the page's own language."""
    return html_language((text or "")[:2000]) or "en"
