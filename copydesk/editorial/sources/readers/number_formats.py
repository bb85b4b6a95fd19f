"""A spreadsheet's numbers as their formats show them.

anydoc formats figures, once a code is spelled as it expects. It gives every date in full, so Babel writes those.
"""

import io
import re
import zipfile
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from itertools import takewhile
from xml.sax.saxutils import quoteattr

import anydoc
from babel.dates import format_datetime

Formatted = tuple[float, str]  # A value, and its format's code.

# A file may give only a format's number. These are the ones that openpyxl lacks or has wrong.
_BUILT_IN = {
    **dict.fromkeys((27, 36, 50, 52, 57), "yyyy年m月"),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), "m月d日"),
    **dict.fromkeys((34, 55), "上午/下午h时mm分"),
    **dict.fromkeys((35, 56), "上午/下午h时mm分ss秒"),
    30: "yyyy-mm-dd",
    31: "yyyy年m月d日",
    32: "h时mm分",
    33: "h时mm分ss秒",
    44: '"$"#,##0.00;("$"#,##0.00);"$"-',
    47: "mm:ss.0",
}
_TOKEN = re.compile(
    r'"[^"]*"|[\\!_*].|\[[^]]*]|G/通用格式|General|AM/PM|A/P|上午/下午|E[+-]|(?<=s)\.0+|a{3,}|y+|e+|m+|d+|h+|s+|.',
    re.IGNORECASE | re.DOTALL,
)
_DATE_PART = re.compile(r"a{3,}|y+|e+|m+|d+|h+|s+")
_ELAPSED = re.compile(r"\[(h+|m+|s+)]", re.IGNORECASE)
_DIGIT_PLACES = {"0", "#", "?"}
_FIRST_OWN_FORMAT = 164
_IN_BABEL = {"ddd": "EEE", "dddd": "EEEE", "aaa": "EEEEE", "aaaa": "EEEE", "y": "yy", "yy": "yy"}
_HALVES_OF_THE_DAY = ("am/pm", "a/p", "上午/下午")
_WHOLE_DATE = "yyyy-MM-dd"
_LAST_DAY = 2_957_000  # Late in the year 9999, counted from 1904.
_SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def built_in(number: int, *, in_chinese: bool = False) -> str:
    """The sign of a built-in currency format is that of the computer which shows it."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS  # It is slow to import, and few files come here.

    code = _BUILT_IN.get(number) or BUILTIN_FORMATS.get(number, "General")
    return code.replace("$", "¥") if in_chinese else code


def shown(numbers: Iterable[Formatted], *, from_1904: bool = False) -> dict[Formatted, str]:
    wanted = set(numbers)
    dates = {(value, code) for value, code in wanted if is_a_date(code) and 0 <= value < _LAST_DAY}
    figures = wanted - dates
    texts = _by_anydoc([*figures, *((-value, code) for value, code in figures if value < 0)])
    for value, code in figures:
        text = texts[value, code]
        # This format shows a negative number only by its colour, which text cannot keep.
        if value < 0 and text == texts[-value, code] and re.search("[1-9]", text):
            texts[value, code] = f"-{text}"
    return texts | {(value, code): _date(value, code, from_1904) for value, code in dates}


@cache
def is_ordinary(code: str) -> bool:
    """Whether anydoc formats every non-negative number correctly with this code as it is."""
    if is_a_date(code):
        return _babel_pattern(code) == _WHOLE_DATE
    return _for_anydoc(code) == code


@cache
def is_a_date(code: str) -> bool:
    tokens = _TOKEN.findall(code)
    has_date_parts = any(_DATE_PART.fullmatch(token.lower()) for token in tokens)
    return has_date_parts and not _ELAPSED.search(code) and _DIGIT_PLACES.isdisjoint(tokens)


def _date(serial: float, code: str, from_1904: bool) -> str:
    # Excel counts a 29 February in 1900.
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if serial < 60 else 30)  # noqa: DTZ001
    moment = epoch + timedelta(seconds=round(serial * 86_400, 3 if ".0" in code else 0))
    in_chinese = re.search(r"aaa|上午|-0?804]", code, re.IGNORECASE) and not re.search("AM/PM", code, re.IGNORECASE)
    return format_datetime(moment, _babel_pattern(code), locale="zh" if in_chinese else "en").strip()


@cache
def _babel_pattern(code: str) -> str:
    tokens = list(takewhile(lambda token: token != ";", _TOKEN.findall(code)))
    lowered = [token.lower() for token in tokens]
    parts = [at for at, token in enumerate(lowered) if _DATE_PART.fullmatch(token)]
    initials = f" {''.join(lowered[at][0] for at in parts)} "
    fields = {at: "a" for at, token in enumerate(lowered) if token in _HALVES_OF_THE_DAY}
    hour = "h" if fields else "H"
    for order, at in enumerate(parts):
        token, is_in_a_time = lowered[at], initials[order] == "h" or initials[order + 2] == "s"
        if token[0] == "m":
            fields[at] = token[:2] if is_in_a_time else token[:5].upper()
        else:
            fields[at] = _IN_BABEL.get(token[:4], "yyyy" if token[0] in "ye" else token[:2]).replace("h", hour)
    fields |= {at: "." + "S" * len(token[1:4]) for at, token in enumerate(tokens) if token.startswith(".0")}
    pattern = "".join(
        fields.get(at) or re.sub("[A-Za-z]+", r"'\g<0>'", _literal(token).replace("'", "’"))
        for at, token in enumerate(tokens)
    ).replace("''", "")
    # 3/4/25 is March in one country and April in the next.
    return re.sub(r"(?:[yMd]{1,2}|yyyy)([-/.])[Md]{1,2}\1(?:yyyy|[yMd]{1,2})(?![yMd])", _WHOLE_DATE, pattern)


def _literal(token: str) -> str:
    if token[0] in "[_*":
        return ""
    return token[1:-1] if token[0] == '"' else token[-1]


def _for_anydoc(code: str) -> str:
    """Chinese Excel escapes with `!`, needs no quotes around its own characters, and has its own word for General."""

    tokens = _TOKEN.findall(code)
    letters_are_text = not _DIGIT_PLACES.isdisjoint(tokens)

    def respelled(token: str) -> str:
        if token == "G/通用格式":
            return "General"
        if token.lower().startswith(("[dbnum", "[natnum")):
            return ""
        if token[0] == "!":
            return f"\\{token[-1]}"
        is_a_letter = letters_are_text and token.isalpha() and token.lower() != "general"
        return f'"{token}"' if is_a_letter or not token[0].isascii() else token

    return "".join(map(respelled, tokens))


def _by_anydoc(numbers: list[Formatted]) -> dict[Formatted, str]:
    """anydoc formats only the cells of a workbook, so this builds one with a row for each number."""
    if not numbers:
        return {}
    styles = {code: style for style, code in enumerate({code for _, code in numbers}, 1)}
    spelled = dict(enumerate(map(_for_anydoc, styles), _FIRST_OWN_FORMAT))
    codes = "".join(f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>' for number, code in spelled.items())
    uses = "".join(f'<xf numFmtId="{number}"/>' for number in spelled)
    rows = "".join(
        f'<row r="{row}"><c r="A{row}"><v>0</v></c><c r="B{row}" s="{styles[code]}"><v>{value!r}</v></c></row>'
        for row, (value, code) in enumerate(numbers, 1)
    )
    sheet = f'<sheet xmlns:r="{_RELATIONS}" name="A" sheetId="1" r:id="worksheet"/>'
    parts = {
        "_rels/.rels": _relationships(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relationships(worksheet="sheet.xml", styles="styles.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{_SHEETS}"><sheets>{sheet}</sheets></workbook>',
        "xl/sheet.xml": f'<worksheet xmlns="{_SHEETS}"><sheetData>{rows}</sheetData></worksheet>',
        "xl/styles.xml": (
            f'<styleSheet xmlns="{_SHEETS}"><numFmts>{codes}</numFmts><cellXfs><xf/>{uses}</cellXfs></styleSheet>'
        ),
    }
    with zipfile.ZipFile(book := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    (table,) = (block.table for block in anydoc.to_document(book.getvalue(), "xlsx").blocks if block.table)
    return {number: _text_in(row[1:]) for number, row in zip(numbers, table.grid, strict=True)}


def _relationships(**targets: str) -> str:
    each = (f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    package = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{package}">{"".join(each)}</Relationships>'


def _text_in(slots: list[anydoc.CellSlot]) -> str:
    blocks = (block for slot in slots if slot.cell for block in slot.cell.blocks)
    return "".join(inline.text or "" for block in blocks for inline in block.content or ()).strip()
