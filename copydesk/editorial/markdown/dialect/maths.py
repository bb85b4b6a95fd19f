"""TeX is kept as it was typed, with its delimiters. Markdown would take its backslashes, asterisks and underscores."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import getLine
from markdown_it.rules_inline import StateInline

# No alternative reads past the next opening delimiter, so a text that is full of them takes linear time.
FORMULA = re.compile(
    r"""
      \\\( (?P<round> (?:[^\\`]|\\[^()])++ ) \\\)
    | \\\[ (?P<square> (?:[^\\`]|\\[^][])++ ) \\]
    | (?<!\$) \$\$ (?P<double> (?:[^$`\\]|\\[^`])++ ) \$\$
    | (?<![$A-Za-z\d]) \$ (?!\s) (?P<single> [^$`\n]++ ) (?<![\s\\]) \$ (?![$A-Za-z\d])
    """,
    re.VERBOSE,
)
_SIGN = re.compile(r"\\[A-Za-z{]|(?<!\\)[\^_=+*<>{]")
_TEX = re.compile(r"\\[A-Za-z{]|[\^_=]")
_ALGEBRA = re.compile(r"\d++[a-z]|\d*+[a-z] ?[-/] ?\d*+[a-z]?")  # As in 2x and x - y.
_WORDS = re.compile(r"[A-Za-z]{2} [A-Za-z]{2}|[\u3040-\u9fff]")
_MARKDOWN = re.compile(r"\*\*|]\(|\[\^")
_CLOSERS = {"\\[": "\\]", "$$": "$$"}


def maths(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.before("escape", "maths", _inline)
    markdown.block.ruler.after("fence", "display_maths", _display, {"alt": ["paragraph", "reference", "blockquote"]})


def _is_maths(found: re.Match[str]) -> bool:
    r"""The same delimiters serve for escapes and for prices: \[1\], \(see above\), $5 and $10."""
    if inside := found["round"]:
        return bool(_SIGN.search(inside)) or not _WORDS.search(inside)
    if inside := found["square"]:
        is_padded = inside[0].isspace() and not inside.isspace()
        return is_padded or bool(_SIGN.search(inside) or _ALGEBRA.fullmatch(inside))
    inside = found["double"] or found["single"]
    if inside[0].isdigit() or _MARKDOWN.search(inside) or _WORDS.search(inside):
        return bool(_TEX.search(inside)) and "](" not in inside
    return bool(_SIGN.search(inside))


def _inline(state: StateInline, silent: bool) -> bool:
    found = FORMULA.match(state.src, state.pos, state.posMax)
    if not found or not _is_maths(found):
        return False
    if not silent:
        state.push("maths", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _display(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A formula on several lines, of which one may begin with a minus or be a lone equals sign."""
    first = getLine(state, start).strip()
    closer = _CLOSERS.get(first[:2])
    if closer is None or closer in first[2:] or state.is_code_block(start):
        return False
    if closer == "$$" and first != "$$" and not _TEX.search(first):  # As in "$$ for two, with wine".
        return False
    last = _closing_line(state, start, end, closer)
    if last is None:
        return False
    if not silent:
        state.line = last + 1
        token = state.push("display_maths", "", 0)
        token.map = [start, state.line]
        token.content = "\n".join(getLine(state, number).strip() for number in range(start, state.line))
    return True


def _closing_line(state: StateBlock, start: int, end: int, closer: str) -> int | None:
    for number in range(start + 1, end):
        line = getLine(state, number).strip()
        if not line and getLine(state, start).strip() in _CLOSERS and not state.isEmpty(number - 1):
            continue  # TeX allows no empty line here, but models write them.
        if not line or line.startswith(("```", "#")) or state.sCount[number] < state.blkIndent:
            return None
        if line.rstrip(".,;。，；").endswith(closer):
            return number
        if closer in line or line[:2] in _CLOSERS:
            return None
    return None
