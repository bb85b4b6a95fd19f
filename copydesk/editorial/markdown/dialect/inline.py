"""From the Markdown of one paragraph, heading or cell to its nodes."""

from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from copydesk.editorial.markdown.tree import EMPHASIS, Node, plain_text

# The parser takes quadratic time on some marks, so a longer passage is parsed in parts.
_LONGEST_PART = 20_000


def parts_of(source: str) -> Iterator[str]:
    """Cut before a line end if there is one, or else before a space."""
    start = 0
    while len(source) - start > _LONGEST_PART:
        earliest, latest = start + _LONGEST_PART // 2, start + _LONGEST_PART
        cuts = (source.rfind(mark, earliest, latest) for mark in ("\n", "。", " "))
        end = next((cut for cut in cuts if cut >= 0), latest)
        yield source[start:end]
        start = end
    yield source[start:]


def parse_inline(markdown: MarkdownIt, source: str, env: dict[str, Any]) -> list[Node]:
    nodes: list[Node] = []
    for part in parts_of(source):
        nodes += _nodes(markdown.inline.parse(part, markdown, env, []), env["in_cell"])
    return _without_spare_breaks(nodes)


def lines_as_typed(source: str) -> list[Node]:
    nodes: list[Node] = []
    for line in source.split("\n"):
        nodes += [Node("break"), Node("text", text=line, source=line)]
    return nodes[1:]


def _nodes(tokens: list[Token], in_cell: bool) -> list[Node]:
    root = Node("root")
    parents = [root]
    was_opened: list[bool] = []
    for token in tokens:
        if token.nesting > 0:
            node = _container(token)
            # Emphasis within the same emphasis shows nothing more, and leaving it out bounds the tree's depth.
            was_opened.append(all(parent.kind != node.kind for parent in parents))
            if was_opened[-1]:
                _open(node, parents)
        elif token.nesting < 0:
            if was_opened.pop():
                _close(parents.pop(), parents[-1].children)
        elif token.content or token.type != "text":
            parents[-1].children.append(_leaf(token, in_cell))
    return root.children


def _open(node: Node, parents: list[Node]) -> None:
    siblings = parents[-1].children
    if not (node.kind in EMPHASIS and siblings and siblings[-1].kind == node.kind):
        siblings.append(node)
    parents.append(siblings[-1])


def _close(node: Node, siblings: list[Node]) -> None:
    if node.kind == "link" and not node.children:  # An empty link would be invisible to the approver.
        node.children = [Node("text", text=node.address)]
    # In **Title<br>** the break belongs after the bold type, where it may turn out to be a spare one.
    while node.kind in EMPHASIS and len(node.children) > 1 and node.children[-1].kind == "break":
        siblings.append(node.children.pop())
    if node.kind in EMPHASIS and all(child.kind == "break" or _is_space(child) for child in node.children):
        node.kind = "span"


def _container(token: Token) -> Node:
    if token.type != "link_open":
        return Node(token.tag)
    label = token.meta.get("label", "")
    address, title = str(token.attrs["href"]), str(token.attrs.get("title", ""))
    return Node("link", address=address, title=title, label=label, markup="reference" if label else token.markup)


def _leaf(token: Token, in_cell: bool) -> Node:
    match token.type:
        case "softbreak":
            return Node("break", source="\n")
        case "hardbreak":
            return Node("break", markup=token.markup or "\\")
        case "code_inline":
            text = token.content.replace("\\|", "|") if in_cell else token.content
            return Node("code", text=text, source=token.content)
        case "maths":
            return Node("maths", lines_as_typed(token.content), source=token.content)
        case "note_ref":
            return Node("note_ref", source=token.content, label=token.meta["label"])
        case "image":
            return _image(token, in_cell)
        case "text_special":  # An escape or an entity. A line end that is written so shows as a space.
            return Node("text", text=" " if token.content in "\t\n\r\f" else token.content, source=token.markup)
        case _:
            return Node("text", text=token.content, source=token.content)


def _image(token: Token, in_cell: bool) -> Node:
    alt = Node("root", _nodes(token.children or [], in_cell))
    for node in alt.walk():
        if node.kind == "note_ref":
            node.kind, node.text = "text", node.source
    label = token.meta.get("label", "")
    return Node(
        "image",
        text=plain_text(alt),
        source=token.content,
        address=str(token.attrs["src"]),
        title=str(token.attrs.get("title", "")),
        label=label,
        markup="reference" if label else "",
    )


def _without_spare_breaks(nodes: list[Node]) -> list[Node]:
    """`<br>` at the end of a line is one break and not two, and at either end of a passage it is none."""
    kept: list[Node] = []
    for node in nodes:
        is_at_line_start = not kept or kept[-1].kind == "break"
        if is_at_line_start and _is_space(node):
            continue
        if node.kind == "break" and is_at_line_start and (not kept or node.source == "\n"):
            continue
        kept.append(node)
    while kept and (kept[-1].kind == "break" or _is_space(kept[-1])):
        kept.pop()
    return kept


def _is_space(node: Node) -> bool:
    return node.kind == "text" and not node.text.strip(" \t")
