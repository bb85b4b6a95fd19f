"""A draft as WordPress's blocks, in the very markup that its editor saves, so that it opens them with no warning."""

import json
import re
from collections.abc import Callable, Collection

from copydesk.editorial.formats.html_writer import HtmlWriter, element
from copydesk.editorial.markdown.tree import LISTS, Node

_LINE_BREAK = "<br>"
_CITATION_OR_BRACKET = re.compile(r"(\[\d+])|\[")


def _block(name: str, markup: str, **attributes: object) -> str:
    given = {key: value for key, value in attributes.items() if value is not None}
    written = f" {json.dumps(given, separators=(',', ':'))}" if given else ""
    return f"<!-- wp:{name}{written} -->\n{markup}\n<!-- /wp:{name} -->"


class BlockWriter(HtmlWriter):
    between_blocks = ""

    def __init__(self, address_of: Callable[[Node], str], shortcodes: Collection[str]) -> None:
        super().__init__(address_of)
        self._shortcodes = shortcodes

    def post(self, body: list[Node], notes: list[Node]) -> str:
        blocks = [self.block(node) for node in body]
        if notes:
            blocks += [self.block(Node("hr")), self._list_of(notes, is_ordered=True)]
        return "\n\n".join(filter(None, blocks))

    def block(self, node: Node) -> str:
        match node.kind:
            case "paragraph":
                return self._paragraph(node)
            case "heading":
                return _block("heading", self.heading(node), level=None if node.number == 2 else node.number)
            case "blockquote":
                return _block("quote", element("blockquote", self.blocks(node.children), class_="wp-block-quote"))
            case kind if kind in LISTS:
                return self._list_of(node.children, is_ordered=kind == "ordered_list", start=node.number)
            case "table":
                figure = element("figure", self._table(node), class_="wp-block-table")
                # Its default changed in WordPress 6.6, so it is given.
                return _block("table", figure, hasFixedLayout=False)
            case "code_block":
                return _block("code", element("pre", element("code", self.text(node)), class_="wp-block-code"))
            case _:
                return _block("separator", '<hr class="wp-block-separator has-alpha-channel-opacity"/>')

    def _paragraph(self, node: Node) -> str:
        if node.source in self._shortcodes and node.source.startswith("["):
            return _block("shortcode", node.source.replace("<", "&lt;"))
        parts = [child for child in node.children if child.kind not in ("text", "break") or child.text.strip()]
        if parts and all(part.kind == "image" for part in parts):
            return "\n\n".join(map(self._image_block, parts))
        return _block("paragraph", element("p", self.inlines(node))) if parts else ""

    def _image_block(self, image: Node) -> str:
        caption = self.text(Node("text", text=image.title))
        inside = self.image(Node("image", text=image.text, address=image.address))
        inside += element("figcaption", caption, class_="wp-element-caption") if caption else ""
        return _block("image", element("figure", inside, class_="wp-block-image"))

    def _list_of(self, items: list[Node], *, is_ordered: bool, start: int = 1) -> str:
        inside = "".join(_block("list-item", element("li", self._in_an_item(item.children))) for item in items)
        if not is_ordered:
            return _block("list", element("ul", inside))
        if start == 1:
            return _block("list", element("ol", inside), ordered=True)
        return _block("list", element("ol", inside, start=str(start)), ordered=True, start=start)

    def _in_an_item(self, nodes: list[Node]) -> str:
        """An item takes only running text and, after that, lists. Any other block in it becomes lines of text."""
        last_other = max((at for at, node in enumerate(nodes) if node.kind not in LISTS), default=-1)
        lines = (line for node in nodes[: last_other + 1] for line in self._as_lines(node))
        return _LINE_BREAK.join(lines) + self.blocks(nodes[last_other + 1 :])

    def _as_lines(self, node: Node) -> list[str]:
        match node.kind:
            case "paragraph" | "heading":
                return [self.inlines(node)]
            case "code_block":
                return [element("code", self.text(node).replace("\n", _LINE_BREAK))]
            case "row":
                return [" | ".join(map(self.inlines, node.children))]
            case kind if kind in LISTS:
                return [
                    (f"{number}. " if kind == "ordered_list" else "• ") + _LINE_BREAK.join(self._as_lines(item))
                    for number, item in enumerate(node.children, node.number)
                ]
            case _:
                return [line for child in node.children for line in self._as_lines(child)]

    def cell(self, node: Node, tag: str) -> str:
        aligned = {"class_": f"has-text-align-{node.align}", "data-align": node.align} if node.align else {}
        return element(tag, self.inlines(node), **aligned)

    def text(self, node: Node) -> str:
        """WordPress would run `[gallery]` as a shortcode, and embed an address that is alone on its line."""
        return _CITATION_OR_BRACKET.sub(lambda found: found[1] or "&#91;", super().text(node)).replace("://", ":&#47;/")

    def image(self, node: Node) -> str:
        return super().image(node).replace("[", "&#91;").removesuffix(">") + "/>"

    def note_ref(self, node: Node) -> str:
        return element("sup", node.text)
