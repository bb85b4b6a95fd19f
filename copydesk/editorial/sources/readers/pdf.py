"""A PDF's text through PDFium, page by page, with its links and what was filled in on its forms."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from copydesk.common import limits
from copydesk.editorial.sources.readers.garbled_text import is_garbled
from copydesk.editorial.sources.readers.pdf_layout import Answer, Box, Glyph, mark_struck, text_of
from copydesk.editorial.sources.readers.result import Gap, Reading, Unreadable, detail, paged, ranges
from copydesk.editorial.sources.readers.symbol_fonts import as_drawn

_SCANNED_SHARE = 0.4  # Of a page that pictures cover.
_LONGEST_STAMP = 300  # A scanner or a library may print this many characters on a scan.
_MOST_SHAPES_WITHOUT_TEXT = 20  # More on a page that has no text are letters that were turned into outlines.
_SPACES = " \t\r\n\xa0\u2002\u2003\u2009\u202f\u3000"
_LINE_END_HYPHENS = ("\x02", "\ufffe")
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_REMARKS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_CARET)
_BULLETS = {"\uf0b7": "•", "\uf0a7": "▪"}  # Word's own, whatever font stands in for theirs.


def read_pdf(content: bytes) -> Reading:
    document = _opened(content)
    pages: list[_Page] = []
    size = 0
    while len(pages) < len(document) and size <= limits.SOURCE_TEXT_BYTES:
        pages.append(_Page(document, len(pages)))
        size += len(pages[-1].text.encode(errors="replace"))

    scanned = [number for number, page in enumerate(pages, 1) if page.is_scanned]
    garbled = [number for number, page in enumerate(pages, 1) if page.is_garbled]
    text, starts = paged("" if page.is_garbled else page.text for page in pages)
    if garbled and not text:
        raise Unreadable("garbled")
    if not text or (len(scanned) == len(pages) and len("".join(set(text.splitlines()))) < _LONGEST_STAMP):
        raise Unreadable("scan")

    gaps = []
    if scanned:
        gaps.append(Gap("scan", ranges(scanned)))
    if garbled:
        gaps.append(Gap("garbled", ranges(garbled)))
    if any(page.has_comments for page in pages):
        gaps.append(Gap("comments"))
    if document.count_attachments():
        gaps.append(Gap("objects"))
    title, author, created = (_property(document, name) for name in ("Title", "Author", "CreationDate"))
    date = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", created or "")
    iso_date = "-".join(date.groups()) if date else None
    return Reading(text, title, author, iso_date, starts, gaps, cut=len(pages) < len(document))


def _opened(content: bytes) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable("password" if is_locked else "broken") from None
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:  # Its one page only asks for Adobe's own reader.
        raise Unreadable("scripted")
    document.init_forms()
    return document


def _property(document: pdfium.PdfDocument, name: str) -> str | None:
    return detail(_read_string(raw.FPDF_GetMetaText, document, name.encode()))


def _read_string(function: Callable[..., int], *arguments: object) -> str:
    """PDFium is asked twice for a string: for its size, and then for itself."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", errors="replace").rstrip("\0")


