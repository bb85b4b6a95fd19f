"""A draft's tree as HTML. The gate's page and WeChat's each change a few of these methods."""

from collections.abc import Callable
from html import escape

from copydesk.editorial.markdown.tree import EMPHASIS, LISTS, Node


def element(tag: str, inside: str, **attributes: str) -> str:
    """`inside` is HTML. An attribute that is empty is left out, and `class_` is `class`."""
    written = "".join(f' {name.rstrip("_")}="{escape(value)}"' for name, value in attributes.items() if value)
    return f"<{tag}{written}>{inside}</{tag}>"


class HtmlWriter:
    between_blocks = "\n"

    def __init__(self, address_of: Callable[[Node], str] = lambda image: image.address) -> None:
        self._address_of = address_of

    def blocks(self, nodes: list[Node]) -> str:
        return self.between_blocks.join(map(self.block, nodes))

    def block(self, node: Node) -> str:
        match node.kind:
            case "paragraph":
                return element("p", self.inlines(node))
            case "heading":
                return self.heading(node)
            case "blockquote":
                return element("blockquote", self.blocks(node.children))
            case kind if kind in LISTS:
                return self._list(node)
            case "table":
                return self._table(node)
            case "code_block":
                return self.code_block(node)
            case _:
                return "<hr>"

    def heading(self, node: Node) -> str:
        return element(f"h{node.number}", self.inlines(node))

    def code_block(self, node: Node) -> str:
        language = f"language-{node.markup}" if node.markup else ""
        return element("pre", element("code", self.text(node), class_=language))

    def _list(self, node: Node) -> str:
        items = self.between_blocks.join(self._item(item, node) for item in node.children)
        if node.kind == "bullet_list":
            return element("ul", items)
        start = str(node.number) if node.number != 1 else ""
        return element("ol", items, start=start, class_="wide" if len(start) > 2 else "")

    def _item(self, item: Node, parent: Node) -> str:
        # Two paragraphs can meet in a tight list, as around a formula, and only their tags keep them apart.
        is_tight = parent.is_tight and sum(node.kind == "paragraph" for node in item.children) == 1
        inside = self.between_blocks.join(
            self.tight_paragraph(node) if is_tight and node.kind == "paragraph" else self.block(node)
            for node in item.children
        )
        return element("li", inside, class_="task" if item.is_task and parent.kind == "bullet_list" else "")

    def tight_paragraph(self, node: Node) -> str:
        return self.inlines(node)

    def _table(self, node: Node) -> str:
        head, *rows = node.children
        inside = element("thead", self.row(head, "th"))
        if rows:
            inside += element("tbody", self.between_blocks.join(self.row(row, "td") for row in rows))
        return element("table", inside)

    def row(self, node: Node, cell_tag: str) -> str:
        return element("tr", "".join(self.cell(cell, cell_tag) for cell in node.children))

    def cell(self, node: Node, tag: str) -> str:
        return element(tag, self.inlines(node), style=f"text-align: {node.align}" if node.align else "")

    def notes(self, notes: list[Node]) -> str:
        items = self.between_blocks.join(map(self.note, notes))
        return element("section", element("ol", items), class_="footnotes") if notes else ""

    def note(self, node: Node) -> str:
        return element("li", self.blocks(node.children), id=f"note-{node.number}")

    def inlines(self, parent: Node) -> str:
        return "".join(map(self._inline, parent.children))

    def _inline(self, node: Node) -> str:
        match node.kind:
            case "text" | "checkbox":
                return self.text(node)
            case "code":
                return element("code", self.text(node))
            case "break":
                return f"<br>{self.between_blocks}"
            case kind if kind in EMPHASIS:
                return element(kind, self.inlines(node))
            case "link":
                return self.link(node)
            case "image":
                return self.image(node)
            case "note_ref":
                return self.note_ref(node)
            case _:
                return self.inlines(node)

    def text(self, node: Node) -> str:
        return escape(node.text, quote=False)

    def link(self, node: Node) -> str:
        return element("a", self.inlines(node), href=node.address, title=node.title)

    def image(self, node: Node) -> str:
        title = f' title="{escape(node.title)}"' if node.title else ""
        return f'<img src="{escape(self._address_of(node))}" alt="{escape(node.text)}"{title}>'

    def note_ref(self, node: Node) -> str:
        return element("sup", element("a", node.text, href=f"#note-{node.number}"))
