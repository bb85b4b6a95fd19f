"""From a draft's Markdown to the bytes of its file. It happens before the gate, whose digest covers them."""

from dataclasses import dataclass, field
from datetime import datetime

from copydesk.models.requests import Format
from copydesk.models.views import Finding

EXTENSIONS: dict[Format, str] = {"md": ".md", "hugo": ".md", "html": ".html", "wechat": ".html", "docx": ".docx"}


@dataclass(frozen=True)
class Rendered:
    content: bytes
    findings: list[Finding] = field(default_factory=list)


def render(markdown: str, form: Format, title: str, date: datetime) -> Rendered:
    """`title` serves if the draft has lost its own first line."""
    if form == "md":
        return Rendered(markdown.encode())
    # Their libraries are slow to import, and most runs need none of them.
    from copydesk.formats import html, hugo, word
    from copydesk.formats.document import Document

    document = Document.of(markdown, title)
    if form == "wechat":
        page, findings = html.wechat_page(document)
        return Rendered(page.encode(), findings)
    if form == "docx":
        return Rendered(word.docx_file(document, date))
    return Rendered((hugo.hugo_page(document, date) if form == "hugo" else html.standalone_page(document)).encode())