class _Page:
    def __init__(self, document: pdfium.PdfDocument, index: int) -> None:
        self._document, self._page = document, document[index]
        self._unmapped = 0
        self.has_comments = False
        glyphs = list(self._glyphs())
        answers = list(self._read_annotations(glyphs))
        mark_struck(glyphs, [_box_on_the_page(path) for path in self._page.get_objects([raw.FPDF_PAGEOBJ_PATH])])
        self.text = text_of(glyphs, answers)
        self.is_garbled = is_garbled(self.text) or self._is_glyph_numbers(glyphs)
        self.is_scanned = len(glyphs) < _LONGEST_STAMP and self._is_mostly_picture(has_text=bool(glyphs or answers))
        self._page.close()

    def _glyphs(self) -> Iterator[Glyph]:
        text_page, space = self._page.get_textpage(), ""
        page = text_page.raw
        matrix, box, x, y = raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        for index in range(text_page.count_chars()):
            character = chr(min(raw.FPDFText_GetUnicode(page, index), 0x10FFFF))
            if character in _SPACES:
                space = "\n" if character in "\r\n" and space != " " else " "
                continue
            if "\uf020" <= character <= "\uf0ff":
                font = ctypes.create_string_buffer(128)
                raw.FPDFText_GetFontInfo(page, index, font, len(font), None)
                character = as_drawn(character, font.value.decode("latin-1"))
            raw.FPDFText_GetMatrix(page, index, matrix)
            raw.FPDFText_GetLooseCharBox(page, index, box)
            raw.FPDFText_GetCharOrigin(page, index, x, y)
            is_hyphen = character in _LINE_END_HYPHENS and raw.FPDFText_IsHyphen(page, index) == 1
            if raw.FPDFText_HasUnicodeMapError(page, index) == 1:
                self._unmapped += 1
            angle = math.atan2(matrix.b, matrix.a)
            cos, sin = math.cos(angle), math.sin(angle)
            yield Glyph(
                "-" if is_hyphen else _as_typed(character),
                Box(box.left, box.bottom, box.right, box.top),
                start=x.value * cos + y.value * sin,
                end=max(box.left * cos, box.right * cos) + max(box.bottom * sin, box.top * sin),
                baseline=y.value * cos - x.value * sin,
                size=abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d) or 1,
                angle=angle,
                space_before=space,
            )
            space = "\n" if is_hyphen else ""

    def _is_glyph_numbers(self, glyphs: list[Glyph]) -> bool:
        """A font with no Unicode mapping yields its glyph codes.

        In old fonts those are real letters, and form words.
        """
        if self._unmapped <= len(glyphs) / 2:
            return False
        words = self.text.split()
        return sum(map(_is_a_word, words)) < len(words) / 2

    def _is_mostly_picture(self, *, has_text: bool) -> bool:
        covered, shapes = 0.0, 0
        for page_object in self._page.get_objects():
            if page_object.type == raw.FPDF_PAGEOBJ_PATH:
                shapes += 1
            elif page_object.type == raw.FPDF_PAGEOBJ_IMAGE:
                covered += _area_on_the_page(page_object)
        if not has_text:
            return covered > 0 or shapes > _MOST_SHAPES_WITHOUT_TEXT
        return bool(covered > _SCANNED_SHARE * self._page.get_width() * self._page.get_height())

    def _read_annotations(self, glyphs: list[Glyph]) -> Iterator[Answer]:
        for index in range(raw.FPDFPage_GetAnnotCount(self._page)):
            annotation, rectangle = raw.FPDFPage_GetAnnot(self._page, index), raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(annotation, rectangle)
            left, right = sorted((rectangle.left, rectangle.right))
            bottom, top = sorted((rectangle.bottom, rectangle.top))
            box, kind = Box(left, bottom, right, top), raw.FPDFAnnot_GetSubtype(annotation)
            contents = _read_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
            if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                pass
            elif kind == raw.FPDF_ANNOT_LINK:
                self._attach_link(annotation, box, glyphs)
            elif kind == raw.FPDF_ANNOT_WIDGET and (answer := self._answer_in(annotation, box)):
                yield answer
            elif kind == raw.FPDF_ANNOT_FREETEXT and contents:  # This is how a form without fields is filled in.
                yield Answer(contents, box)
            elif kind == raw.FPDF_ANNOT_STRIKEOUT:
                _strike_out(annotation, box, glyphs)
                self.has_comments |= bool(contents)
            elif kind in _REMARKS and contents:
                self.has_comments = True
            raw.FPDFPage_CloseAnnot(annotation)

    def _attach_link(self, annotation: Any, box: Box, glyphs: list[Glyph]) -> None:
        action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
        buffer = ctypes.create_string_buffer(limits.ADDRESS_BYTES)
        raw.FPDFAction_GetURIPath(self._document, action, buffer, len(buffer))
        address = buffer.value.decode(errors="replace")
        if not address.startswith("http"):
            return
        linked = [glyph for glyph in glyphs if box.holds_the_middle_of(glyph.box)]
        if linked and "".join(glyph.text for glyph in linked) not in address:
            linked[-1].link = address

    def _answer_in(self, field: Any, box: Box) -> Answer | None:
        form = self._document.formenv
        kind = raw.FPDFAnnot_GetFormFieldType(form, field) if form else None
        if kind in _TICKS:
            return Answer("[x]" if raw.FPDFAnnot_IsChecked(form, field) else "[ ]", box, is_a_tick=True)
        if kind is None:  # The file has lost its list of fields, and this one may still hold its value.
            value = _read_string(raw.FPDFAnnot_GetStringValue, field, b"V")
        elif kind in _TYPED and not raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
            value = self._chosen_in(field) or _read_string(raw.FPDFAnnot_GetFormFieldValue, form, field)
        else:
            return None
        return Answer(value, box) if value.strip() else None

    def _chosen_in(self, field: Any) -> str:
        """A list's value may be a code, and its label is what the page shows."""
        form = self._document.formenv
        options = range(raw.FPDFAnnot_GetOptionCount(form, field))
        chosen = (option for option in options if raw.FPDFAnnot_IsOptionSelected(form, field, option))
        return ", ".join(_read_string(raw.FPDFAnnot_GetOptionLabel, form, field, option) for option in chosen)


def _strike_out(annotation: Any, whole: Box, glyphs: list[Glyph]) -> None:
    """Uses the annotation's box for each line, because its overall box also covers words that are not struck."""
    lines, corners = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
        across, up = (corners.x1, corners.x2, corners.x3, corners.x4), (corners.y1, corners.y2, corners.y3, corners.y4)
        lines.append(Box(min(across), min(up), max(across), max(up)))
    for glyph in glyphs:
        glyph.is_struck |= any(line.holds_the_middle_of(glyph.box) for line in lines or [whole])


def _is_a_word(word: str) -> bool:
    if word.isascii():
        return re.fullmatch(r"\W?([A-Z]?[a-z]{1,20}|[\d.,]+)\W{0,2}", word) is not None
    # These two encodings hold the Chinese characters that are in everyday use, and few others.
    return any(word.encode(encoding, "ignore").decode(encoding) == word for encoding in ("gb2312", "big5"))


def _as_typed(character: str) -> str:
    """Replaces a ligature, or a radical that shares a Chinese character's glyph, with the ordinary characters."""
    is_a_stand_in = "\u2f00" <= character <= "\u2fdf" or "\ufb00" <= character <= "\ufb06"
    return unicodedata.normalize("NFKC", character) if is_a_stand_in else _BULLETS.get(character, character)


def _box_on_the_page(page_object: Any) -> Box:
    bounds = page_object.get_bounds()
    while (page_object := page_object.container) is not None:
        bounds = page_object.get_matrix().on_rect(*bounds)
    return Box(*bounds)


def _area_on_the_page(page_object: Any) -> float:
    area = 1.0
    while (
        page_object is not None
    ):  # A picture is a unit square, under its own matrix and those of the groups around it.
        matrix = page_object.get_matrix()
        area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        page_object = page_object.container
    return area
