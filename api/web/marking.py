"""A draft as HTML that is safe to show: rendered with its findings marked, or as text with its changes."""

from collections.abc import Sequence
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import nh3
from markupsafe import Markup, escape

from copydesk.checks.copy import uses_of
from copydesk.formats.dialect.parser import parse, with_plain_line_ends
from copydesk.formats.html_writer import HtmlWriter, element
from copydesk.formats.language import html_language
from copydesk.formats.tree import Node, image_label
from copydesk.models.views import Change, Finding
from copydesk.text import CONTROL

# The parser already keeps a draft's own HTML as text. This is a second wall, and it vets the links.
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "area", "map"} | {"section"},
    attributes={
        "a": {"href", "title"},
        "ol": {"start"},
        "mark": {"id", "data-n"},
        "span": {"class", "title"},
        "pre": {"tabindex"},
        **{tag: {"class"} for tag in ("li", "section", "th", "td")},
    },
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    set_tag_attribute_values={"a": {"target": "_blank"}, "table": {"tabindex": "0"}, "pre": {"tabindex": "0"}},
)
_MOST_MARKS = 50
_FURTHEST = 5000  # How much markup may lie between two pieces of text. It bounds the search for one that is not there.


class _Place(NamedTuple):
    start: int
    end: int
    number: int


def article(content: str, findings: Sequence[Finding] = ()) -> Markup:
    content = with_plain_line_ends(content)
    parsed, writer = parse(content), _MarkingWriter(content, findings)
    blocks = [parsed.title, *parsed.body.children] if parsed.title else parsed.body.children
    return Markup(_CLEANER.clean(writer.blocks(blocks) + writer.notes(parsed.notes)))


class _MarkingWriter(HtmlWriter):
    """Finds each piece of text again in the Markdown, and so knows which findings it lies in."""

    def __init__(self, content: str, findings: Sequence[Finding]) -> None:
        self._content = content
        self._line_starts = [0, *accumulate(len(line) + 1 for line in content.split("\n"))]
        self._places = [place for n, found in enumerate(findings, 1) for place in _places_of(found, content, n)]
        self._unseen = {place.number for place in self._places}
        self._at = self._end = 0

    def block(self, node: Node) -> str:
        self._enter(node)
        return super().block(node)

    def tight_paragraph(self, node: Node) -> str:
        self._enter(node)
        return super().tight_paragraph(node)

    def row(self, node: Node, cell_tag: str) -> str:
        self._enter(node)
        return super().row(node, cell_tag)

    def heading(self, node: Node) -> str:
        return element(f"h{min(node.number + 1, 6)}", self.inlines(node))  # The page has the first heading.

    def cell(self, node: Node, tag: str) -> str:
        return element(tag, self.inlines(node), class_=node.align)  # The page's policy allows no inline style.

    def code_block(self, node: Node) -> str:
        return element("pre", element("code", "\n".join(self._marked(line, line) for line in node.text.split("\n"))))

    def text(self, node: Node) -> str:
        return self._marked(node.text, node.source)

    def image(self, node: Node) -> str:
        """Loading it would tell its host who reads the draft, and when."""
        label = self._marked(image_label(node), node.source)
        return element("span", label, class_="image", title=_named(node.title)) + self._after_an_address(node)

    def link(self, node: Node) -> str:
        link = element("a", self.inlines(node), href=node.address, title=_named(node.title))
        return link + self._after_an_address(node)

    def note_ref(self, node: Node) -> str:
        return element("sup", self.text(node))

    def note(self, node: Node) -> str:
        return element("li", self.blocks(node.children))  # A chat has several texts on a page, whose ids would clash.

    def _enter(self, node: Node) -> None:
        if node.lines:
            self._at, self._end = (self._line_starts[line] for line in node.lines)

    def _find(self, source: str) -> int:
        return self._content.find(source, self._at, min(self._end, self._at + len(source) + _FURTHEST))

    def _marked(self, text: str, source: str) -> str:
        if not self._places or (at := self._find(source)) < 0:
            return str(visible(text))
        self._at = end = at + len(source)
        inside = [place for place in self._places if place.start < end and at < place.end]
        if not text.startswith(source):  # An escape, an entity or the like, which is marked whole.
            return self._piece(text, [place.number for place in inside])
        cuts = {0, len(text), *(edge - at for place in inside for edge in place[:2] if at < edge < end)}
        return "".join(
            self._piece(text[start:stop], [place.number for place in inside if place.start <= at + start < place.end])
            for start, stop in pairwise(sorted(cuts))
        )

    def _piece(self, text: str, numbers: list[int]) -> str:
        shown = str(visible(text))
        return self._anchors(numbers) + element("mark", shown) if numbers else shown

    def _after_an_address(self, node: Node) -> str:
        """An address is not in the text, so a finding about it is marked after its link or image."""
        if node.markup or not self._places or (at := self._find("](")) < 0:
            return ""
        self._at = max(at, self._content.find(")", at, self._end))
        return self._anchors([place.number for place in self._places if at < place.end and place.start < self._at])

    def _anchors(self, numbers: list[int]) -> str:
        first = [number for number in dict.fromkeys(numbers) if number in self._unseen]
        self._unseen -= set(first)
        return "".join(f'<mark id="place-{number}" data-n="{number}"></mark>' for number in first)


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


def with_changes(content: str, changes: Sequence[Change]) -> Markup:
    pieces, at = [], 0
    for change in changes:
        pieces.append(visible(content[at : change.at]))
        pieces += [Markup("<del>{}</del>").format(visible(change.removed))] if change.removed else []
        pieces += [Markup("<ins>{}</ins>").format(visible(change.added))] if change.added else []
        at = change.at + len(change.added)
    return Markup().join([*pieces, visible(content[at:])])


def visible(text: str) -> Markup:
    return escape(_named(text))


def _named(text: str) -> str:
    """A character that hides or reorders text is named, since it would be written too."""
    return CONTROL.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text.replace("\r\n", "\n"))


def language_tag(text: str | None) -> str:
    """It chooses the fonts and the spacing, whatever the page's own language."""
    return html_language((text or "")[:2000]) or "en"
