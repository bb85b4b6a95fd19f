"""A draft, parsed once for whichever format it is rendered in."""

from dataclasses import dataclass
from functools import cached_property

from copydesk.common.text import excerpt, one_line, without_controls
from copydesk.editorial.formats.east_asian import html_language
from copydesk.editorial.markdown.dialect.parser import Parsed, parse, with_plain_line_ends
from copydesk.editorial.markdown.tree import Node, plain_text

SUMMARY_CHARACTERS = 120  # WeChat's digest, which also suits a search result.
_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF))


def printable(text: str) -> str:
    return text if text.isprintable() else without_controls(text).translate(_NOT_IN_XML)


@dataclass(frozen=True)
class Document:
    markdown: str
    heading: Node
    parsed: Parsed

    @classmethod
    def of(cls, markdown: str, title: str) -> "Document":
        """`title` is used if the draft does not begin with a title of its own."""
        parsed = parse(printable(with_plain_line_ends(markdown)))
        for node in parsed.whole.walk():  # An entity can stand for a control character too.
            node.text, node.title = printable(node.text), printable(node.title)
        if parsed.title and parsed.title.children:
            return cls(markdown, parsed.title, parsed)
        return cls(markdown, Node("heading", [Node("text", text=printable(title))], number=1), parsed)

    @property
    def body(self) -> Node:
        return self.parsed.body

    @property
    def notes(self) -> list[Node]:
        return self.parsed.notes

    @property
    def title(self) -> str:
        return one_line(plain_text(self.heading))

    @property
    def summary(self) -> str:
        """The start of the first paragraph. Struck-out words are left out, because plain text cannot mark them."""
        for paragraph in self.body.children:
            if paragraph.kind == "paragraph":
                return excerpt(plain_text(_without_struck(paragraph)), SUMMARY_CHARACTERS)
        return ""

    @cached_property
    def prose(self) -> str:
        """All its words, without blocks of code and the addresses of links."""
        passages = Node("root", [self.heading, self.body, *self.notes]).passages()
        return "\n".join(map(plain_text, passages))

    @cached_property
    def language_tag(self) -> str | None:
        return html_language(self.prose)


def _without_struck(node: Node) -> Node:
    return Node(node.kind, [_without_struck(child) for child in node.children if child.kind != "s"], node.text)
