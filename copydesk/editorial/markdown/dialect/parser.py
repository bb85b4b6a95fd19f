"""The one Markdown dialect of the gate's page and of every format. docs/formats.md describes it."""

import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import Any

from markdown_it import MarkdownIt, rules_block
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_cjk_friendly import cjk_friendly
from mdit_py_plugins.footnote.index import footnote_def

from copydesk.editorial.markdown.dialect.brackets import brackets
from copydesk.editorial.markdown.dialect.inline import lines_as_typed, parse_inline
from copydesk.editorial.markdown.dialect.marks import marks_in_figures
from copydesk.editorial.markdown.dialect.maths import maths
from copydesk.editorial.markdown.dialect.notes import footnotes, settle_notes, take_notes
from copydesk.editorial.markdown.dialect.tables import tables
from copydesk.editorial.markdown.front_matter import front_matter_of
from copydesk.editorial.markdown.tree import LISTS, Node

UNCHECKED, CHECKED = "☐", "☑"

_DEEPEST = 18  # A list takes two levels, and Word has nine levels of lists.
_MOST_UNMARKED_LINES = 12
_CHECKBOX = re.compile(r"\[([ xX])](?=\s|$)")
_KINDS = {"footnote_reference": "note", "fence": "code_block", "display_maths": "paragraph"}


@dataclass(frozen=True)
class Parsed:
    title: Node | None  # The heading that the draft begins with.
    body: Node
    notes: list[Node]
    too_deep: list[str]  # The lines whose markers stay text.
    front_matter: str

    @property
    def whole(self) -> Node:
        title = [self.title] if self.title else []
        return Node("root", [*title, *self.body.children, *self.notes])


def with_plain_line_ends(markdown: str) -> str:
    return markdown.replace("\r\n", "\n").replace("\r", "\n")


def parse(markdown: str) -> Parsed:
    env: dict[str, Any] = {}
    body = _blocks(block_tokens(markdown, env))
    _keep_typed_numbers(body)
    _mark_tasks(body)
    for passage in list(body.passages()):
        if passage.markup != "maths":
            env["in_cell"] = passage.kind == "cell"
            passage.children += parse_inline(_parser(), passage.source, env)
    _settle_definitions(body, allowance=10 * len(markdown) + 100_000)
    title = None
    if body.children and (body.children[0].kind, body.children[0].number) == ("heading", 1):
        title = body.children.pop(0)
        settle_notes(title)  # A title is plain text in some formats, so it can have no note.
    notes = take_notes(body)
    return Parsed(title, body, notes, env["too_deep"], front_matter_of(markdown).strip("\ufeff \t\r\n"))


def block_tokens(markdown: str, env: dict[str, Any] | None = None) -> list[Token]:
    """Front matter is replaced by empty lines, so that the tokens keep their line numbers."""
    markdown = with_plain_line_ends(markdown).replace("\0", "\ufffd")
    above = front_matter_of(markdown)
    env = {} if env is None else env
    env["too_deep"] = []
    return _parser().block.parse("\n" * above.count("\n") + markdown[len(above) :], _parser(), env, []) or []


@cache
def _parser() -> MarkdownIt:
    """HTML in a draft stays text: a model wrote it, and the file will be opened in a browser."""
    markdown = MarkdownIt("commonmark", {"html": False, "store_labels": True}).enable("strikethrough")
    for plugin in (cjk_friendly, marks_in_figures, maths, tables, brackets, footnotes):
        markdown.use(plugin)
    markdown.block.ruler.at("blockquote", _blockquote, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    markdown.block.ruler.before("blockquote", "too_deep", _too_deep)
    # The library compiles its rules at their first use, which is not safe once threads share the parser.
    markdown.parse("*Tea*")
    return markdown


def _blockquote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Limits how far the library's rule reads ahead over lines without a `>`, which can take quadratic time."""
    begins = rules_block.blockquote(state, start, end, True)
    if silent or not begins:
        return begins
    last, unmarked = start, 0
    while last < end and not state.isEmpty(last) and unmarked < _MOST_UNMARKED_LINES:
        if state.src[state.bMarks[last] + state.tShift[last]] != ">":
            unmarked += 1
        last += 1
    line_max, state.lineMax = state.lineMax, last
    rules_block.blockquote(state, start, last, False)
    state.lineMax = line_max
    return True


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Turns markers into text just before the library's nesting limit, where it would drop the rest of the draft."""
    containers = (rules_block.blockquote, rules_block.list_block, footnote_def)
    if state.level < _DEEPEST or not any(begins(state, start, end, True) for begins in containers):
        return False
    state.env["too_deep"].append(state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]])
    return rules_block.paragraph(state, start, end, silent)


