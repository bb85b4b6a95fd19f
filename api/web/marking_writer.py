"""A draft's tree as HTML. It finds each piece of text again in the Markdown, and so knows which marks it lies in."""

import re
from itertools import accumulate

from api.web.marks import Marker
from api.web.visible import visible, with_controls_named
from copydesk.editorial.formats.html_writer import HtmlWriter, element
from copydesk.editorial.markdown.tree import Node, image_label
from copydesk.editorial.pictures import name_at

_FURTHEST = 5000  # How much markup may lie between two pieces of text. It bounds the search for one that is not there.
_LONGEST_OPENING = 12
_ADDRESS = r"\((?:[^()]|\([^()]*\))*\)"
_AFTER_A_LINK = rf">|\](?:{_ADDRESS}|\[[^\]]*\])?"
# What is typed before and after the text of each kind of node.
_DELIMITERS = {
    kind: (re.compile(rf"(?:{opening})\Z"), re.compile(closing))
    for kind, (opening, closing) in {
        "em": (r"[*_]", r"[*_]"),
        "strong": (r"\*\*|__", r"\*\*|__"),
        "s": ("~~", "~~"),
        "code": ("`+ ?", " ?`+"),
        "link": (r"[\[<]", _AFTER_A_LINK),
        "image": (r"!\[", _AFTER_A_LINK),
    }.items()
}


class MarkingWriter(HtmlWriter):
    def __init__(self, content: str, marker: Marker) -> None:
        super().__init__()
        self._content = content
        self._marker = marker
        self._line_starts = [0, *accumulate(len(line) + 1 for line in content.split("\n"))]
        self._at, self._end = 0, len(content)
        self._found: list[tuple[int, int]] = []  # Where the nodes that were written so far are in the Markdown.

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
        """Loading one from the web would tell its host who reads the draft. The desk's own are put in later."""
        label = self._marked(image_label(node), node.source)
        image = element("span", label, class_="image", title=with_controls_named(node.title))
        if name := name_at(node.address):
            image = element("span", image, **{"data-picture": name})
        return image + self._after_an_address(node)

    def link(self, node: Node) -> str:
        link = element("a", self.inlines(node), href=node.address, title=with_controls_named(node.title))
        return link + self._after_an_address(node)

    def note_ref(self, node: Node) -> str:
        return element("sup", self.text(node))

    def note(self, node: Node) -> str:
        return element("li", self.blocks(node.children))  # A chat has several texts on a page, whose ids would clash.

    def _inline(self, node: Node) -> str:
        """A selection that takes in part of a link or of bold type must take all of it, with its delimiters."""
        earlier = len(self._found)
        html = super()._inline(node)
        if not (self._marker.with_offsets and node.kind in _DELIMITERS and self._found[earlier:]):
            return html
        start, end = self._found[earlier][0], self._found[-1][1]
        opening, closing = _DELIMITERS[node.kind]
        before = opening.search(self._content, max(start - _LONGEST_OPENING, 0), start)
        after = closing.match(self._content, end, end + _FURTHEST)
        start, end = before.start() if before else start, after.end() if after else end
        self._found[earlier:] = [(start, end)]
        return element("span", html, **{"data-from": str(start), "data-to": str(end)})

    def _enter(self, node: Node) -> None:
        if node.lines:
            self._at, self._end = (self._line_starts[line] for line in node.lines)

    def _find(self, source: str) -> int:
        return self._content.find(source, self._at, min(self._end, self._at + len(source) + _FURTHEST))

    def _marked(self, text: str, source: str) -> str:
        if not self._marker.is_needed or (at := self._find(source)) < 0:
            return str(visible(text))
        self._at = at + len(source)
        self._found.append((at, self._at))
        return self._marker.marked(text, at, self._at)

    def _after_an_address(self, node: Node) -> str:
        """An address is not in the text, so a finding about it is marked after its link or image."""
        if node.markup or not self._marker.is_needed or (at := self._find("](")) < 0:
            return ""
        self._at = max(at, self._content.find(")", at, self._end))
        return self._marker.numbers_between(at, self._at)
