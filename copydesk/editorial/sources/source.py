"""A source as a run keeps it, and what a person is told of the parts that could not be read."""

from dataclasses import dataclass, field

from copydesk.editorial.sources.readers.result import Gap
from copydesk.models.findings import finding
from copydesk.models.views import Finding


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    url: str | None = None
    cut: bool = False
    uploaded: bool = False  # It belongs to its run alone, and is not in sources/.
    label: str | None = None
    internal: bool = False
    title: str | None = None
    author: str | None = None
    date: str | None = None
    pages: list[int] = field(default_factory=list)  # Where each page or slide begins in the text.
    gaps: list[Gap] = field(default_factory=list)
    file_sha256: str | None = None  # Set for a file in sources/, unless the first release read it.

    @property
    def is_in_the_folder(self) -> bool:
        return bool(self.file_sha256) or not (self.url or self.uploaded)

    @property
    def public_label(self) -> str | None:
        """What readers may know it by. A file's name is the desk's own business, and a web page's is its title."""
        if self.internal:
            return None
        return self.label or (self.title if self.url else None)

    @property
    def public_url(self) -> str | None:
        return None if self.internal else self.url

    @property
    def findings(self) -> list[Finding]:
        found = [finding(f"source.{gap.kind}", source=self.name, where=gap.where) for gap in self.gaps]
        return [finding("source", source=self.name), *found] if self.cut else found

    def by_page(self) -> list[tuple[int | None, str]]:
        """Each page that has text, with its number. A source with one page or none is one piece, with no number."""
        if len(self.pages) < 2:
            return [(None, self.text)]
        spans = zip(self.pages, [*self.pages[1:], len(self.text)], strict=True)
        pages = ((number, self.text[start:end].strip()) for number, (start, end) in enumerate(spans, 1))
        return [(number, text) for number, text in pages if text]