def _blocks(tokens: list[Token]) -> Node:
    parents = [Node("root")]
    for token in tokens:
        if token.type == "inline":
            parents[-1].source = token.content
        elif token.nesting < 0:
            parents.pop()
        else:
            if token.type == "paragraph_open" and parents[-1].kind == "list_item":
                parents[-2].is_tight = token.hidden
            node = _block(token)
            parents[-1].children.append(node)
            if token.nesting > 0:
                parents.append(node)
    return parents[0]


def _block(token: Token) -> Node:
    name = token.type.removesuffix("_open")
    node = Node(_KINDS.get(name, name), source=token.content, label=token.meta.get("label", ""))
    node.lines = (token.map[0], token.map[1]) if token.map else None
    if node.kind == "heading":
        node.number = int(token.tag[1])
    elif node.kind in LISTS:
        node.number, node.markup = int(token.attrs.get("start", 1)), token.markup
    elif node.kind == "list_item":
        node.number = int(token.info or 0)
    elif node.kind == "code_block":
        node.text = token.content.removesuffix("\n")
        node.markup = next(iter(unescapeAll(token.info).split()), "")
    elif node.kind == "cell":
        node.align = str(token.attrs["align"])
    elif name == "display_maths":
        node.markup = "maths"
        node.children = [Node("maths", lines_as_typed(token.content), source=token.content)]
    return node


def _keep_typed_numbers(body: Node) -> None:
    """Every format counts on from a list's first number. So a new list begins at each jump, as from 2019 to 2022."""
    for parent in body.walk():
        parent.children = [part for node in parent.children for part in _without_jumps(node)]


def _without_jumps(node: Node) -> list[Node]:
    # Numbering every item 1 asks for automatic numbers.
    if node.kind != "ordered_list" or all(item.number == 1 for item in node.children):
        return [node]
    lists: list[Node] = []
    for _, run in groupby(enumerate(node.children), lambda pair: pair[1].number - pair[0]):
        items = [item for _, item in run]
        first, last = items[0], items[-1]
        lines = (first.lines[0], last.lines[1]) if first.lines and last.lines else None
        jump = f"{first.number}{node.markup}" if lists else ""
        lists.append(replace(node, children=items, number=first.number, lines=lines, source=jump))
    return lists


def _mark_tasks(body: Node) -> None:
    for item in body.walk():
        if item.kind == "list_item" and item.children and item.children[0].kind == "paragraph":
            paragraph = item.children[0]
            if box := _CHECKBOX.match(paragraph.source):
                checkbox = Node("checkbox", text=UNCHECKED if box[1] == " " else CHECKED, source=box[0])
                paragraph.children = [checkbox, Node("text", text=" ")]
                paragraph.source = paragraph.source[box.end() :].lstrip()


def _settle_definitions(body: Node, allowance: int) -> None:
    """Takes out the definitions that links use, and leaves the others as text.

    Each use repeats the definition's address, so a long one could make a huge file. Once they have used up the
    allowance, links keep only their text, and their definition is shown.
    """
    used: set[str] = set()
    shown: set[str] = set()
    for node in body.walk():
        if node.markup == "reference" and node.kind in ("link", "image"):
            allowance -= len(node.address) + len(node.title)
            if allowance >= 0:
                used.add(node.label)
            else:
                shown.add(node.label)
                node.kind = "text" if node.kind == "image" else "span"
                node.label = ""
    _drop_definitions(body, used - shown)


def _drop_definitions(parent: Node, unseen: set[str]) -> None:
    kept = []
    for node in parent.children:
        if node.kind == "definition" and node.label in unseen:
            unseen.remove(node.label)  # Links use only the first definition of a name.
            continue
        if node.kind == "definition":
            node.kind, node.children = "paragraph", lines_as_typed(node.source)
        _drop_definitions(node, unseen)
        kept.append(node)
    parent.children = kept
