"""Prepares a docx, xlsx or pptx file for anydoc.

anydoc reads the structure: lists and their numbers, tables, notes and formulas. It ignores formatting and position, so
it would join a superscript to its number and include hidden text. So runs, cells, charts and slides are rewritten here
first, the parts that will be missing are noted, and a long part is cut at the text limit.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import cached_property
from typing import IO

from lxml import etree

from copydesk.common import limits
from copydesk.common.text import excerpt
from copydesk.editorial.sources.readers.cells import CellStyles
from copydesk.editorial.sources.readers.charts import as_a_plain_table
from copydesk.editorial.sources.readers.elements import Element, children, name_of
from copydesk.editorial.sources.readers.result import Gap, GapKind, cleaned, detail, ranges
from copydesk.editorial.sources.readers.runs import with_runs_marked
from copydesk.editorial.sources.readers.slide_order import put_in_reading_order
from copydesk.editorial.sources.readers.word import WordText

SLIDE_MARK = "\ufdd3"

_WORD_TEXT = re.compile(r"word/(document\d*|footnotes|endnotes|header\d*|footer\d*)\.xml")
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_SLIDE = re.compile(r"ppt/slides/[^/]+\.xml")
_OTHER_TEXT = re.compile(r"xl/sharedStrings\.xml|ppt/notesSlides/[^/]+\.xml|\w+/diagrams/data\d*\.xml")
_CHART = re.compile(r"(word|ppt)/(\w+/)?charts/chart[^/]*\.xml")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[\w+-]{6}|\d+|P[+-]\d+|.)')
_MARGIN_TEXT = {"&&": "&", **dict.fromkeys(("&L", "&C", "&R", "&P", "&N", "&D", "&T", "&X", "&Y", "&S"), " ")}
_COMMENTS = re.compile(r"word/comments\.xml|ppt/comments/[^/]+\.xml")
_BYTES_AROUND_A_BLOCK = 2  # The least that a paragraph or a cell adds to the text, beside its own words.


class Package:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._names = self._archive.namelist()
        self._word = WordText(self._parse_if_present("word/styles.xml"))
        self._bytes_left = limits.SOURCE_TEXT_BYTES
        self._gaps: dict[GapKind, list[str]] = {}
        self._sheet_names = self._visible_sheets()
        self._slide_numbers = {part: number for number, part in enumerate(self._slide_parts(), 1)}
        self.hidden_slides: list[int] = []
        # What anydoc leaves out: a page's header and footer, a lone sheet's name, and the notes and links of cells.
        self.headers = [f"## {name}" for name in self._sheet_names.values()] if len(self._sheet_names) == 1 else []
        self.footers: list[str] = []
        self.cut = False
        self.prepared = self._prepare()

    def about(self, *names: str) -> str | None:
        """The first of these properties that the file has."""
        if (properties := self._parse_if_present("docProps/core.xml")) is None:
            return None
        return next(filter(None, (detail(properties.findtext(f"{{*}}{name}")) for name in names)), None)

    @property
    def gaps(self) -> list[Gap]:
        found = [Gap(kind, excerpt("; ".join(filter(None, places)), 200)) for kind, places in self._gaps.items()]
        if self.hidden_slides:
            found.append(Gap("hidden_slides", ranges(self.hidden_slides)))
        if self._word.had_hidden_text:
            found.append(Gap("hidden_text"))
        return found

    def _add_gap(self, kind: GapKind, place: str = "") -> None:
        self._gaps.setdefault(kind, []).append(place)

    def _parse_if_present(self, name: str) -> Element | None:
        return etree.parse(self._archive.open(name)).getroot() if name in self._names else None

    def _prepare(self) -> bytes:
        prepared = io.BytesIO()
        with zipfile.ZipFile(prepared, "w") as archive:
            for name in self._names:
                if (part := self._rewritten(name)) is not None:
                    archive.writestr(name, etree.tostring(part, encoding="utf-8"))
                else:  # Pictures are not read, so they need not be unpacked.
                    archive.writestr(name, self._archive.read(name) if name.endswith((".xml", ".rels")) else b" ")
        return prepared.getvalue()

    def _rewritten(self, name: str) -> Element | None:
        if _COMMENTS.fullmatch(name) and len(self._parse_part(name)):
            self._add_gap("comments")
        if name.startswith("xl/drawings/drawing") and self._parse_part(name).find(".//{*}t") is not None:
            self._add_gap("objects")
        if _CHART.fullmatch(name):
            if "chartEx" in name:  # A waterfall, a tree map and the like.
                self._add_gap("objects")
            return as_a_plain_table(self._parse_part(name))
        if name == "word/numbering.xml":
            return self._word.with_numerals_marked(self._parse_part(name))
        if _WORD_TEXT.fullmatch(name):
            part = self._word_part(name)
        elif _SHEET.fullmatch(name):
            part = self._sheet(name)
        elif _SLIDE.fullmatch(name):
            part = self._slide(name)
        elif _OTHER_TEXT.fullmatch(name):
            part = with_runs_marked(self._parse_part(name))
        else:
            return None
        if next(part.iter("{*}OLEObject", "{*}oleObj", "{*}oleObject", "{*}altChunk"), None) is not None:
            self._add_gap("objects")
        return part

    def _parse_part(self, name: str) -> Element:
        return etree.parse(self._archive.open(name)).getroot()

    def _parse_up_to_limit(self, file: IO[bytes], block: str) -> Element:
        """The part, up to the block at which the text limit is passed."""
        blocks = etree.iterparse(file, tag=f"{{*}}{block}")
        for _, element in blocks:
            self._bytes_left -= sum(len(text) + _BYTES_AROUND_A_BLOCK for text in element.itertext("{*}t", "{*}v")) or 1
            if self._bytes_left < 0:
                self.cut = True
                return _up_to(element)
        assert blocks.root is not None, "a part that was parsed to its end has a root"
        return blocks.root

    def _word_part(self, name: str) -> Element:
        is_body = name.startswith("word/document")
        part = self._parse_up_to_limit(self._archive.open(name), "p") if is_body else self._parse_part(name)
        self._word.rewrite(part)
        if name.startswith(("word/header", "word/footer")):
            lines = self.headers if "header" in name else self.footers
            lines += [line for line in map(cleaned, self._word.lines_of(part)) if line and line not in lines]
        return part

    def _related(self, part: str) -> dict[str | None, str]:
        """The parts and addresses that a part refers to, by their ids."""
        folder, _, file = part.rpartition("/")
        targets = {}
        for each in children(self._parse_if_present(f"{folder}/_rels/{file}.rels")):
            target = each.get("Target", "")
            is_relative = each.get("TargetMode") != "External" and not target.startswith("/")
            targets[each.get("Id")] = posixpath.normpath(f"{folder}/{target}") if is_relative else target.lstrip("/")
        return targets

    def _listed(self, part: str, tag: str) -> Iterator[tuple[Element, str]]:
        if (root := self._parse_if_present(part)) is not None:
            related = self._related(part)
            for entry in root.iter(f"{{*}}{tag}"):
                if (target := related.get(_relationship_id(entry))) is not None:
                    yield entry, target

    def _slide_parts(self) -> list[str]:
        return [target for _, target in self._listed("ppt/presentation.xml", "sldId")]

    def _visible_sheets(self) -> dict[str, str]:
        visible = {}
        for sheet, target in self._listed("xl/workbook.xml", "sheet"):
            if sheet.get("state", "visible") == "visible":
                visible[target] = sheet.get("name", "")
            else:
                self._add_gap("hidden_cells", sheet.get("name", ""))
        return visible

    @cached_property
    def _cell_styles(self) -> CellStyles:
        styles, strings = self._parse_if_present("xl/styles.xml"), self._parse_if_present("xl/sharedStrings.xml")
        return CellStyles(self._parse_part("xl/workbook.xml"), styles, strings)

    def _sheet(self, name: str) -> Element:
        if (sheet_name := self._sheet_names.get(name)) is None:
            return etree.Element("worksheet")
        sheet = self._parse_up_to_limit(self._archive.open(name), "row")
        rows = [int(row.get("r", "0")) for row in sheet.iter("{*}row") if _is_hidden(row) and _has_values(row)]
        if rows:
            self._add_gap("hidden_cells", f"{sheet_name}!{ranges(rows)}")
        for column in filter(_is_hidden, sheet.iter("{*}col")):
            first, last = (_column_name(int(column.get(end, "1"))) for end in ("min", "max"))
            self._add_gap("hidden_cells", f"{sheet_name}!{first}:{last}")
        for formula in sheet.findall(".//{*}c/{*}f"):
            cell = formula.getparent()
            if cell is not None and cell.get("r") and self._cell_styles.lacks_its_value(cell):
                self._add_gap("formulas", f"{sheet_name}!{cell.get('r')}")
                etree.strip_elements(cell, "{*}v")
        self._cell_styles.rewrite(sheet)
        for margin in children(sheet.find("{*}headerFooter")):
            lines = self.headers if name_of(margin).endswith("Header") else self.footers
            if (line := _page_margin_text(margin.text or "")) and line not in lines:
                lines.append(line)
        self.footers += (f"{sheet_name}!{cell}: {text}" for cell, text in self._links_and_notes(name, sheet))
        return sheet

    def _links_and_notes(self, name: str, sheet: Element) -> Iterator[tuple[str | None, str]]:
        """The links and notes of the rows that are shown, each with its cell."""
        related = self._related(name)
        found = [(link.get("ref"), related.get(_relationship_id(link))) for link in sheet.iter("{*}hyperlink")]
        found = [(cell, f"<{address}>") for cell, address in found if address]
        for part in related.values():
            if "comments" in part and part in self._names:
                notes = self._parse_part(part).iter("{*}comment")
                found += [(note.get("ref"), "".join(note.itertext("{*}t", with_tail=False))) for note in notes]
        hidden_rows = {row.get("r") for row in sheet.iter("{*}row") if _is_hidden(row)}
        return ((cell, text) for cell, text in found if text and re.sub(r"\D", "", cell or "") not in hidden_rows)

    def _slide(self, name: str) -> Element:
        slide = with_runs_marked(self._parse_part(name))
        if (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
            if slide.get("show") in ("0", "false") and name in self._slide_numbers:
                self.hidden_slides.append(self._slide_numbers[name])
            put_in_reading_order(shapes, list(self._layouts_of(name)))
            shapes.insert(0, _text_shape(shapes, SLIDE_MARK))
        return slide

    def _layouts_of(self, name: str) -> Iterator[Element]:
        for folder in ("/slideLayouts/", "/slideMasters/"):
            name = next((part for part in self._related(name).values() if folder in part), "")
            if (layout := self._parse_if_present(name)) is not None:
                yield layout


def _up_to(last: Element) -> Element:
    """Its document, without what the parser has read beyond it, which may end in the middle of a number."""
    for element in (last, *last.iterancestors()):
        if (parent := element.getparent()) is not None:
            del parent[parent.index(element) + 1 :]
    return last.getroottree().getroot()


def _page_margin_text(code: str) -> str:
    """A sheet's header or footer, without its codes for fonts, places and page numbers."""
    return " ".join(_MARGIN_CODE.sub(lambda found: _MARGIN_TEXT.get(found[0], ""), code).split())


def _text_shape(shapes: Element, text: str) -> Element:
    slides = etree.QName(shapes).namespace or ""
    drawing = slides.replace("presentationml", "drawingml")
    shape = etree.Element(f"{{{slides}}}sp")
    inner = etree.SubElement(shape, f"{{{slides}}}txBody")
    for tag in ("p", "r", "t"):
        inner = etree.SubElement(inner, f"{{{drawing}}}{tag}")
    inner.text = text
    return shape


def _relationship_id(element: Element) -> str | None:
    return next((value for name, value in element.items() if name.endswith("}id")), None)


def _is_hidden(element: Element) -> bool:
    return element.get("hidden") in ("1", "true")


def _has_values(row: Element) -> bool:
    return any(row.itertext("{*}v", "{*}t"))


def _column_name(number: int) -> str:
    rest, letter = divmod(number - 1, 26)
    return (_column_name(rest) if rest else "") + chr(ord("A") + letter)
