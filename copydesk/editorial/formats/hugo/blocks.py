"""A draft's blocks as Markdown for Hugo."""

import re

from copydesk.editorial.formats.hugo.inline import fence_for, inline_markdown
from copydesk.editorial.formats.problems import Problem, first_line
from copydesk.editorial.markdown.tree import LISTS, Node

_RULES = {"": "---", "left": ":--", "center": ":-:", "right": "--:"}
_OTHER_MARKER = {"-": "*", "*": "-", "+": "-", ".": ")", ")": "."}
_LANGUAGE = re.compile(r"(?!goat$)[\w+#.-]+", re.IGNORECASE)  # Hugo draws a block of "goat" as a diagram.
_EMPTY_ITEM = "&#32;"  # A bare list marker could be read as a rule, or as the line under a heading.
_LARGEST_NUMBER = 999_999_999


class BlockWriter:
    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def blocks(self, nodes: list[Node], *, is_tight: bool = False) -> str:
        pieces: list[str] = []
        before, marker = None, ""
        for node in nodes:
            if node.kind == "paragraph" and not node.children:
                continue
            marker = _marker_after(marker, node) if node.kind in LISTS else ""
            if before:
                pieces.append("\n" if is_tight and _may_follow_at_once(before, node) else "\n\n")
            pieces.append(self._list(node, marker) if marker else self._block(node))
            before = node
        return "".join(pieces)

    def note(self, node: Node) -> str:
        inside = self.blocks(node.children) or _EMPTY_ITEM
        if node.children and node.children[0].kind != "paragraph":
            inside = f"\n{inside}"
        return _indented(inside, f"[^{node.number}]: ", "    ")

    def _block(self, node: Node) -> str:
        match node.kind:
            case "paragraph":
                return self._inline(node)
            case "heading":
                return f"{'#' * node.number} {self._inline(node)}"
            case "blockquote":
                return _indented(self.blocks(node.children), "> ", "> ")
            case "table":
                return self._table(node)
            case "code_block":
                fence = fence_for(node.text, shortest=3)
                return f"{fence}{node.markup if _LANGUAGE.fullmatch(node.markup) else ''}\n{node.text}\n{fence}"
            case _:
                return "---"

    def _list(self, node: Node, marker: str) -> str:
        items = []
        for number, item in enumerate(node.children, node.number):
            opening = f"{min(number, _LARGEST_NUMBER)}{marker} " if node.kind == "ordered_list" else f"{marker} "
            inside = self.blocks(item.children, is_tight=node.is_tight) or _EMPTY_ITEM
            if inside.startswith("---"):  # After a hyphen, the item itself would be the rule.
                inside = f"___{inside[3:]}"
            items.append(_indented(inside, opening, " " * len(opening)))
        return ("\n" if node.is_tight else "\n\n").join(items)

    def _table(self, node: Node) -> str:
        rows = [[self._inline(cell) for cell in row.children] for row in node.children]
        rows.insert(1, [_RULES[cell.align] for cell in node.children[0].children])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _inline(self, passage: Node) -> str:
        if passage.kind != "paragraph" and any(node.kind == "break" for node in passage.walk()):
            self.problems.append(Problem("format.break", first_line(passage.source)))
        markdown = inline_markdown(passage)
        if markdown is None:
            self.problems.append(Problem("format.emphasis", first_line(passage.source)))
            markdown = inline_markdown(passage, with_emphasis=False)
        return markdown or ""


def _marker_after(marker: str, node: Node) -> str:
    """Two lists with the same marker would become one."""
    return _OTHER_MARKER[marker] if node.markup == marker else node.markup


def _may_follow_at_once(before: Node, node: Node) -> bool:
    """Whether the two blocks can do without an empty line between them, which would make their list loose."""
    if node.kind == "code_block" or before.kind == "code_block":
        return node.kind != "table"
    return before.kind == "paragraph" and node.kind in LISTS and node.number == 1


def _indented(text: str, first: str, others: str) -> str:
    head, *rest = text.split("\n")
    lines = [(first, head), *((others, line) for line in rest)]
    return "\n".join(prefix + line if line else prefix.rstrip() for prefix, line in lines)
