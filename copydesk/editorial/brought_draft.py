"""A draft that a person brings, as Markdown, text or a Word file."""

import asyncio
from dataclasses import dataclass, field
from pathlib import PurePosixPath, PureWindowsPath

from copydesk.common import limits
from copydesk.common.decoding import decoded
from copydesk.common.text import excerpt
from copydesk.editorial.markdown.sections import split_heading
from copydesk.editorial.sources.gather import from_base64
from copydesk.editorial.sources.reader_process import Document, read_in_child_process
from copydesk.editorial.sources.readers.result import Unreadable
from copydesk.errors import Invalid
from copydesk.models.findings import finding
from copydesk.models.requests import DraftFile
from copydesk.models.views import Finding

_TEXT_SUFFIXES = ("", ".md", ".markdown", ".txt", ".text")
_OFFICE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WRONG_KIND = "is not Markdown, text or docx; save it as one of those"
_TOO_LONG = f"has over {limits.CONTENT_BYTES // limits.MIB} MiB of text; submit it in parts"
_TITLE_CHARACTERS = 60


@dataclass(frozen=True)
class BroughtDraft:
    text: str
    findings: list[Finding] = field(default_factory=list)  # About what its file held, and the text does not.


async def brought_draft(text: str | None, file: DraftFile | None) -> BroughtDraft:
    if file is None:
        return BroughtDraft(text or "")
    return await read_draft(file.name, from_base64(file.name, file.base64))


async def read_draft(sent_name: str, content: bytes) -> BroughtDraft:
    name = excerpt(PureWindowsPath(sent_name).name, 200)
    if content.startswith(_OFFICE_SIGNATURES):
        draft = await _from_word(name, content)
    else:
        draft = await asyncio.to_thread(_from_text, name, content)
    if len(draft.text.encode()) > limits.CONTENT_BYTES:
        raise _refusal(name, _TOO_LONG)
    if not draft.text.strip():
        raise _refusal(name, "has no text in it")
    return draft


def _from_text(name: str, content: bytes) -> BroughtDraft:
    if PurePosixPath(name).suffix.lower() not in _TEXT_SUFFIXES:
        raise _refusal(name, _WRONG_KIND)
    if len(content) > 4 * limits.CONTENT_BYTES:  # No encoding takes more than four bytes for one of UTF-8.
        raise _refusal(name, _TOO_LONG)
    text = decoded(content) if content else ""
    if text is None or "\0" in text:
        raise _refusal(name, _WRONG_KIND)
    return BroughtDraft(text)


async def _from_word(name: str, content: bytes) -> BroughtDraft:
    try:
        reading, _ = await read_in_child_process(Document(content, "draft"))
    except Unreadable as refusal:
        raise _refusal(name, _WRONG_KIND if refusal.why == "kind" else str(refusal)) from None
    if reading.cut:
        raise _refusal(name, _TOO_LONG)
    findings = [
        finding("draft.pictures")
        if gap.kind == "pictures"
        else finding(f"source.{gap.kind}", check="draft", source=name, where=gap.where)
        for gap in reading.gaps
    ]
    return BroughtDraft(f"{reading.text}\n", findings)


def _refusal(name: str, why: str) -> Invalid:
    return Invalid("bad_draft", f'"{name}" {why}.', source=name, cause=f"it {why}")


def title_of(draft: str) -> str:
    """Its heading or, if it has none, its first words. The file is named after it."""
    heading, body = split_heading(draft.lstrip("\ufeff \r\n"))
    first_line = body.strip().partition("\n")[0].strip("#*_> \r")
    return excerpt(heading or "", 200) or excerpt(first_line, _TITLE_CHARACTERS) or "Draft"
