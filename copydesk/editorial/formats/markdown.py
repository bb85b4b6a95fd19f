"""An `md` file is the draft itself. This finds where CommonMark or GitHub would give it another meaning."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.cells import cell_len

from copydesk.common.language import CJK
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.problems import Output, Problem, around, first_line
from copydesk.editorial.markdown.dialect.brackets import LINE_BREAK
from copydesk.editorial.markdown.dialect.inline import parts_of
from copydesk.editorial.markdown.dialect.marks import NEVER_OPENS, PRODUCT
from copydesk.editorial.markdown.dialect.tables import has_bare_pipe
from copydesk.editorial.markdown.tree import Node, plain_text

_COMMONMARK = MarkdownIt().enable("strikethrough")
_MAY_DIFFER = re.compile(r"[*_~<\\$]")
_CODE_OR_ADDRESS = re.compile(r"\\.|``.+?``|`[^`]++`|]\([^\s()]*+\)|https?://[!-~]++")
_TILDE = regex.compile(r"(?<!~)~(?!~)")
_PUNCTUATION = regex.compile(r"[\p{P}$+<=>^`|~]")
_DEFINITION = re.compile(r"\[[^][^][^][]{0,999}]:")
_TAG = re.compile(r"<[^<>\n]{0,80}>?")
_LINK = re.compile(r"(?:https?|ftps?|mailto|tel):", re.IGNORECASE)
_SENTENCE_END = re.compile(r"""[.!?:。！？：]["'”’)）」]?(?:\[\d+])*$""")
_SHORTEST_WRAPPED_LINE = 60  # In columns. Prose that is wrapped at a margin loses nothing when it is joined.
_LONGEST_COUPLET = 32  # Two lines of seven characters, with their stops.


def write(document: Document, date: datetime) -> Output:
    return Output(document.markdown.encode(), list(_in_other_renderers(document)))


def _in_other_renderers(document: Document) -> Iterator[Problem]:
    for passage in document.parsed.whole.passages():
        if passage.kind == "cell" and has_bare_pipe(passage.source):
            yield Problem("format.md_cells", first_line(passage.source))
        if passage.kind == "paragraph" and _is_taken_for_a_definition(passage.source):
            yield Problem("format.md_definition", first_line(passage.source))
        elif line := _line_that_would_be_joined(passage):
            yield Problem("format.md_lines", line)
        if _MAY_DIFFER.search(passage.source):
            yield from _within_lines(passage)
    for node in document.parsed.whole.walk():
        if node.kind == "ordered_list" and node.source:
            opening = next((passage.source for passage in node.children[0].passages()), "")
            yield Problem("format.md_numbers", first_line(opening or node.source))


def _is_taken_for_a_definition(source: str) -> bool:
    if not _DEFINITION.match(source):
        return False
    env: dict[str, object] = {}
    _COMMONMARK.parse(source[:2000], env)
    return "references" in env


def _within_lines(passage: Node) -> Iterator[Problem]:
    source = passage.source
    tokens = [token for part in parts_of(source) for token in _COMMONMARK.parseInline(part)[0].children or ()]
    shown = "".join("\n" if token.type.endswith("break") else token.content for token in tokens)
    formulas = [node.source for node in passage.walk() if node.kind == "maths"]
    # GitHub typesets what is between dollars. Elsewhere it survives unless it holds marks of Markdown.
    if broken := next(
        (formula for formula in formulas[:20] if _without_spaces(formula) not in _without_spaces(shown)), None
    ):
        yield Problem("format.md_maths", first_line(broken) if "\n" not in broken else _longest_line(broken))
    elif mark := _mark_that_vanishes(passage, shown):
        yield Problem("format.md_marks", around(source, *mark))
    if tag := _tag_that_vanishes(source, tokens):
        start = source.find(tag)
        yield Problem("format.md_tag", around(source, start, start + len(tag)) if start >= 0 else first_line(source))


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _longest_line(text: str) -> str:
    return first_line(max(text.split("\n"), key=len))


def _mark_that_vanishes(passage: Node, shown: str) -> tuple[int, int] | None:
    prose = _CODE_OR_ADDRESS.sub(lambda found: "x" * len(found[0]), passage.source)
    at_the_gate = plain_text(passage)
    # Any difference in the count is suspect: bold beside Chinese may add asterisks while those of 3*4 vanish.
    changed = {mark for mark in "*_~" if shown.count(mark) != at_the_gate.count(mark)}
    for found in chain(NEVER_OPENS.finditer(prose), PRODUCT.finditer(prose)):
        if found[0][0] in changed:
            return found.span()
    return _tildes_that_pair(prose)


def _tildes_that_pair(prose: str) -> tuple[int, int] | None:
    """GitHub strikes out what is between two single tildes, by the rules of emphasis."""
    opener = None
    for found in _TILDE.finditer(prose):
        before, after = prose[found.start() - 1 : found.start()] or " ", prose[found.end() : found.end() + 1] or " "
        if opener and _is_flanking(inner=before, outer=after):
            return opener.span()
        if _is_flanking(inner=after, outer=before):
            opener = found
    return None


def _is_flanking(inner: str, outer: str) -> bool:
    if _PUNCTUATION.match(inner):
        return outer.isspace() or bool(_PUNCTUATION.match(outer))
    return not inner.isspace()


def _tag_that_vanishes(source: str, tokens: list[Token]) -> str | None:
    for token in tokens:
        if token.type == "html_inline" and not LINE_BREAK.fullmatch(token.content):
            return first_line(token.content)
        if token.markup == "autolink" and token.nesting > 0 and not _LINK.match(str(token.attrs["href"])):
            return first_line(f"<{token.attrs['href']}")
    for line in source.split("\n"):  # At the start of a line, even half a tag begins a block of HTML.
        tag = _TAG.match(line)
        if tag and not LINE_BREAK.match(line) and _COMMONMARK.parse(line[:200])[0].type == "html_block":
            return tag[0]
    return None


def _line_that_would_be_joined(passage: Node) -> str | None:
    """Finds a line of verse, of an address or of a notice that Markdown viewers would join to the next."""
    if not any(node.kind == "break" and node.source == "\n" for node in passage.walk()):
        return None
    for typed in passage.source.split("\n")[:-1]:
        line = typed.strip()
        has_a_break = typed.endswith(("  ", "\\")) or LINE_BREAK.search(line[-6:])
        is_a_lead_in = line.endswith(("**", ":", "："))
        if has_a_break or is_a_lead_in or not 0 < cell_len(line) < _SHORTEST_WRAPPED_LINE:
            continue
        is_a_couplet = CJK.match(line) and "，" in line and cell_len(line) <= _LONGEST_COUPLET
        if is_a_couplet or not _SENTENCE_END.search(line):
            return line
    return None
