"""A draft, parsed once for whichever format it is rendered in."""

from dataclasses import dataclass
from functools import cached_property

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_cjk_friendly import cjk_friendly

from copydesk.checks.language import cjk_language
from copydesk.checks.sections import split_heading
from copydesk.text import excerpt, without_controls

SUMMARY_CHARACTERS = 120  # WeChat's digest, which also suits a search result.
LANGUAGE_TAGS = {"Chinese": "zh", "Japanese": "ja", "Korean": "ko"}
_DEEPEST = 20


def parser() -> MarkdownIt:
    """HTML in a draft stays text: a model wrote it, and the file will be opened in a browser."""
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).use(cjk_friendly)


def plain_text(node: SyntaxTreeNode) -> str:
    if node.children:
        return "".join(map(plain_text, node.children))
    return " " if node.type.endswith("break") else node.content if node.token else ""


@dataclass(frozen=True)
class Document:
    title: str
    body: str

    @classmethod
    def of(cls, markdown: str, title: str) -> "Document":
        heading, body = split_heading(without_controls(markdown))
        return cls(heading or title, body.strip("\n"))

    @cached_property
    def tree(self) -> SyntaxTreeNode:
        tokens = parser().parse(self.body)
        for token in tokens:  # The parser limits how deep blocks nest, but not emphasis.
            token.children = token.children and [t for t in token.children if not t.nesting or t.level < _DEEPEST]
        return SyntaxTreeNode(tokens)

    @property
    def summary(self) -> str:
        paragraphs = (plain_text(node) for node in self.tree.children if node.type == "paragraph")
        return excerpt(next(paragraphs, ""), SUMMARY_CHARACTERS)

    @property
    def language_tag(self) -> str | None:
        """It decides which shapes a reader's fonts give to characters that these languages share."""
        return LANGUAGE_TAGS.get(cjk_language(self.body) or "")
