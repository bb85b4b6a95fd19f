"""A source, and reading one from the desk's `sources/`."""

import difflib
from dataclasses import dataclass

from copydesk import limits
from copydesk.errors import Invalid
from copydesk.fence import Fence
from copydesk.sources.extracting import text_of


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    url: str | None = None
    cut: bool = False

    @classmethod
    def within_limit(cls, name: str, text: str, url: str | None = None) -> "Source":
        kept = text.encode()[: limits.SOURCE_TEXT_BYTES].decode(errors="ignore")
        return cls(name, kept, url, cut=len(kept) < len(text))


def read_source(fence: Fence, typed: str) -> Source:
    name = fence.admit(typed)
    if not (file := fence.locate(name)).exists():
        there = [found.relative_to(fence.root).as_posix() for found in fence.root.glob("**/*.*")]
        hint = "".join(f' (the nearest is "{near}")' for near in difflib.get_close_matches(name, there, n=1))
        raise Invalid("missing_source", f'There is no "{name}" in {fence.root}{hint}; put it there.', source=name)
    return Source.within_limit(name, text_of(file, name))


def read_sources(fence: Fence, names: list[str]) -> list[Source]:
    """Each once, in the order given, which is the order that citations count in."""
    return list({source.name: source for source in (read_source(fence, name) for name in names)}.values())
