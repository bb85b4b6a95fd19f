"""The `txt` format: text with no markup, to paste where Markdown is not shown, as on Xiaohongshu."""

import textwrap
from datetime import datetime

from markdown_it.common.normalize_url import normalizeLinkText

from copydesk.editorial.formats.document import Document, printable
from copydesk.editorial.formats.problems import Output, Problem, first_line
from copydesk.editorial.markdown.tree import LISTS, Node


def write(document: Document, date: datetime) -> Output:
    nodes = document.parsed.whole.walk()
    struck = [Problem("format.struck", first_line(_words(node))) for node in nodes if node.kind == "s"]
    return Output(f"{document.title}\n\n{plain_body(document)}\n".encode(), struck)


def plain_body(document: Document) -> str:
    notes = [f"({note.number}) {_blocks(note.children)}" for note in document.notes]
    return "\n\n".join(filter(None, [_blocks(document.body.children), *notes]))


def _blocks(nodes: list[Node], between: str = "\n\n") -> str:
    return between.join(filter(None, map(_block, nodes)))


def _block(node: Node) -> str:
    match node.kind:
        case "paragraph" | "heading":
            return _words(node).strip()
        case "blockquote":
            return _blocks(node.children)
        case kind if kind in LISTS:
            return "\n".join(_item(node, number, item) for number, item in enumerate(node.children, node.number))
        case "table":
            return "\n".join("｜".join(map(_words, row.children)) for row in node.children)
        case _:
            return node.text


def _item(parent: Node, number: int, item: Node) -> str:
    marker = f"{number}. " if parent.kind == "ordered_list" else "" if item.is_task else "• "
    return marker + textwrap.indent(_blocks(item.children, "\n"), "  ").lstrip()


def _words(node: Node) -> str:
    inside = "".join(map(_words, node.children))
    match node.kind:
        case "break":
            return "\n"
        case "image":  # Pictures are uploaded apart from the text.
            return ""
        case "note_ref":
            return f"({node.number})"
        case "link" if node.address and node.markup != "autolink" and inside != node.address:
            return f"{inside} ({printable(normalizeLinkText(node.address))})"
        case _:
            return node.text + inside
