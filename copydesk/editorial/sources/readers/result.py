"""What a reader returns: a document's text, its metadata, and the parts that could not be read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from copydesk.common import limits
from copydesk.common.text import excerpt, without_controls

Kind = Literal["text", "html", "pdf", "office", "draft"]  # A draft is a docx that is read as Markdown.
GapKind = Literal[
    "scan",
    "garbled",
    "characters",
    "hidden_text",
    "hidden_cells",
    "hidden_slides",
    "comments",
    "pictures",
    "objects",
    "formulas",
    "download",
]

# Why a document is refused. Each follows the document's name.
REFUSALS = {
    "kind": "is not Markdown, text, HTML, PDF, docx, xlsx or pptx; save it as one of those",
    "size": f"is over {limits.SOURCE_FILE_BYTES // limits.MIB} MiB; take out the part that matters",
    "broken": "cannot be read, since it is damaged or is not what its name says; open it, and save it again",
    "password": "needs a password; save a copy without one",
    "scan": "has no text but a line or two, so it is probably a scan; run OCR on it first",
    "garbled": "has only garbled text; save it again as UTF-8 or, if it is a PDF, run OCR on it",
    "scripted": "shows its text only by running a script; print it to a PDF, or paste its text",
    "empty": "has no text in it",
    "demanding": (
        f"takes more than {limits.READING_SECONDS} s or {limits.CONFINED_MEMORY_BYTES // limits.MIB:,} MiB to read; "
        "take out the part that matters"
    ),
}


class Unreadable(Exception):
    """`why` is a key of REFUSALS."""

    def __init__(self, why: str) -> None:
        super().__init__(REFUSALS[why])
        self.why = why


@dataclass(frozen=True)
class Gap:
    """A part of a document that is not in its text. Each becomes a finding."""

    kind: GapKind
    where: str = ""


@dataclass(frozen=True)
class Reading:
    text: str
    title: str | None = None
    author: str | None = None
    date: str | None = None
    pages: list[int] = field(default_factory=list)  # Where each page or slide begins in the text.
    gaps: list[Gap] = field(default_factory=list)
    cut: bool = False


def cleaned(text: str) -> str:
    return without_controls(
        text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n").replace("\v", "\n")
    ).strip()


def paged(pages: Iterable[str]) -> tuple[str, list[int]]:
    """Joins the pages, and returns where each begins. Page numbers stay out, or they would count as its figures."""
    text, starts = "", []
    for page in map(cleaned, pages):
        if text and page:
            text += "\n\n"
        starts.append(len(text))
        text += page
    return text, starts


def detail(value: str | None) -> str | None:
    """A title or a name, as one short line."""
    return excerpt(value or "", 200) or None


def ranges(numbers: Iterable[int]) -> str:
    """Writes 2, 3, 4 and 7 as `2–4, 7`."""
    runs = []
    for _, group in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in group)
        runs.append(f"{first}–{rest[-1]}" if rest else str(first))
    return excerpt(", ".join(runs), 200)
