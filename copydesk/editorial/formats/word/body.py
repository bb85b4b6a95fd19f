"""A draft's tree as WordprocessingML.

It is written as text, since python-docx searches the whole document for each paragraph, link and list that it adds.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from typing import NamedTuple

from copydesk.editorial.formats.word.drawings import Drawings
from copydesk.editorial.formats.word.numbering import INDENT, Numbering
from copydesk.editorial.markdown.tree import EMPHASIS, LISTS, Node, image_label

_DEEPEST_LIST_STYLE = 3
_TEXT_WIDTH = 8640  # In twentieths of a point, as all measures here.
_MOST_COLUMNS = 63  # Word refuses a file with a wider table.
_FORMATTING = {"strong": "<w:b/><w:bCs/>", "em": "<w:i/><w:iCs/>", "s": "<w:strike/>"}  # In the schema's order.
_NOTE_STYLE = '<w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>'
_RULE = '<w:pBdr><w:bottom w:val="single" w:sz="6" w:space="1" w:color="BBBBBB"/></w:pBdr>'
_SPACES = re.compile(r"[ \t\n]+")


@dataclass(frozen=True)
class _Context:
    """The style and indent that a paragraph inherits from the blocks around it."""

    style: str = ""
    indent: int = 0
    list_depth: int = 0


class _Run(NamedTuple):
    marks: frozenset[str]
    text: str
    xml: str = ""  # Ready-made XML for a link or a note's mark, which is used in place of the text.


class BodyWriter:
    """Writes one part of the file: the document, or its footnotes. Each part lists its own links."""

    def __init__(self, numbering: Numbering, drawings: Drawings) -> None:
        self.links: dict[str, str] = {}  # The id of each address.
        self.drawings = drawings
        self._numbering = numbering
        self._notes_placed: set[int] = set()

    def document(self, title: Node, blocks: list[Node]) -> str:
        return _paragraph(self._inlines(title), "Title") + self._blocks(blocks, _Context())

    def footnote(self, note: Node) -> str:
        context = _Context("FootnoteText")
        opening, rest = self._opening_of(note)
        number = f"<w:r>{_NOTE_STYLE}<w:footnoteRef/></w:r>{_text_run(frozenset(), ' ')}"
        inside = _paragraph(number + opening, context.style) + self._blocks(rest, context)
        return f'<w:footnote w:id="{note.number}">{inside}</w:footnote>'

    def _blocks(self, nodes: list[Node], context: _Context) -> str:
        return "".join(self._block(node, context) for node in nodes)

    def _block(self, node: Node, context: _Context) -> str:
        indent = f'<w:ind w:left="{context.indent}"/>' if context.indent else ""
        match node.kind:
            case "paragraph":
                return _paragraph(self._inlines(node), context.style, indent)
            case "heading":  # The title is apart, so "##" is Word's first level.
                return _paragraph(self._inlines(node), f"Heading{max(node.number - 1, 1)}", indent)
            case "blockquote":
                return self._blocks(node.children, replace(context, style="Quote", indent=context.indent + INDENT))
            case kind if kind in LISTS:
                return self._list(node, context)
            case "table":
                return self._table(node, context)
            case "code_block":
                return _paragraph(_text_run(frozenset(), node.text), "HTMLPreformatted", indent)
            case _:
                return _paragraph("", context.style, _RULE + indent)

    def _list(self, node: Node, context: _Context) -> str:
        depth = context.list_depth + 1
        suffix = str(min(depth, _DEEPEST_LIST_STYLE)) if depth > 1 else ""
        inner = _Context(f"ListContinue{suffix}", context.indent + INDENT, depth)
        is_ordered = node.kind == "ordered_list"
        style = f"ListNumber{suffix}" if is_ordered else f"ListBullet{suffix}"
        numbered = self._numbering.ordered(depth, node.number) if is_ordered else self._numbering.bullets(depth)
        indent = f'<w:ind w:left="{inner.indent}" w:hanging="{INDENT}"/>'
        items = []
        for item in node.children:
            opening, rest = self._opening_of(item)
            if item.is_task and not is_ordered:  # Its box stands where the bullet would.
                items.append(_paragraph(opening, inner.style, indent))
            else:
                items.append(_paragraph(opening, style, numbered + indent))
            items.append(self._blocks(rest, inner))
        return "".join(items)

    def _opening_of(self, node: Node) -> tuple[str, list[Node]]:
        """The runs that share a paragraph with an item's marker or a note's number, and the blocks after them."""
        if node.children and node.children[0].kind == "paragraph":
            return self._inlines(node.children[0]), node.children[1:]
        return "", node.children

    def _table(self, node: Node, context: _Context) -> str:
        """A table that is too wide for Word is split into several."""
        starts = range(0, len(node.children[0].children), _MOST_COLUMNS)
        parts = ([row.children[start : start + _MOST_COLUMNS] for row in node.children] for start in starts)
        return "".join(self._grid(rows, context.indent) for rows in parts)

    def _grid(self, rows: list[list[Node]], indent: int) -> str:
        head, *others = rows
        width = max(_TEXT_WIDTH - indent, INDENT) // len(head)
        properties = (
            f'<w:tblStyle w:val="TableGrid"/><w:tblW w:w="0" w:type="auto"/><w:tblInd w:w="{indent}" w:type="dxa"/>'
        )
        columns = f'<w:gridCol w:w="{width}"/>' * len(head)
        written = [f"<w:tr><w:trPr><w:tblHeader/></w:trPr>{self._cells(head, width, frozenset({'strong'}))}</w:tr>"]
        written += [f"<w:tr>{self._cells(row, width, frozenset())}</w:tr>" for row in others]
        # Without a paragraph after it, Word joins a table to the next one.
        return f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>{columns}</w:tblGrid>{''.join(written)}</w:tbl><w:p/>"

    def _cells(self, cells: list[Node], width: int, marks: frozenset[str]) -> str:
        written = []
        for cell in cells:
            paragraph = _paragraph(
                self._inlines(cell, marks), "", f'<w:jc w:val="{cell.align}"/>' if cell.align else ""
            )
            written.append(f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{paragraph}</w:tc>')
        return "".join(written)

    def _inlines(self, parent: Node, marks: frozenset[str] = frozenset()) -> str:
        written = []
        for (shared, is_text), runs in groupby(self._runs(parent, marks), key=lambda run: (run.marks, not run.xml)):
            if is_text:
                written.append(_text_run(shared, "".join(run.text for run in runs)))
            else:
                written += [run.xml for run in runs]
        return "".join(written)

    def _runs(self, parent: Node, marks: frozenset[str]) -> Iterator[_Run]:
        for node in parent.children:
            match node.kind:
                case "text" | "checkbox":  # A browser shows one space for several, and Word shows them all.
                    yield _Run(marks, _SPACES.sub(" ", node.text))
                case "code":
                    yield _Run(marks | {"code"}, node.text)
                case "break":
                    yield _Run(marks, "\n")
                case "link" if node.address:
                    yield _Run(marks, "", self._hyperlink(node, self._inlines(node, marks | {"link"})))
                case "image" if drawing := self.drawings.run_for(node):
                    yield _Run(marks, "", drawing)
                case "image" if node.address and "link" not in marks:  # It is linked, and never fetched.
                    yield _Run(marks, "", self._hyperlink(node, _text_run(marks | {"link"}, image_label(node))))
                case "image":
                    yield _Run(marks, image_label(node))
                case "note_ref":
                    yield _Run(marks, "", self._note_ref(node.number))
                case kind:
                    yield from self._runs(node, marks | {kind} if kind in EMPHASIS else marks)

    def _hyperlink(self, node: Node, runs: str) -> str:
        link = self.links.setdefault(node.address, f"rIdLink{len(self.links) + 1}")
        tooltip = f' w:tooltip="{escape(node.title[:255])}"' if node.title else ""
        return f'<w:hyperlink r:id="{link}"{tooltip}>{runs}</w:hyperlink>'

    def _note_ref(self, number: int) -> str:
        """Word gives each footnote one mark. A second use is a field that repeats the first one's number."""
        bookmark = f"_RefNote{number}"
        if number in self._notes_placed:
            shown = f"<w:r>{_NOTE_STYLE}<w:t>{number}</w:t></w:r>"
            return _field(f" NOTEREF {bookmark} \\f \\h ", shown)
        self._notes_placed.add(number)
        mark = f'<w:r>{_NOTE_STYLE}<w:footnoteReference w:id="{number}"/></w:r>'
        return f'<w:bookmarkStart w:id="{number}" w:name="{bookmark}"/>{mark}<w:bookmarkEnd w:id="{number}"/>'


def _field(instruction: str, shown: str) -> str:
    begin, separate, end = (
        f'<w:r>{_NOTE_STYLE}<w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f'{begin}<w:r><w:instrText xml:space="preserve">{instruction}</w:instrText></w:r>{separate}{shown}{end}'


def _paragraph(runs: str, style: str, properties: str = "") -> str:
    named = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{named}{properties}</w:pPr>{runs}</w:p>"


def _text_run(marks: frozenset[str], text: str) -> str:
    properties = "".join(xml for mark, xml in _FORMATTING.items() if mark in marks)
    if "link" in marks:
        properties = f'<w:rStyle w:val="Hyperlink"/>{properties}'
    elif "code" in marks:
        properties = f'<w:rStyle w:val="HTMLCode"/>{properties}'
    inside = "".join(map(_run_content, filter(None, re.split(r"([\n\t])", text))))
    return f"<w:r><w:rPr>{properties}</w:rPr>{inside}</w:r>" if properties else f"<w:r>{inside}</w:r>"


def _run_content(text: str) -> str:
    if text == "\n":
        return "<w:br/>"
    return "<w:tab/>" if text == "\t" else f'<w:t xml:space="preserve">{escape(text, quote=False)}</w:t>'
