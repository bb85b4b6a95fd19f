"""A draft, parsed once for whichever format it is rendered in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

from copydesk.common.text import excerpt, one_line, without_controls
from copydesk.editorial.formats.east_asian import html_language
from copydesk.editorial.markdown.dialect.parser import Parsed, parse, with_plain_line_ends
from copydesk.editorial.markdown.tree import Node, plain_text
from copydesk.editorial.pictures import PictureBytes, name_at
from copydesk.editorial.shortcodes import SHORTCODE
from copydesk.editorial.sources.citations import CITATION
from copydesk.models.requests import Meta

SUMMARY_CHARACTERS = 120  # WeChat's digest, which also suits a search result.
_READ_OF_A_PARAGRAPH = 2000
_MARKER = re.compile(rf" ?{CITATION.pattern}")
_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF))


def printable(text: str) -> str:
    return text if text.isprintable() else without_controls(text).translate(_NOT_IN_XML)


@dataclass(frozen=True)
class Document:
    markdown: str
    heading: Node
    parsed: Parsed
    meta: Meta = field(default_factory=Meta)
    pictures: Mapping[str, PictureBytes] = field(default_factory=dict)  # By name.
    shortcodes: frozenset[str] = frozenset()  # Those that a person typed.
    css: str = ""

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
        """The start of the first paragraph that has words."""
        for paragraph in self.body.children:
            if paragraph.kind == "paragraph":
                words = SHORTCODE.sub(
                    "", _MARKER.sub("", plain_text(_only_its_words(paragraph))[:_READ_OF_A_PARAGRAPH])
                )
                if words.strip():
                    return excerpt(words, SUMMARY_CHARACTERS)
        return ""

    @property
    def description(self) -> str:
        return self.summary if self.meta.description is None else self.meta.description

    @property
    def images(self) -> list[Node]:
        return [node for node in self.parsed.whole.walk() if node.kind == "image"]

    def picture_of(self, image: Node) -> PictureBytes | None:
        return self.pictures.get(name_at(image.address) or "")

    @property
    def cover(self) -> PictureBytes | None:
        return self.pictures.get(self.meta.cover or "")

    @property
    def cover_above_the_text(self) -> Node | None:
        """For a format that has no place of its own for a cover. One that the text shows is not shown twice."""
        if self.cover is None or any(self.picture_of(image) is self.cover for image in self.images):
            return None
        image = Node("image", text=self.meta.cover_alt or "", address=quote(self.cover.picture.name))
        return Node("paragraph", [image])

    @property
    def blocks_with_cover(self) -> list[Node]:
        return [*filter(None, [self.cover_above_the_text]), *self.body.children]

    @cached_property
    def prose(self) -> str:
        """All its words, without blocks of code and the addresses of links."""
        passages = Node("root", [self.heading, self.body, *self.notes]).passages()
        return "\n".join(map(plain_text, passages))

    @cached_property
    def language_tag(self) -> str | None:
        return html_language(self.prose)


def _only_its_words(node: Node) -> Node:
    """Plain text cannot mark what is struck out, and an image's alt text is no part of the sentence."""
    kept = [_only_its_words(child) for child in node.children if child.kind not in ("s", "image")]
    return Node(node.kind, kept, node.text)
