"""Rewrites the Word text that depends on formatting: hidden and raised runs, symbols, fields and numbering."""

import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import takewhile

from lxml import etree

from copydesk.editorial.sources.readers.elements import (
    Element,
    added,
    attribute,
    children,
    is_on,
    name_of,
    remove,
    tag_like,
    value_of,
)
from copydesk.editorial.sources.readers.superscripts import lowered, raised
from copydesk.editorial.sources.readers.symbol_fonts import as_drawn

_NUMERAL_START, _NUMERAL_END = "\ufdd4", "\ufdd5"
_NUMERAL = re.compile(rf"{_NUMERAL_START}(\d*){_NUMERAL_END}")
_CHINESE_FORMATS = ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand")
_LEAST_RISE = 4  # In half-points. A smaller shift is only there to line up two fonts.
_DEEPEST_STYLE = 20
_LONGEST_FIELD = 500
_PHONETIC_FIELD = re.compile(r"\s*EQ\b.*\\o\s?(?:\\a\w)?\(\\s\s?\\up ?\d+\(.*\)[,;](.*)\)\s*", re.IGNORECASE)


class WordText:
    def __init__(self, styles: Element | None) -> None:
        self._styles = {attribute(style, "styleId"): style for style in children(styles)}
        self._styles.pop(None, None)
        self.had_hidden_text = False

    def rewrite(self, part: Element) -> None:
        _accept_deletions(part)
        for ruby in list(part.iter("{*}ruby")):
            _keep_the_base_text(ruby)
        for mark in list(part.iter("{*}fldChar")):
            if attribute(mark, "fldCharType") == "begin":
                _spell_out_field(mark)
        for paragraph in part.iter("{*}p"):
            style = value_of(paragraph.find("{*}pPr/{*}pStyle"))
            for run in paragraph.iter("{*}r"):
                if next(run.iterancestors("{*}p")) is paragraph:  # A text box has paragraphs of its own.
                    self._rewrite_run(run, style)

    def _rewrite_run(self, run: Element, paragraph_style: str | None) -> None:
        own = run.find("{*}rPr")
        symbols = list(run.iterchildren("{*}noBreakHyphen", "{*}sym"))
        for symbol in symbols:
            _spell_out(symbol)
        if own is None and paragraph_style is None:
            return
        styles = (None if own is None else value_of(own.find("{*}rStyle")), paragraph_style)
        layers = [own, *(properties for style in styles for properties in self._inherited(style))]

        def setting(name: str) -> Element | None:
            found = (layer.find(f"{{*}}{name}") for layer in layers if layer is not None)
            return next((element for element in found if element is not None), None)

        vanish, alignment, rise = setting("vanish"), value_of(setting("vertAlign")), value_of(setting("position"))
        fonts = [layer.find("{*}rFonts") for layer in layers if layer is not None]
        font = next(filter(None, (attribute(each, name) for each in fonts for name in ("asciiTheme", "ascii"))), None)
        for text in run.iterchildren("{*}t"):
            words = text.text = as_drawn(text.text or "", None if text in symbols else font)
            is_lifted_figure = (
                words.isdigit() and len(words) < 3 and (rise or "").isdigit() and int(rise or 0) >= _LEAST_RISE
            )
            if is_on(vanish):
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
        """The lines of a header or a footer, which anydoc does not read."""
        etree.strip_elements(part, "{*}Fallback", "{*}del", "{*}pPr")
        for paragraph in part.iter("{*}p"):
            pieces = paragraph.iter("{*}t", "{*}tab", "{*}ptab", "{*}br")
            own = (piece for piece in pieces if next(piece.iterancestors("{*}p")) is paragraph)
            yield "".join(piece.text or "" if name_of(piece) == "t" else " " for piece in own)

    @staticmethod
    def with_numerals_marked(numbering: Element) -> Element:
        """anydoc counts 第十二条 as 第12条. The marks let `in_chinese_numerals` put that right."""
        for definition in numbering.iter("{*}abstractNum", "{*}num"):
            levels = list(definition.iter("{*}lvl"))
            chinese = [level for level in levels if value_of(level.find("{*}numFmt")) in _CHINESE_FORMATS]
            counters = [f"%{int(attribute(level, 'ilvl') or 0) + 1}" for level in chinese]
            for level in levels:
                if level.find("{*}isLgl") is None and (pattern := level.find("{*}lvlText")) is not None:
                    for name, written in pattern.items():
                        for counter in counters:
                            written = written.replace(counter, f"{_NUMERAL_START}{counter}{_NUMERAL_END}")
                        pattern.set(name, written)
        return numbering


