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
    # The libraries of the formats are slow to import. Most commands need none, and a run needs only one.
    from copydesk.editorial.formats import problems
    from copydesk.editorial.formats.document import Document

    document = Document.of(markdown, title)
    found = list(problems.in_any_format(document))
    if form not in ("md", "hugo"):
        found += problems.front_matter(document)
    findings: list[Finding] = []
    match form:
        case "md":
            from copydesk.editorial.formats.markdown import in_other_renderers

            content = markdown.encode()
            found += in_other_renderers(document)
        case "hugo":
            from copydesk.editorial.formats.hugo.page import hugo_page

            page, in_the_body = hugo_page(document, date)
            content = page.encode()
            found += [*problems.in_a_plain_title(document), *in_the_body]
        case "html":
            from copydesk.editorial.formats.html import standalone_page

            content = standalone_page(document).encode()
        case "wechat":
            from copydesk.editorial.formats.html import wechat_page

            page, findings = wechat_page(document)
            content = page.encode()
            found += [*problems.in_a_plain_title(document), *problems.images(document, "format.wechat_image")]
        case "docx":
            from copydesk.editorial.formats.word.file import docx_file

            content = docx_file(document, date)
            found += problems.images(document, "format.docx_image")
    return Rendered(content, findings + problems.findings_for(found))
