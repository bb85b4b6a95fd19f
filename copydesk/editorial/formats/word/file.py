"""A Word file that uses Word's own styles, so that a publisher's template can restyle it."""

import io
from datetime import datetime

import docx
from docx.document import Document as WordFile
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.problems import Output, images
from copydesk.editorial.formats.word.body import BodyWriter
from copydesk.editorial.formats.word.drawings import Drawings
from copydesk.editorial.formats.word.numbering import Numbering
from copydesk.editorial.formats.word.styles import add_styles, declare_language
from copydesk.editorial.markdown.tree import Node

# Word draws the line above a page's footnotes from these two notes, which every file with footnotes has.
_SEPARATORS = {-1: "separator", 0: "continuationSeparator"}


def write(document: Document, date: datetime) -> Output:
    file = docx.Document()
    properties = file.core_properties
    properties.title, properties.created, properties.modified = document.title[:255], date, date
    properties.author, properties.keywords = document.meta.author or "", ", ".join(document.meta.tags or [])[:255]
    properties.comments, properties.last_modified_by = (document.meta.description or "")[:255], ""
    add_styles(file)
    declare_language(file, document.prose)
    numbering, drawings = Numbering(), Drawings(document.picture_of)
    _add_body(file, document, BodyWriter(numbering, drawings))
    if document.notes:
        _add_footnotes(file, document.notes, BodyWriter(numbering, drawings))
    numbering.add_to(file.part.numbering_part.element)
    content = io.BytesIO()
    file.save(content)
    return Output(content.getvalue(), list(images(document, "format.docx_image")))


def _add_body(file: WordFile, document: Document, writer: BodyWriter) -> None:
    blocks = writer.document(document.heading, document.blocks_with_cover)
    xml = f"<w:document {nsdecls('w', 'r')}><w:body>{blocks}{file.element.body.sectPr.xml}</w:body></w:document>"
    # The whole element is replaced, since lxml takes quadratic time to move a large table into another tree.
    file.part._element = parse_xml(xml)
    _add_links_and_pictures(file.part, writer)


def _add_footnotes(file: WordFile, notes: list[Node], writer: BodyWriter) -> None:
    written = [
        f'<w:footnote w:type="{kind}" w:id="{number}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>'
        for number, kind in _SEPARATORS.items()
    ]
    written += map(writer.footnote, notes)
    declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>'
    xml = f"{declaration}\n<w:footnotes {nsdecls('w', 'r')}>{''.join(written)}</w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, xml.encode(), file.part.package)
    file.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    _add_links_and_pictures(part, writer)
    separators = "".join(f'<w:footnote w:id="{number}"/>' for number in _SEPARATORS)
    listed = parse_xml(f"<w:footnotePr {nsdecls('w')}>{separators}</w:footnotePr>")
    file.settings.element.find(qn("w:compat")).addprevious(listed)


def _add_links_and_pictures(part: Part, writer: BodyWriter) -> None:
    for address, link in writer.links.items():
        part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, address, link, is_external=True)
    writer.drawings.add_to(part)
