"""From what a request names to sources: a file in `sources/`, an address, pasted text or a file's bytes."""

import asyncio
import base64
import difflib
import re
from collections.abc import MutableMapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from cachetools import TTLCache

from copydesk.common import limits
from copydesk.common.addresses import public_form
from copydesk.common.fence import Fence
from copydesk.common.text import excerpt
from copydesk.desk import Desk
from copydesk.editorial.sources.reader_process import Document, read_in_child_process
from copydesk.editorial.sources.readers.result import Gap, Kind, Unreadable
from copydesk.editorial.sources.source import Source
from copydesk.errors import Forbidden, Invalid
from copydesk.models.requests import SourceEntry

KINDS: dict[str, Kind] = {
    **dict.fromkeys((".md", ".markdown", ".txt", ".text", ".csv", ".tsv"), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".docx", ".docm", ".xlsx", ".xlsm", ".pptx"), "office"),
    ".pdf": "pdf",
}
_SIGNATURES: dict[bytes, Kind] = {b"%PDF-": "pdf", b"PK\x03\x04": "office", b"\xd0\xcf\x11\xe0": "office"}
_HTML_START = re.compile(rb"\W*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)
_AT_ONCE = 4
_PAGES_KEPT_FOR_BATCHES = 200


class SourceGatherer:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._fetched: MutableMapping[tuple[str, str], Source] = TTLCache(_PAGES_KEPT_FOR_BATCHES, ttl=600)

    async def gather_for(
        self,
        asked: Sequence[str | SourceEntry],
        uploads: Sequence[Source],
        batch: str | None = None,
        *,
        by_a_model: bool,
    ) -> list[Source]:
        """The sources of a request, after the files that came with it and are already read."""
        if len(asked) + len(uploads) > limits.SOURCES:
            raise Invalid("invalid_request", f"A run takes {limits.SOURCES} sources; leave some out, or join them.")
        has_an_address = any(SourceEntry.of(entry).address for entry in asked)
        if by_a_model and has_an_address and not self._desk.settings().search.agents_may_give_urls:
            raise Forbidden(
                "address_refused",
                "An address can carry text out of the desk, so a model may not give one as a source; have a person "
                "start the article, or set search.agents_may_give_urls.",
            )
        return [*uploads, *await self.gather(asked, batch)]

    async def gather(self, entries: Sequence[str | SourceEntry], batch: str | None = None) -> list[Source]:
        """Reads each source once. They keep the request's order, because citations number them in it."""
        at_once = asyncio.Semaphore(_AT_ONCE)

        async def read(entry: SourceEntry) -> Source:
            async with at_once:
                source = await self._read(entry, batch)
            return replace(source, label=entry.label, url=entry.url or source.url, internal=entry.internal)

        distinct = dict.fromkeys(map(SourceEntry.of, entries))
        sources: list[Source] = []
        for outcome in await asyncio.gather(*map(read, distinct), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome  # The error is that of the first source in the request, so it does not depend on timing.
            if outcome not in sources:  # One file can be named in two ways.
                sources.append(outcome)
        return sources

    async def _read(self, entry: SourceEntry, batch: str | None) -> Source:
        name = entry.name or "Pasted text"
        if entry.text is not None:
            pasted = Document(entry.text.encode("utf-8-sig"), "text")  # The byte order mark settles the encoding.
            return await _source_of(name, pasted, uploaded=True)
        if entry.base64 is not None:
            return await read_bytes(name, from_base64(name, entry.base64))
        if (address := entry.address) is None:
            return await read_from_folder(self._desk.sources, name)
        if batch is None:
            return await read_address(self._desk, address)
        if (shared := self._fetched.get((batch, address))) is None:  # A site is not asked again for each row.
            shared = self._fetched[batch, address] = await read_address(self._desk, address)
        return shared


async def read_from_folder(fence: Fence, typed: str) -> Source:
    name, file = await asyncio.to_thread(found_in, fence, typed)
    return await read_file(file, name)


def refuse_if_missing(fence: Fence, entry: str | SourceEntry, also_sought_in: Path) -> None:
    """Checks only that the file exists, so that a command can fail before it does anything slow."""
    if isinstance(entry, str) and not SourceEntry.of(entry).address:
        found_in(fence, entry, f" or in {also_sought_in}")


def found_in(fence: Fence, typed: str, elsewhere: str = "") -> tuple[str, Path]:
    name = fence.admit(typed)
    if not (file := fence.locate(name)).exists():
        near = difflib.get_close_matches(name, names_in(fence), n=1)
        hint = f' (the nearest is "{near[0]}")' if near else ""
        problem = f'There is no "{name}" in {fence.root}{hint}{elsewhere}; put it there.'
        raise Invalid("missing_source", problem, source=name)
    return name, file


async def read_file(file: Path, name: str) -> Source:
    """`name` is what the source, and an error, call the file."""
    return await _source_of(name, _document_named(name, await asyncio.to_thread(bytes_of, file, name)))


def bytes_of(file: Path, name: str) -> bytes:
    try:
        with file.open("rb") as opened:
            return _within_limit(name, opened)
    except OSError as error:
        problem = f'"{excerpt(name, 200)}" cannot be opened ({error.strerror}); check its name and its rights.'
        raise Invalid("bad_source", problem, source=name, why="closed") from None


async def read_upload(sent_name: str, content: BinaryIO) -> Source:
    return await read_bytes(sent_name, await asyncio.to_thread(_within_limit, sent_name, content))


async def read_bytes(sent_name: str, content: bytes) -> Source:
    name = excerpt(PureWindowsPath(sent_name).name, 200)
    return await _source_of(name, _document_named(sent_name, content), uploaded=True)


async def read_address(desk: Desk, address: str) -> Source:
    from copydesk.editorial.sources.fetch import NotFetched, fetch

    shown = excerpt(public_form(address), 200)
    try:
        page = await fetch(desk, address)
    except NotFetched as failure:
        problem = f"{shown} was not read: {failure}; {failure.fix}."
        raise Invalid("bad_source", problem, source=shown, why="fetch", cause=str(failure)) from None
    kind = _kind_by_signature(page.content) or page.kind
    if kind is None:
        raise _refusal(shown, Unreadable("kind"))
    source = await _source_of(shown, Document(page.content, kind, page.charset, page.final_url), uploaded=True)
    gaps = [*source.gaps, Gap("download")] if page.is_cut else source.gaps
    return replace(source, name=source.title or shown, url=page.url, gaps=gaps)


def _within_limit(name: str, file: BinaryIO) -> bytes:
    content = file.read(limits.SOURCE_FILE_BYTES + 1)
    if len(content) > limits.SOURCE_FILE_BYTES:
        raise _refusal(name, Unreadable("size"))
    return content


def from_base64(name: str, encoded: str) -> bytes:
    try:
        return base64.b64decode(encoded)
    except ValueError:
        raise Invalid("invalid_request", f'The "base64" of "{excerpt(name, 200)}" is not Base64.') from None


def _kind_by_signature(content: bytes) -> Kind | None:
    return next((kind for signature, kind in _SIGNATURES.items() if content.startswith(signature)), None)


def _document_named(name: str, content: bytes) -> Document:
    """The file's signature outranks its name, because sites serve web pages with names that end in `.doc`."""
    suffix = PureWindowsPath(name).suffix.lower()
    kind = _kind_by_signature(content) or KINDS.get(suffix)
    if kind is None and _HTML_START.match(content[:1000]):
        kind = "html"
    if kind is None and suffix:
        raise _refusal(name, Unreadable("kind"))
    return Document(content, kind or "text")


async def _source_of(name: str, document: Document, *, uploaded: bool = False) -> Source:
    try:
        reading, digest = await read_in_child_process(document)
    except Unreadable as refusal:
        raise _refusal(name, refusal) from None
    return Source(name=name, uploaded=uploaded, file_sha256=None if uploaded else digest, **vars(reading))


def _refusal(name: str, refusal: Unreadable) -> Invalid:
    return Invalid(
        "bad_source", f'"{excerpt(name, 200)}" {refusal}.', source=name, why=refusal.why, cause=f"it {refusal}"
    )


def names_in(fence: Fence) -> list[str]:
    """The files in the folder that a person may choose as sources."""
    visible = (file for file in fence.root.glob("**/[!.]*.*") if file.is_file())
    return sorted(file.relative_to(fence.root).as_posix() for file in islice(visible, 1000))
