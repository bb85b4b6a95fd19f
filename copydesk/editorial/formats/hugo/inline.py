"""One paragraph, heading or cell as Markdown for Hugo."""

import re
from itertools import groupby

from copydesk.editorial.formats.hugo.escaping import Piece, Role, escaped, is_emphasis_sound
from copydesk.editorial.markdown.dialect.parser import CHECKED
from copydesk.editorial.markdown.emphasis import with_emphasis_mended
from copydesk.editorial.markdown.tree import EMPHASIS, Node, plain_text

_DELIMITERS = {"em": "*", "strong": "**", "s": "~~"}
_BREAK = Piece("\\\n", Role.MARKUP)
_IN_AN_ADDRESS = re.compile(r"[()\\]|&(?=#?\w+;)")
_IN_A_TITLE = re.compile(r'["\\]|&(?=#?\w+;)')


def fence_for(code: str, shortest: int) -> str:
    longest = max(map(len, re.findall("`+", code)), default=0)
    return "`" * max(longest + 1, shortest)


def inline_markdown(passage: Node, *, with_emphasis: bool = True) -> str | None:
    """None if Markdown has no way to nest the emphasis as it is, and its marks would show."""
    pieces = _joined(_InlineWriter(passage.kind, with_emphasis).pieces(passage))
    pieces = escaped(_with_bold_mended(_trimmed(pieces)), passage.kind)
    if not is_emphasis_sound(pieces):
        return None
    markdown = "".join(piece.text for piece in pieces)
    return markdown.replace("|", "\\|") if passage.kind == "cell" else markdown


class _InlineWriter:
    def __init__(self, within: str, with_emphasis: bool) -> None:
        self._within, self._with_emphasis = within, with_emphasis

    def pieces(self, parent: Node, role: Role = Role.TEXT) -> list[Piece]:
        return [piece for node in parent.children for piece in self._pieces_of(node, role)]

    def _pieces_of(self, node: Node, role: Role) -> list[Piece]:
        match node.kind:
            case "text":
                return [Piece(node.text, role)]
            case "break":  # Hugo leaves out <br>, and nothing else ends a line in a cell or a heading.
                return [_BREAK if self._within == "paragraph" else Piece(" ", role)]
            case "code":
                return [Piece(node.text, Role.CODE)]
            case "checkbox":
                return [Piece("[x]" if node.text == CHECKED else "[ ]", Role.MARKUP)]
            case "note_ref":
                return [Piece(f"[^{node.number}]", Role.MARKUP)]
            case "link" if node.markup == "autolink" and plain_text(node) == node.address.removeprefix("mailto:"):
                return [Piece(f"<{plain_text(node)}>", Role.MARKUP)]
            case "link":
                return [Piece("[", Role.MARKUP), *self.pieces(node, Role.LABEL), _target(node)]
            case "image":
                return [Piece("![", Role.MARKUP), Piece(node.text, Role.LABEL), _target(node)]
            case "em" | "strong" if self._within == "heading" and _holds_an_extension(node):
                return self.pieces(node, role)
            case kind if kind in EMPHASIS and self._with_emphasis:
                delimiter = _DELIMITERS[kind]
                return [Piece(delimiter, Role.OPENER), *self.pieces(node, role), Piece(delimiter, Role.CLOSER)]
            case _:
                return self.pieces(node, role)


def _holds_an_extension(node: Node) -> bool:
    """Hugo 0.111, which Debian 12 has, fails the whole build on these inside a heading's emphasis."""
    return any(inner.kind in ("note_ref", "s") for inner in node.walk())


def _target(node: Node) -> Piece:
    address = _IN_AN_ADDRESS.sub(r"\\\g<0>", node.address)
    if not node.title:
        return Piece(f"]({address})", Role.MARKUP)
    title = _IN_A_TITLE.sub(r"\\\g<0>", " ".join(node.title.split()))
    return Piece(f']({address or "<>"} "{title}")', Role.MARKUP)


def _joined(pieces: list[Piece]) -> list[Piece]:
    """Neighbouring texts become one. So do neighbouring spans of code, whose backticks would run together."""
    joined: list[Piece] = []
    for role, group in groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.role):
        if role in (Role.TEXT, Role.LABEL):
            joined.append(Piece("".join(piece.text for piece in group), role))
        elif role is Role.CODE:
            joined.append(Piece(_code_span("".join(piece.text for piece in group)), role))
        else:
            joined += group
    return joined


def _trimmed(pieces: list[Piece]) -> list[Piece]:
    """Spaces at the start of a line show nothing, but they would hide what it begins with from the escaping."""
    trimmed: list[Piece] = []
    for piece in pieces:
        is_at_line_start = not trimmed or trimmed[-1] == _BREAK
        text = piece.text.lstrip(" \t") if is_at_line_start else piece.text
        if text:
            trimmed.append(Piece(text, piece.role))
    while trimmed and trimmed[-1] == _BREAK:  # There, the backslash would show.
        trimmed.pop()
    return trimmed


def _code_span(code: str) -> str:
    is_padded = code.startswith(" ") and code.endswith(" ") and not code.isspace()
    padding = " " if is_padded or code.startswith("`") or code.endswith("`") else ""
    fence = fence_for(code, shortest=1)
    return f"{fence}{padding}{code}{padding}{fence}"


def _with_bold_mended(pieces: list[Piece]) -> list[Piece]:
    """`**注意：**这里` becomes `**注意**：这里`, which reads better in the file than an entity for 这 would."""
    mended = [Piece("", Role.TEXT), *pieces, Piece("", Role.TEXT)]
    for at in range(2, len(mended) - 2):
        before, opener, words, closer, after = mended[at - 2 : at + 3]
        is_bold = opener == Piece("**", Role.OPENER) and closer == Piece("**", Role.CLOSER)
        if not (is_bold and before.role is words.role is after.role is Role.TEXT):
            continue
        left, right = before.text[-1:], after.text[:1]
        if "*" not in left + words.text + right:
            left, inside, right = with_emphasis_mended(f"{left}**{words.text}**{right}").split("**")
            mended[at - 2] = Piece(before.text[:-1] + left, Role.TEXT)
            mended[at] = Piece(inside, Role.TEXT)
            mended[at + 2] = Piece(right + after.text[1:], Role.TEXT)
    return [piece for piece in mended if piece.text]
