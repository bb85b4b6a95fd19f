"""Reads the text of a docx, xlsx or pptx file with anydoc, which runs locally and sends nothing anywhere."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

import anydoc

from copydesk.editorial.sources.readers.list_markers import marker
from copydesk.editorial.sources.readers.ooxml import SLIDE_MARK, Package
from copydesk.editorial.sources.readers.result import Gap, Reading, Unreadable, paged
from copydesk.editorial.sources.readers.superscripts import struck, written_out
from copydesk.editorial.sources.readers.word import in_chinese_numerals

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Holds either a locked file, or one in the formats before 2007.
_LOCKED = "EncryptedPackage".encode("utf-16-le")
_CHARACTERS_FOR_A_PICTURE = 200  # With less text than this for each picture, the content is mostly in the pictures.


def opened(content: bytes, formats: Collection[str]) -> Package:
    if content.startswith(_COMPOUND_FILE):
        raise Unreadable("password" if _LOCKED in content else "kind")
    package = Package(content)
    if anydoc.format_from_bytes(package.prepared) not in formats:
        raise Unreadable("kind")
    return package


@contextmanager
def within_limits() -> Iterator[None]:
    try:
        yield
    except anydoc.ResourceLimitError:
        raise Unreadable("demanding") from None


def read_office(content: bytes) -> Reading:
    package = opened(content, ("docx", "xlsx", "pptx"))
    with within_limits():
        document = anydoc.to_document(package.prepared)

    writer = _Writer(document)
    blocks = writer.blocks(document.blocks)
    body = "\n\n".join([*(package.headers if blocks else ()), *blocks, *writer.notes(), *package.footers])
    before, *slides = in_chinese_numerals(written_out(body)).split(SLIDE_MARK)
    shown = ["" if number in package.hidden_slides else slide for number, slide in enumerate(slides, 1)]
    text, pages = paged(shown or [before])

    gaps = package.gaps
    if len(text) < _CHARACTERS_FOR_A_PICTURE * writer.pictures:
        if not text:
            raise Unreadable("scan")
        gaps.append(Gap("pictures"))
    date = package.about("created", "modified")
    return Reading(
        text,
        title=package.about("title"),
        author=package.about("creator"),
        date=date[:10] if date else None,
        pages=pages if slides else [],
        gaps=gaps,
        cut=package.cut,
    )


class _Writer:
    """Structure is written as Markdown. Words are not escaped or emphasised, so they can be quoted as they stand."""

    def __init__(self, document: anydoc.Document) -> None:
        self._notes = document.notes
        self._note_numbers = {note.id: number for number, note in enumerate(self._notes, 1)}
        self.pictures = 0

    def notes(self) -> Iterator[str]:
        for number, note in enumerate(self._notes, 1):
            yield f"[^{number}]: {' '.join(self.blocks(note.blocks))}"

    def blocks(self, blocks: Iterable[anydoc.Block]) -> list[str]:
        return [text for text in map(self._block, blocks) if text.strip()]

    def _block(self, block: anydoc.Block) -> str:
        if block.list is not None:
            return "\n".join(self._items(block.list))
        if block.table is not None:
            return self._table(block.table)
        if block.blocks is not None:
            return "> " + "\n".join(self.blocks(block.blocks)).replace("\n", "\n> ")
        if block.content is None:
            return f"${block.text}$" if block.kind == "math" else block.text or ""
        text = self._inlines(block.content).strip()
        return f"{'#' * block.level} {text}" if block.level and text else text

    def _items(self, listed: anydoc.List) -> Iterator[str]:
        for number, item in enumerate(listed.items, listed.start):
            text = "\n".join(self.blocks(item.blocks))
            if item.blocks and item.blocks[0].list is not None:  # It only holds a deeper list, and has no number.
                yield text
            elif text:
                yield f"{item.marker_label or marker(listed.marker, number)} {text}".replace("\n", "\n  ")

    def _table(self, table: anydoc.Table) -> str:
        if table.kind == "layout":
            cells = (slot.cell for row in table.grid for slot in row if slot.cell)
            return "\n\n".join(text for cell in cells for text in self.blocks(cell.blocks))
        rows = ([self._cell(slot, number) for slot in row] for number, row in enumerate(table.grid))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows if any(cell.strip("←↑") for cell in row))

    def _cell(self, slot: anydoc.CellSlot, row: int) -> str:
        """A merged cell's text stands once, and an arrow points to it from each place that it covers."""
        if slot.cell is None:
            return "←" if slot.origin_row == row else "↑"
        lines = "\n".join(self.blocks(slot.cell.blocks)).splitlines()
        return "; ".join(line.strip() for line in lines if line.strip())

    def _inlines(self, inlines: Iterable[anydoc.Inline]) -> str:
        return "".join(map(self._inline, inlines))

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text":
                is_struck = inline.style is not None and inline.style.strike and (inline.text or "").strip()
                return struck(inline.text or "") if is_struck else inline.text or ""
            case "link":
                text, target = self._inlines(inline.content or []), inline.target
                is_worth_keeping = target and target.kind == "external" and text.strip() and target.value not in text
                return f"{text} <{target.value}>" if target and is_worth_keeping else text
            case "note_ref":
                return f"[^{self._note_numbers.get(inline.note_id or '', '')}]"
            case "math":
                return f"${inline.text}$"
            case "checkbox":
                return "[x] " if inline.checked else "[ ] "
            case "line_break":
                return "\n"
            case "image":
                self.pictures += 1
                return " "
            case "anchor":
                return ""
