"""What in a Word file's text depends on how it is set: hidden and raised runs, symbols, and Chinese numerals."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from copydesk.sources.readers.superscripts import lowered, raised

Element: TypeAlias = etree._Element

_NUMERAL_START, _NUMERAL_END = "\ufdd4", "\ufdd5"
_NUMERAL = re.compile(rf"{_NUMERAL_START}(\d*){_NUMERAL_END}")
_CHINESE_FORMATS = ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand")
_LEAST_RISE = 4  # Half-points. Less is someone lining up two fonts.
_DEEPEST_STYLE = 20
# The symbols that change what a figure or a form says. Any other is shown as a character that could not be read.
_SYMBOLS = {
    "Symbol": str.maketrans(
        "abcdefghiklmnpqrstwDFGSW-\xa3\xa5\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb", "αβχδεφγηικλμνπθρστωΔΦΓΣΩ−≤∞→°±≥×•÷≠≈"
    ),
    "Wingdings": str.maketrans("o\xa8\xe0\xfb\xfc\xfd\xfe", "☐☐→✗✓☒☑"),
    "Wingdings 2": str.maketrans("PRT\xa3", "✓☑☒☐"),
}


def children(element: Element | None) -> list[Element]:
    return [] if element is None else list(element.iterchildren("{*}*"))


def _attribute(element: Element, name: str) -> str | None:
    """In whichever namespace: a Strict file has other ones."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), None)


def value_of(element: Element | None) -> str | None:
    return None if element is None else _attribute(element, "val")


class WordText:
    def __init__(self, styles: Element | None) -> None:
        self._styles = {_attribute(style, "styleId"): style for style in children(styles)}
        self._styles.pop(None, None)
        self.had_hidden_text = False

    def mend(self, part: Element) -> None:
        for symbol in list(part.iter("{*}noBreakHyphen", "{*}sym")):
            _spell_out(symbol)
        for paragraph in part.iter("{*}p"):
            style = value_of(paragraph.find("{*}pPr/{*}pStyle"))
            for run in paragraph.iter("{*}r"):
                if next(run.iterancestors("{*}p")) is paragraph:  # A text box has paragraphs of its own.
                    self._mend_run(run, style)

    def _mend_run(self, run: Element, paragraph_style: str | None) -> None:
        own = run.find("{*}rPr")
        if own is None and paragraph_style is None:
            return
        styles = (None if own is None else value_of(own.find("{*}rStyle")), paragraph_style)
        layers = [own, *(properties for style in styles for properties in self._inherited(style))]

        def setting(name: str) -> Element | None:
            found = (layer.find(f"{{*}}{name}") for layer in layers if layer is not None)
            return next((element for element in found if element is not None), None)

        vanish, alignment, rise = setting("vanish"), value_of(setting("vertAlign")), value_of(setting("position"))
        for text in run.iterchildren("{*}t"):
            words = text.text or ""
            is_lifted_figure = (
                words.isdigit() and len(words) < 3 and (rise or "").isdigit() and int(rise or 0) >= _LEAST_RISE
            )
            if vanish is not None and value_of(vanish) not in ("0", "false", "off"):
                self.had_hidden_text |= bool(words.strip())
                text.text = ""
            elif alignment == "superscript" or is_lifted_figure:
                text.text = raised(words)
            elif alignment == "subscript":
                text.text = lowered(words)

    def _inherited(self, style_id: str | None) -> Iterator[Element | None]:
        for _ in range(_DEEPEST_STYLE):
            if (style := self._styles.get(style_id)) is None:
                return
            yield style.find("{*}rPr")
            style_id = value_of(style.find("{*}basedOn"))

    @staticmethod
    def lines_of(part: Element) -> Iterator[str]:
        """Of a header or a footer, which anydoc does not read."""
        etree.strip_elements(part, "{*}Fallback", "{*}del", "{*}pPr")
        for paragraph in part.iter("{*}p"):
            pieces = paragraph.iter("{*}t", "{*}tab", "{*}ptab", "{*}br")
            own = (piece for piece in pieces if next(piece.iterancestors("{*}p")) is paragraph)
            yield "".join(piece.text or "" if etree.QName(piece).localname == "t" else " " for piece in own)

    @staticmethod
    def with_numerals_marked(numbering: Element) -> Element:
        """anydoc counts 第十二条 as 第12条. The marks let `in_chinese_numerals` put that right."""
        for definition in numbering.iter("{*}abstractNum", "{*}num"):
            levels = list(definition.iter("{*}lvl"))
            chinese = [level for level in levels if value_of(level.find("{*}numFmt")) in _CHINESE_FORMATS]
            counters = [f"%{int(_attribute(level, 'ilvl') or 0) + 1}" for level in chinese]
            for level in levels:
                if level.find("{*}isLgl") is None and (pattern := level.find("{*}lvlText")) is not None:
                    for name, written in pattern.items():
                        for counter in counters:
                            written = written.replace(counter, f"{_NUMERAL_START}{counter}{_NUMERAL_END}")
                        pattern.set(name, written)
        return numbering


def _spell_out(symbol: Element) -> None:
    code, font = _attribute(symbol, "char"), _attribute(symbol, "font") or ""
    if code is None:
        character = "-"
    elif int(code, 16) > 0xFF and not code.upper().startswith("F0"):
        character = chr(int(code, 16))
    else:
        character = chr(_SYMBOLS.get(font, {}).get(int(code, 16) & 0xFF, 0xFFFD))
    symbol.tag = f"{{{etree.QName(symbol).namespace}}}t"
    symbol.text = character


def in_chinese_numerals(text: str) -> str:
    return _NUMERAL.sub(lambda found: _chinese(int(found[1])) if 0 < len(found[1]) < 5 else found[1], text)


def _chinese(number: int) -> str:
    places = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
    written = "".join("零" if digit == "0" else "零一二三四五六七八九"[int(digit)] + unit for digit, unit in places)
    return re.sub("^一十", "十", re.sub("零+", "零", written).strip("零")) or "零"
