"""Fonts that draw another character than the one that is stored: in Symbol, "5 mg" shows as "5 μg"."""

import re
from collections.abc import Iterable

_SYMBOL = (
    " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
_CIRCLED = "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"


def _table(codes: Iterable[int], drawn: str) -> dict[int, str]:
    return dict(zip(codes, drawn, strict=True))


# Of the picture fonts, these are the ticks, boxes, arrows, bullets and circled numbers.
_TABLES = {
    "symbol": _table([*range(0x20, 0x7F), *range(0xA0, 0xFF)], _SYMBOL),
    "wingdings": _table(b'"(*JKLlmnopqruvw\x9e\x9f\xa1\xa7\xa8\xab', "✂☎✉☺😐☹●○■☐☐☐☐◆❖◆·•○▪☐★")
    | _table(b"\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xfb\xfc\xfd\xfe", "➢←→↑↓←→↑↓⇦⇨✗✓☒☑")
    | _table(range(0x80, 0x96), _CIRCLED),
    "wingdings2": _table(b"OPQRST\x97\xa3", "✗✓☒☑☒☒•☐") | _table(range(0x69, 0x7F), _CIRCLED),
    "wingdings3": {},
    "webdings": _table(b"ar", "✓✗"),
}
# A PDF calls it ABCDEF+SymbolMT. "Segoe UI Symbol" is an ordinary font.
_NAME = re.compile(r"(?:[a-z]{6}\+)?(symbol|wingdings[23]?|webdings)(?:mt|regular|,.*)?")
_STORED = re.compile("[!-\x9f\xa1-\xff\uf020-\uf0ff]")
_PRIVATE = re.compile("[\uf020-\uf0ff]")


def as_drawn(text: str, font: str | None, *, only_private: bool = False) -> str:
    """A character that is not known here becomes `�`, which a finding then names."""
    if not font or not (name := _NAME.fullmatch(re.sub("[ -]", "", font.lower()))):
        return text
    table = _TABLES[name[1]]
    return (_PRIVATE if only_private else _STORED).sub(lambda found: table.get(ord(found[0]) & 0xFF, "\ufffd"), text)
