"""What angle brackets and square brackets mean. Where CommonMark would hide text in them, it stays text."""

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline, autolink

LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_BR_AS_A_WORD = re.compile(r"(?<=\w )<br ?/?>(?= \w|[,.])|<br ?/?>(?= ?(?:标签|標籤|元素))", re.IGNORECASE)
_AUTOLINK = re.compile(r"<(?:https?://|ftps?://|mailto:|tel:|[^\s<>:@]++@)", re.IGNORECASE)
_CITATION = re.compile(r"\[\d{1,3}](?!\(|\[[^\d^])")
_DEFINITION = re.compile(
    r"\[(?P<label>(?:[^][\\]|\\.){1,999}+)]:\s*+(?:<|[A-Za-z][A-Za-z\d+.-]*+:|[/#]|\S*[./][A-Za-z]|[\w-]++/)"
)
_MOST_LINES_OF_A_DEFINITION = 3


def brackets(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.before("autolink", "line_break", _line_break)
    markdown.inline.ruler.at("autolink", _autolink)
    markdown.inline.ruler.before("link", "citation", _citation)
    markdown.block.ruler.at("reference", _definition)


def _line_break(state: StateInline, silent: bool) -> bool:
    """`<br>` is the only way to end a line in a cell. In "the <br> tag" it is a word."""
    found = LINE_BREAK.match(state.src, state.pos, state.posMax)
    if not found or (not state.env.get("in_cell") and _BR_AS_A_WORD.match(state.src, state.pos)):
        return False
    if not silent:
        state.push("hardbreak", "br", 0).markup = found[0]
    state.pos = found.end()
    return True


def _autolink(state: StateInline, silent: bool) -> bool:
    """CommonMark takes any scheme, which would make links of <std::string> and <T:Clone>."""
    return bool(_AUTOLINK.match(state.src, state.pos)) and autolink(state, silent)


def _citation(state: StateInline, silent: bool) -> bool:
    """With `[1]: https://…` below it, CommonMark drops the brackets, and 50[1] reads 501."""
    found = None if silent else _CITATION.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    state.pending += found[0]
    state.pos = found.end()
    return True


def _definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A link's definition must have an address, unlike `[1]: Ledger`. It leaves a token, in case no link uses it."""
    last = min(start + _MOST_LINES_OF_A_DEFINITION, state.lineMax)
    found = _DEFINITION.match(state.src, state.bMarks[start] + state.tShift[start], state.eMarks[last - 1])
    if not found:
        return False
    # The library's rule reads to the end of the paragraph, which for a long list of definitions is quadratic.
    line_max, state.lineMax = state.lineMax, last
    is_definition = reference(state, start, end, silent)
    state.lineMax = line_max
    if is_definition and not silent:
        token = state.push("definition", "", 0)
        token.map = [start, state.line]
        token.content = state.getLines(start, state.line, state.blkIndent, False).strip()
        token.meta = {"label": normalizeReference(found["label"])}
    return is_definition
