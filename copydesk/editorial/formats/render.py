"""Renders a draft's Markdown as the bytes of its file. This happens before the gate, so an approval covers them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING

from copydesk.models.requests import Format
from copydesk.models.views import Finding

if TYPE_CHECKING:
    from copydesk.editorial.formats.document import Document


@dataclass(frozen=True)
class FileFormat:
    # The module in this package that defines `write(document: Document, date: datetime) -> Output`. It is given by
    # name because the formats' libraries are slow to import, and a run needs only one of them.
    module: str
    extension: str
    keeps_front_matter: bool = False
    holds_pictures: bool = False  # Otherwise they are files beside it.


FORMATS: dict[Format, FileFormat] = {
    "md": FileFormat("markdown", ".md", keeps_front_matter=True),
    "hugo": FileFormat("hugo.page", ".md", keeps_front_matter=True),
    "html": FileFormat("html", ".html", holds_pictures=True),
    "wechat": FileFormat("wechat", ".html", holds_pictures=True),
    "docx": FileFormat("word.file", ".docx", holds_pictures=True),
    "txt": FileFormat("plain", ".txt"),
}
EXTENSIONS = {name: file_format.extension for name, file_format in FORMATS.items()}


@dataclass(frozen=True)
class Rendered:
    content: bytes
    findings: list[Finding] = field(default_factory=list)


def render(markdown: str, form: Format, title: str, date: datetime) -> Rendered:
    """`title` is used if the draft does not begin with a title of its own."""
    from copydesk.editorial.formats.document import Document

    return render_document(Document.of(markdown, title), form, date)


def render_document(document: "Document", form: Format, date: datetime) -> Rendered:
    from copydesk.editorial.formats import problems

    file_format = FORMATS[form]
    found = list(problems.in_any_format(document))
    if not file_format.keeps_front_matter:
        found += problems.front_matter(document)
    write: Callable[[Document, datetime], problems.Output] = import_module(f"{__package__}.{file_format.module}").write
    output = write(document, date)
    return Rendered(output.content, [*output.findings, *problems.findings_for([*found, *output.problems])])