def _spell_out(symbol: Element) -> None:
    code = attribute(symbol, "char")
    symbol.tag = tag_like(symbol, "t")
    if code is None:
        symbol.text = "-"
    else:
        number = int(code, 16)
        if number <= 0xFF:  # A one-byte code is a position in the font, which Unicode maps to its private use area.
            number += 0xF000
        symbol.text = as_drawn(chr(number), attribute(symbol, "font"), only_private=True)


def _keep_the_base_text(ruby: Element) -> None:
    """A phonetic guide stands above its text, inside a run that may have text of its own."""
    outer, following = next(ruby.iterancestors()), list(ruby.itersiblings())
    rest = outer.makeelement(outer.tag)
    rest.extend([*deepcopy(outer.findall("{*}rPr")), *following])
    for run in reversed([*children(ruby.find("{*}rubyBase")), rest]):
        outer.addnext(run)
    remove(ruby)


def _spell_out_field(start: Element) -> None:
    """These fields store no result: a form's check box and list, and a phonetic guide of the older kind."""
    run, text = next(start.iterancestors()), None
    if (box := start.find("{*}ffData/{*}checkBox")) is not None:
        state = box.find("{*}checked")
        text = "[x] " if is_on(box.find("{*}default") if state is None else state) else "[ ] "
    elif (choices := start.find("{*}ffData/{*}ddList")) is not None:
        chosen = int(value_of(choices.find("{*}result")) or value_of(choices.find("{*}default")) or 0)
        text = "".join(value_of(entry) or "" for entry in choices.findall("{*}listEntry")[chosen : chosen + 1])
    else:
        runs = [run, *takewhile(lambda each: each.find("{*}fldChar") is None, run.itersiblings())]
        code = "".join(piece.text or "" for each in runs for piece in each.iterfind("{*}instrText"))
        text = found[1] if (found := _PHONETIC_FIELD.fullmatch(code[:_LONGEST_FIELD])) else None
    if text:
        spelled = run.makeelement(run.tag)
        run.addprevious(spelled)
        added(spelled, "t", text=text).set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _accept_deletions(part: Element) -> None:
    """A paragraph whose end was deleted runs into the next, and takes no number of its own."""
    for row in part.findall(".//{*}trPr/{*}del/../.."):
        remove(row)
    for paragraph in list(part.iter("{*}p")):
        if all(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{change}") is None for change in ("del", "moveFrom")):
            continue
        kept = [each for each in children(paragraph) if name_of(each) not in ("pPr", "del", "moveFrom")]
        following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
        if following is not None and name_of(following) == "p":
            start = len(following.findall("{*}pPr"))
            following[start:start] = kept
            remove(paragraph)
        elif not any(each.find(".//{*}t") is not None for each in kept):
            etree.strip_elements(paragraph, "{*}pPr")


def in_chinese_numerals(text: str) -> str:
    return _NUMERAL.sub(lambda found: _chinese(int(found[1])) if 0 < len(found[1]) < 5 else found[1], text)


def _chinese(number: int) -> str:
    places = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
    written = "".join("零" if digit == "0" else "零一二三四五六七八九"[int(digit)] + unit for digit, unit in places)
    return re.sub("^一十", "十", re.sub("零+", "零", written).strip("零")) or "零"
