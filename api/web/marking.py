"""A draft as HTML that is safe to show: rendered with its findings marked, or as text with its changes."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import nh3
from markdown_it.token import Token
from markupsafe import Markup, escape

from copydesk.checks.copy import uses_of
from copydesk.checks.language import cjk_language
from copydesk.formats.document import LANGUAGE_TAGS, parser
from copydesk.models.views import Change, Finding
from copydesk.text import CONTROL

# The parser already keeps a draft's own HTML as text. This is a second wall, and it vets the links.
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "area", "map"},
    attributes={"a": {"href"}, "ol": {"start"}, "mark": {"id", "data-n"}, "span": {"class"}, "pre": {"tabindex"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    set_tag_attribute_values={"a": {"target": "_blank"}, "table": {"tabindex": "0"}, "pre": {"tabindex": "0"}},
)
_MOST_MARKS = 50


class _Place(NamedTuple):
    start: int
    end: int
    number: int


def article(content: str, findings: Sequence[Finding] = ()) -> Markup:
    # With escapes left as pieces of their own, each piece of text can be found again in the Markdown.
    markdown = parser().disable("text_join")
    content = content.replace("\r\n", "\n").replace("\r", "\n")
    tokens, marker = markdown.parse(content), _Marker(content, findings)
    for token in tokens:
        if token.map:
            marker.enter(*token.map)
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"  # The page has the first heading.
        token.children = token.children and list(marker.marked(token.children))
    return Markup(_CLEANER.clean(markdown.renderer.render(tokens, markdown.options, {})))


class _Marker:
    def __init__(self, content: str, findings: Sequence[Finding]) -> None:
        self._content = content
        self._line_starts = [0, *accumulate(len(line) + 1 for line in content.split("\n"))]
        self._places = [place for n, found in enumerate(findings, 1) for place in _places_of(found, content, n)]
        self._unseen = {place.number for place in self._places}
        self._at = self._end = 0

    def enter(self, first_line: int, end_line: int) -> None:
        self._at, self._end = self._line_starts[first_line], self._line_starts[end_line]

    def marked(self, inline: list[Token]) -> Iterator[Token]:
        for token in inline:
            if token.type in ("text", "text_special"):
                yield _html(self._text(token.content))
            elif token.type == "code_inline":
                yield _html(Markup("<code>{}</code>").format(self._text(token.content)))
            elif token.type == "image":  # Loading it would tell its host who reads the draft, and when.
                shown = f"{token.content} {token.attrs['src']}"
                yield _html(Markup('<span class="image">{}</span>').format(self._text(shown[:300], token.content)))
            else:
                yield token
                if token.type == "link_close" and token.markup != "autolink":
                    yield _html(self._after_a_link())

    def _text(self, text: str, as_written: str | None = None) -> Markup:
        if (at := self._content.find(text if as_written is None else as_written, self._at, self._end)) < 0:
            return visible(text)
        self._at = end = at + len(text if as_written is None else as_written)
        inside = [place for place in self._places if place.start < end and at < place.end]
        cuts = {0, len(text), *(edge - at for place in inside for edge in place[:2] if at < edge < end)}
        html = Markup()
        for start, stop in pairwise(sorted(cuts)):
            covering = [place.number for place in inside if place.start <= at + start < place.end]
            piece = visible(text[start:stop])
            html += self._anchors(covering) + (Markup("<mark>{}</mark>").format(piece) if covering else piece)
        return html

    def _after_a_link(self) -> Markup:
        """A link's address is not in its text, so a finding about it is marked after it."""
        if (at := self._content.find("](", self._at, self._end)) < 0:
            return Markup()
        self._at = max(at, self._content.find(")", at, self._end))
        return self._anchors([place.number for place in self._places if at < place.start < self._at])

    def _anchors(self, numbers: list[int]) -> Markup:
        first = [number for number in numbers if number in self._unseen]
        self._unseen -= set(first)
        return Markup().join(Markup('<mark id="place-{0}" data-n="{0}"></mark>').format(number) for number in first)


def _places_of(found: Finding, content: str, number: int) -> list[_Place]:
    if "word" in found.params and found.check != "glossary":  # There, the right form may hold the wrong one.
        return [_Place(*use.span(), number) for use in islice(uses_of(found.params["word"], content), _MOST_MARKS)]
    return [place] if (place := _place_of(found, content, number)) else []


def _place_of(found: Finding, content: str, number: int) -> _Place | None:
    if not found.quote or (start := content.find(found.quote)) < 0:
        return None
    # A quote has some words around the very thing that was found.
    thing = str(next((found.params[key] for key in ("word", "number", "citation") if key in found.params), ""))
    if thing and (inner := found.quote.lower().find(thing.lower())) >= 0:
        return _Place(start + inner, start + inner + len(thing), number)
    return _Place(start, start + len(found.quote), number)


def in_reading_order(findings: Sequence[Finding], content: str | None) -> list[Finding]:
    """Those about the whole come first."""
    return sorted(findings, key=lambda found: place.start if (place := _place_of(found, content or "", 0)) else -1)


def _html(markup: Markup) -> Token:
    return Token("html_inline", "", 0, content=str(markup))


def with_changes(content: str, changes: Sequence[Change]) -> Markup:
    pieces, at = [], 0
    for change in changes:
        pieces.append(visible(content[at : change.at]))
        pieces += [Markup("<del>{}</del>").format(visible(change.removed))] if change.removed else []
        pieces += [Markup("<ins>{}</ins>").format(visible(change.added))] if change.added else []
        at = change.at + len(change.added)
    return Markup().join([*pieces, visible(content[at:])])


def visible(text: str) -> Markup:
    """A character that hides or reorders text is named, since it would be written too."""
    return escape(CONTROL.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text.replace("\r\n", "\n")))


def language_tag(text: str | None) -> str:
    """It chooses the fonts and the spacing, whatever the page's own language."""
    return LANGUAGE_TAGS.get(cjk_language((text or "")[:2000]) or "", "en")
