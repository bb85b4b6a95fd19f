"""What a cell of an xlsx file shows, given its number format and its font."""

from contextlib import suppress
from copy import deepcopy

from copydesk.editorial.sources.readers.elements import Element, added, children, name_of, remove, value_of
from copydesk.editorial.sources.readers.number_formats import Formatted, built_in, is_ordinary, shown
from copydesk.editorial.sources.readers.runs import with_formatting_marked, with_runs_marked

_CHINESE_CHARSETS = ("134", "136")
_KNOWN_TO_ANYDOC = ("1", "2", "3", "4", "9", "10", "14")  # Of the built-in formats.


class CellStyles:
    def __init__(self, workbook: Element, styles: Element | None, shared_strings: Element | None) -> None:
        self._strings = {str(number): string for number, string in enumerate(children(shared_strings))}
        self._from_1904 = any(each.get("date1904") in ("1", "true") for each in workbook.iter("{*}workbookPr"))
        # A program that cannot calculate formulas saves 0 for each, and asks for a recalculation on opening.
        self._is_uncalculated = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iter("{*}calcPr"))
        self._codes: dict[str, str] = {}
        self._ordinary: set[str] = set()  # Formatting a cell here is slow, so these are left to anydoc.
        self._fonts: dict[str, Element] = {}  # Only those that change what a cell says.
        if styles is not None:
            self._read(styles)

    def _read(self, styles: Element) -> None:
        own = {each.get("numFmtId"): each.get("formatCode") for each in children(styles.find("{*}numFmts"))}
        fonts = {str(number): font for number, font in enumerate(children(styles.find("{*}fonts")))}
        in_chinese = "0" in fonts and _is_chinese(fonts["0"])
        for style, settings in enumerate(children(styles.find("{*}cellXfs"))):
            if (number := settings.get("numFmtId", "0")) != "0":
                code = self._codes[str(style)] = own.get(number) or built_in(int(number), in_chinese=in_chinese)
                if (number in own or number in _KNOWN_TO_ANYDOC) and is_ordinary(code):
                    self._ordinary.add(str(style))
            if (font := fonts.get(settings.get("fontId", "0"))) is not None and with_formatting_marked(
                "m", font
            ) != "m":
                self._fonts[str(style)] = font

    def lacks_its_value(self, cell: Element) -> bool:
        """Whether a cell with a formula was saved without its result."""
        value = cell.findtext("{*}v")
        return cell.get("t") != "str" and (not value or (value == "0" and self._is_uncalculated))

    def rewrite(self, sheet: Element) -> None:
        numbers: dict[Element, Formatted] = {}
        for cell in sheet.iter("{*}c"):
            style = cell.get("s", "0")
            if cell.get("t", "n") != "n":
                if style in self._fonts:
                    self._apply_font(cell)
            elif style in self._codes or style in self._fonts:
                with suppress(ValueError):  # The cell is empty.
                    value = float(cell.findtext("{*}v") or "")
                    if value < 0 or style in self._fonts or style not in self._ordinary:
                        numbers[cell] = value, self._codes.get(style, "General")
        texts = shown(numbers.values(), from_1904=self._from_1904)
        for cell, number in numbers.items():
            del cell[:]
            cell.set("t", "inlineStr")
            added(cell, "is", "t", text=texts[number])
            if cell.get("s", "0") in self._fonts:
                self._apply_font(cell)
        with_runs_marked(sheet)

    def _apply_font(self, cell: Element) -> None:
        font, value = self._fonts[cell.get("s", "0")], cell.find("{*}v")
        if value is not None and cell.get("t") == "s":  # Other cells share the string, and not the font.
            added(cell, "is").extend(deepcopy(children(self._strings.get(value.text or ""))))
            cell.set("t", "inlineStr")
            remove(value)
        for text in cell.iter("{*}t", "{*}v") if cell.get("t") in ("str", "inlineStr") else ():
            if text.text and not any(name_of(each) == "rPr" for each in text.itersiblings(preceding=True)):
                text.text = with_formatting_marked(text.text, font)


def _is_chinese(font: Element) -> bool:
    charset, name = value_of(font.find("{*}charset")), value_of(font.find("{*}name")) or ""
    return charset in _CHINESE_CHARSETS or not name.isascii()
