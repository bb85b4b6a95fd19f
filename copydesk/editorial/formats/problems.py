"""What a format returns, and the findings for whatever it cannot show as the gate did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from copydesk.editorial.formats.document import Document
from copydesk.models.findings import finding
from copydesk.models.views import Finding

_MOST_OF_A_KIND = 5
# These are reported once, because a poem would have one in each stanza and one decision settles them all.
_SAID_ONCE = ("format.md_lines", "format.md_maths")
_LONGEST_QUOTE = 80
_CONTEXT = 20


class Problem(NamedTuple):
    code: str
    quote: str  # From one line of the draft as it was typed, so that the gate's page finds the place.


class Output(NamedTuple):
    """What a format's `write` function returns."""

    content: bytes
    problems: Sequence[Problem] = ()
    findings: Sequence[Finding] = ()  # These are about the whole file, so they quote no place in the draft.


def findings_for(problems: Iterable[Problem]) -> list[Finding]:
    """A few of each kind are quoted, and the last of them says how many there are."""
    quotes: dict[str, list[str]] = defaultdict(list)
    for problem in dict.fromkeys(problems):
        quotes[problem.code].append(problem.quote)
    findings = []
    for code, all_quotes in quotes.items():
        most = 1 if code in _SAID_ONCE else _MOST_OF_A_KIND
        findings += [finding(code, quote=quote) for quote in all_quotes[:most]]
        if len(all_quotes) > most:
            findings[-1] = finding(code, quote=findings[-1].quote, places=len(all_quotes))
    return findings


def first_line(source: str) -> str:
    return source[:_LONGEST_QUOTE].partition("\n")[0]


def around(source: str, start: int, end: int) -> str:
    before = source[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
    return first_line(before + source[start : end + _CONTEXT]).strip()


def in_any_format(document: Document) -> Iterator[Problem]:
    """Finds markup that is shown as typed, at the gate too, although it was probably meant as markup."""
    for line in document.parsed.too_deep:
        yield Problem("format.nesting", first_line(line))
    strays = [node for node in document.parsed.whole.walk() if node.kind == "text" and node.label]
    has_notes = bool(document.notes) or any(node.text.endswith(":") for node in strays)
    for node in strays:
        if node.text.endswith(":"):
            yield Problem("format.note_unused", node.source)
        elif has_notes or node.label.isdigit():  # Otherwise it may well be a regular expression, such as [^a-z].
            yield Problem("format.note_missing", node.source)


def in_a_plain_title(document: Document) -> Iterator[Problem]:
    """A plain-text title loses meaning if it had a link, an image or strikethrough. Bold and italics do not matter."""
    if any(node.kind in ("link", "image", "s") and node.markup != "autolink" for node in document.heading.walk()):
        yield Problem("format.title", first_line(document.heading.source))


def front_matter(document: Document) -> Iterator[Problem]:
    if typed := document.parsed.front_matter:
        yield Problem("format.front_matter", first_line(typed.partition("\n")[2]))


def images(document: Document, code: str) -> Iterator[Problem]:
    """Those that the package has no picture for."""
    for node in document.images:
        if not document.picture_of(node):
            yield Problem(code, first_line(f"![{node.source}]"))
