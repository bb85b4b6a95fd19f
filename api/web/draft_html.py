"""A draft as HTML that is safe to show: rendered with its findings marked, or as text with its changes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import nh3
from markupsafe import Markup, escape

from api.web.layout import within_limits
from copydesk.common.text import CONTROL
from copydesk.editorial.formats.east_asian import html_language
from copydesk.editorial.formats.html_writer import HtmlWriter, element
from copydesk.editorial.markdown.dialect.parser import parse, with_plain_line_ends
from copydesk.editorial.markdown.tree import Node, image_label
from copydesk.editorial.places import placed
from copydesk.models.views import Change, Finding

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
_FURTHEST = 5000  # How much markup may lie between two pieces of text. It bounds the search for one that is not there.


class _Place(NamedTuple):
    start: int
    end: int
    number: int


def article(content: str, findings: Sequence[Finding] = ()) -> Markup:
    """One that is too much to lay out is shown as it was typed."""
    places = tuple(_places_in(content, findings))
    laid_out = within_limits(_laid_out, with_plain_line_ends(content), places)
    return (
        Markup('<div class="source lines">{}</div>').format(visible(content)) if laid_out is None else Markup(laid_out)
    )


def _laid_out(content: str, places: Sequence[_Place]) -> str:
    parsed, writer = parse(content), _MarkingWriter(content, places)
    blocks = [parsed.title, *parsed.body.children] if parsed.title else parsed.body.children
    above = writer.front_matter(parsed.front_matter) if parsed.front_matter else ""
    return _CLEANER.clean(above + writer.blocks(blocks) + writer.notes(parsed.notes))


class _MarkingWriter(HtmlWriter):
    """Finds each piece of text again in the Markdown, and so knows which findings it lies in."""

    def __init__(self, content: str, places: Sequence[_Place]) -> None:
        self._content = content
        self._line_starts = [0, *accumulate(len(line) + 1 for line in content.split("\n"))]
        self._places = places
        self._longest = max((place.end - place.start for place in places), default=0)
        self._seen: set[_Place] = set()
        self._linked: set[int] = set()
        self._at, self._end = 0, len(content)

    def front_matter(self, typed: str) -> str:
        return self.code_block(Node("code_block", text=typed))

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
        inside = self._overlapping(at, end)
        if not text.startswith(source):  # An escape, an entity or the like, which is marked whole.
            return self._piece(text, inside)
        cuts = {0, len(text), *(edge - at for place in inside for edge in place[:2] if at < edge < end)}
        return "".join(
            self._piece(text[start:stop], [place for place in inside if place.start <= at + start < place.end])
            for start, stop in pairwise(sorted(cuts))
        )

    def _piece(self, text: str, places: list[_Place]) -> str:
        shown = str(visible(text))
        return self._anchors(places) + element("mark", shown) if places else shown

    def _after_an_address(self, node: Node) -> str:
        """An address is not in the text, so a finding about it is marked after its link or image."""
        if node.markup or not self._places or (at := self._find("](")) < 0:
            return ""
        self._at = max(at, self._content.find(")", at, self._end))
        return self._anchors(self._overlapping(at, self._at))

    def _overlapping(self, start: int, end: int) -> list[_Place]:
        first, last = (bisect_left(self._places, (edge,)) for edge in (start - self._longest, end))
        return [place for place in self._places[first:last] if start < place.end]

    def _anchors(self, places: list[_Place]) -> str:
        """Each place has its finding's number, and the list of findings links to the first."""
        anchors = []
        for place in sorted(set(places) - self._seen):
            name = "" if place.number in self._linked else f' id="place-{place.number}"'
            anchors.append(f'<mark{name} data-n="{place.number}"></mark>')
            self._seen.add(place)
            self._linked.add(place.number)
        return "".join(anchors)


def _places_in(content: str, findings: Sequence[Finding]) -> list[_Place]:
    """In the content as the parser has it, where a Windows line end is one character."""
    returns = [found.start() for found in re.finditer("\r\n", content)]
    return sorted(
        _Place(place.start - bisect_left(returns, place.start), place.end - bisect_left(returns, place.end), number)
        for number, found in enumerate(findings, 1)
        for place in placed(found, content).places
    )


def in_reading_order(findings: Sequence[Finding], content: str | None) -> list[Finding]:
    """Those about the whole come first."""
    return sorted(findings, key=lambda found: min((at.start for at in placed(found, content or "").places), default=-1))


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
