"""A source, and reading one from the desk's `sources/`."""

import difflib
import re
import shutil
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import BinaryIO

from copydesk import limits
from copydesk.errors import Invalid
from copydesk.fence import Fence
from copydesk.sources.extracting import text_of
from copydesk.text import excerpt


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    url: str | None = None
    cut: bool = False
    uploaded: bool = False  # It belongs to its run alone, and is not in sources/.

    @classmethod
    def within_limit(cls, name: str, text: str, url: str | None = None) -> "Source":
        kept = text.encode()[: limits.SOURCE_TEXT_BYTES].decode(errors="ignore")
        return cls(name, kept, url, cut=len(kept) < len(text))


def read_source(fence: Fence, typed: str) -> Source:
    name = fence.admit(typed)
    if not (file := fence.locate(name)).exists():
        hint = "".join(f' (the nearest is "{near}")' for near in difflib.get_close_matches(name, names_in(fence), n=1))
        raise Invalid("missing_source", f'There is no "{name}" in {fence.root}{hint}; put it there.', source=name)
    return Source.within_limit(name, text_of(file, name))


def read_sources(fence: Fence, names: list[str]) -> list[Source]:
    """Each once, in the order given, which is the order that citations count in."""
    return list({source.name: source for source in (read_source(fence, name) for name in names)}.values())


def read_upload(sent_name: str, content: BinaryIO) -> Source:
    """Of the name that a browser sent, only the kind of file reaches the disk."""
    name = PureWindowsPath(sent_name).name
    with TemporaryDirectory() as folder:
        file = Path(folder, "upload" + re.sub(r"[^.\w]", "", Path(name).suffix)[:12])
        with file.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        return replace(Source.within_limit(excerpt(name, 200), text_of(file, name)), uploaded=True)


def names_in(fence: Fence) -> list[str]:
    """What a person may choose from."""
    visible = (file for file in fence.root.glob("**/[!.]*.*") if file.is_file())
    return sorted(file.relative_to(fence.root).as_posix() for file in islice(visible, 1000))
