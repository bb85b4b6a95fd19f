"""The text of a document. The libraries are slow to import, so each is imported when its kind comes."""

import io
import logging
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from copydesk import limits
from copydesk.desk import read_text
from copydesk.errors import DeskError, Invalid
from copydesk.text import excerpt, without_controls

_PLAIN = (".md", ".markdown", ".txt", ".text", ".csv", ".tsv", "")
_KINDS = "Markdown, text, HTML, PDF or docx"

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It warns of each flaw that it gets round.


def text_of(file: Path, name: str) -> str:
    """`name` is what an error calls the file."""
    kind = file.suffix.lower()
    if kind not in (*_PLAIN, ".html", ".htm", ".pdf", ".docx"):
        raise _unusable(name, "kind", f"is not {_KINDS}; save it as one of those")
    try:
        if file.stat().st_size > limits.SOURCE_FILE_BYTES:
            raise _unusable(name, "size", f"is over {limits.SOURCE_FILE_BYTES:,} bytes; take out the part that matters")
        if kind in (".pdf", ".docx"):
            text = (pdf_text if kind == ".pdf" else _docx_text)(file.read_bytes())
        else:
            text = read_text(file) if kind in _PLAIN else html_text(read_text(file))
    except Invalid:
        raise
    except Exception as error:  # Parsers raise every kind there is.
        why = error.detail if isinstance(error, DeskError) else excerpt(str(error), 120) or type(error).__name__
        raise _unusable(name, "broken", f"cannot be read ({why.rstrip('.')}); open it, and save it again") from None
    if "\0" in text[:1000] and kind in _PLAIN:
        raise _unusable(name, "kind", f"is not text; save it as {_KINDS}")
    if not (text := without_controls(text.replace("\r\n", "\n").replace("\r", "\n")).strip()):
        if kind == ".pdf":
            raise _unusable(name, "scan", "has no text, so it is probably a scan; run OCR on it first")
        raise _unusable(name, "empty", "has no text in it")
    return text


def _unusable(name: str, why: str, problem: str) -> Invalid:
    return Invalid("bad_source", f'"{excerpt(name, 200)}" {problem}.', source=name, why=why)


def html_text(html: str | bytes) -> str:
    """Without menus and footers, where those can be told from the article."""
    import trafilatura

    return trafilatura.extract(html, favor_recall=True, include_comments=False) or trafilatura.html2txt(html)


def pdf_text(content: bytes) -> str:
    from pypdf import PdfReader

    pages, size = [], 0
    for page in PdfReader(io.BytesIO(content)).pages:
        pages.append(page.extract_text())
        if (size := size + len(pages[-1])) > limits.SOURCE_TEXT_BYTES:
            break
    return "\n\n".join(pages)


def _docx_text(content: bytes) -> str:
    import docx
    from docx.table import Table

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > 4 * limits.SOURCE_FILE_BYTES:
            raise ValueError("it unpacks to too much")

    def text(element: Any) -> str:
        # python-docx's own `.text` leaves out what a tracked change has inserted.
        return "".join(map(str, element.xpath(".//w:t | .//w:r/w:tab | .//w:br")))

    def blocks() -> Iterator[str]:
        for block in docx.Document(io.BytesIO(content)).iter_inner_content():
            if isinstance(block, Table):
                yield "\n".join(
                    " | ".join(" ".join(text(p._p) for p in cell.paragraphs) for cell in row.cells)
                    for row in block.rows
                )
            else:
                yield text(block._p)

    return "\n\n".join(filter(None, blocks()))
