"""`read_file`: the two folders inside the fence, and nothing else."""

import asyncio
from pathlib import Path

from activities.model.passages import with_page_marks
from copydesk.common import limits
from copydesk.common.text import excerpt
from copydesk.desk import Desk, read_text
from copydesk.editorial.sources import gather
from copydesk.errors import Invalid

_CUT = "\n[Truncated: only the first 1 MiB of this file's text is shown.]"


async def read_file(desk: Desk, path: str) -> str:
    found = await asyncio.to_thread(_text_or_document, desk, path)
    if isinstance(found, str):
        return found
    source = await gather.read_file(found, found.name)
    unread = [f"\n[{finding.message}]" for finding in source.findings if finding.code != "source"]
    return with_page_marks(source.by_page()) + "".join(unread) + (_CUT if source.cut else "")


def _text_or_document(desk: Desk, path: str) -> str | Path:
    """A folder's list, a text that may be written back and so keeps its markup, or a file to read as a source."""
    first, _, rest = path.strip().replace("\\", "/").removeprefix("./").partition("/")
    fences = [fence for fence in (desk.output, desk.sources) if fence.root.name == first] or [desk.output, desk.sources]
    if not rest and (first in ("", ".") or len(fences) == 1):
        names = (f"{fence.root.name}/{name}" for fence in fences for name in gather.names_in(fence))
        return "\n".join(names) or "No files."
    refusals = []
    for fence in fences:
        try:
            name = fence.admit(path)
        except Invalid as refusal:
            refusals.append(refusal)
            continue
        if (file := fence.locate(name)).exists():
            is_text = gather.KINDS.get(file.suffix.lower()) not in ("pdf", "office")
            if not (is_text and fence.root.name == "output" and file.stat().st_size <= limits.SOURCE_FILE_BYTES):
                return file
            text = read_text(file)
            kept = text.encode()[: limits.SOURCE_TEXT_BYTES].decode(errors="ignore")
            return kept + _CUT if len(kept) < len(text) else text
    if len(refusals) == len(fences):
        raise Invalid("path_refused", f'"{excerpt(path, 120)}" is refused; name a file inside sources/ or output/.')
    raise Invalid("missing_source", f'There is no "{excerpt(path, 120)}"; read sources/ or output/ for a list.')
