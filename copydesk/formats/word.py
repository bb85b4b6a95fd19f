"""A Word file that uses Word's own styles, so that a publisher's template can restyle it."""

import io
from datetime import datetime
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph
from markdown_it.tree import SyntaxTreeNode

from copydesk.formats.document import Document, plain_text
from copydesk.text import without_controls

_DEEPEST_LIST_STYLE = 3
_CODE_FONT = "Consolas"
_LINK_COLOUR = RGBColor(0x05, 0x63, 0xC1)
_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF))


def docx_file(document: Document, date: datetime) -> bytes:
    file = docx.Document()
    properties = file.core_properties
    properties.title, properties.created, properties.modified = _xml_text(document.title)[:255], date, date
    properties.author = properties.comments = properties.last_modified_by = ""
    file.add_heading(_xml_text(document.title), 0)
    _add_blocks(file, document.tree, style=None, depth=0)
    content = io.BytesIO()
    file.save(content)
    return content.getvalue()


def _xml_text(text: str) -> str:
    return without_controls(text).translate(_NOT_IN_XML)  # An entity can stand for any of them.


def _add_blocks(file: Any, parent: SyntaxTreeNode, style: str | None, depth: int) -> None:
    for node in parent.children:
        if node.type == "heading":  # The title is apart, so "##" is Word's first level.
            _add_inline(file.add_heading(level=max(int(node.tag[1]) - 1, 1)), node)
        elif node.type == "paragraph":
            _add_inline(file.add_paragraph(style=style), node)
        elif node.type == "blockquote":
            _add_blocks(file, node, "Quote", depth)
        elif node.type.endswith("_list"):
            _add_list(file, node, min(depth + 1, _DEEPEST_LIST_STYLE))
        elif node.type == "table":
            _add_table(file, node)
        elif node.type == "hr":
            file.add_paragraph("* * *").alignment = 1
        else:
            code = file.add_paragraph().add_run(_xml_text(node.content.rstrip("\n")))
            code.font.name, code.font.size = _CODE_FONT, Pt(9.5)


def _add_list(file: Any, node: SyntaxTreeNode, depth: int) -> None:
    suffix = f" {depth}" if depth > 1 else ""
    style = file.styles[("List Number" if node.type == "ordered_list" else "List Bullet") + suffix]
    numbering = _restarted(file, style, int(node.attrs.get("start", 1))) if node.type == "ordered_list" else None
    for item in node.children:
        paragraph = file.add_paragraph(style=style)
        if numbering is not None:
            paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = numbering
        rest = SyntaxTreeNode()
        rest.children = item.children
        if item.children and item.children[0].type == "paragraph":
            _add_inline(paragraph, item.children[0])
            rest.children = item.children[1:]
        _add_blocks(file, rest, f"List Continue{suffix}", depth)


def _restarted(file: Any, style: Any, start: int) -> int:
    """Lists of one style otherwise count on from each other."""
    definitions = file.part.numbering_part.element
    shared = definitions.num_having_numId(style.element.pPr.numPr.numId.val)
    own = definitions.add_num(shared.abstractNumId.val)
    own.add_lvlOverride(ilvl=0).add_startOverride(start)
    return int(own.numId)


def _add_table(file: Any, node: SyntaxTreeNode) -> None:
    rows = [row.children for group in node.children for row in group.children]
    table = file.add_table(rows=0, cols=len(rows[0]), style="Table Grid")
    for row in rows:
        for cell, content in zip(table.add_row().cells, row, strict=True):
            _add_inline(cell.paragraphs[0], content, frozenset({"strong"} if content.type == "th" else ()))
    file.add_paragraph()


def _add_inline(
    paragraph: Paragraph, node: SyntaxTreeNode, marks: frozenset[str] = frozenset(), link: Any = None
) -> None:
    if node.type in ("link", "image") and link is None:  # An image is linked and not fetched.
        link = OxmlElement("w:hyperlink")
        address = str(node.attrs.get("href") or node.attrs.get("src") or "#")
        link.set(qn("r:id"), paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        paragraph._p.append(link)
    for child in node.children:
        _add_inline(paragraph, child, marks | {node.type}, link)
    if node.children:
        return
    run = paragraph.add_run("\n" if node.type == "hardbreak" else _xml_text(plain_text(node)))
    run.bold, run.italic, run.font.strike = (mark in marks or None for mark in ("strong", "em", "s"))
    if node.type == "code_inline":
        run.font.name = _CODE_FONT
    if link is not None:
        run.underline, run.font.color.rgb = True, _LINK_COLOUR
        link.append(run._r)
