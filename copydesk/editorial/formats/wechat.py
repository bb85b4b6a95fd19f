"""The `wechat` format: a page whose body can be pasted into WeChat's editor."""

from datetime import datetime
from html import escape

import css_inline
from markdown_it.common.normalize_url import normalizeLinkText

from copydesk.editorial.formats.document import Document, printable
from copydesk.editorial.formats.html import TEMPLATES
from copydesk.editorial.formats.html_writer import HtmlWriter, element
from copydesk.editorial.formats.problems import Output, images, in_a_plain_title
from copydesk.editorial.markdown.tree import Node, plain_text
from copydesk.editorial.sources.citations import cited
from copydesk.models.findings import finding

WECHAT_CHARACTERS = 20_000  # Markup counts.


def write(document: Document, date: datetime) -> Output:
    """The title and the summary are shown apart from the body, because the editor has its own fields for them."""
    body = wechat_body(document)
    page = TEMPLATES.get_template("wechat.html").render(document=document, body=body)
    problems = [*in_a_plain_title(document), *images(document, "format.wechat_image")]
    findings = []
    if len(body) >= WECHAT_CHARACTERS:
        findings.append(finding("format.wechat", length=len(body), limit=WECHAT_CHARACTERS))
    return Output(page.encode(), problems, findings)


def wechat_body(document: Document) -> str:
    """The styles are inlined, because the editor drops all others."""
    # Links are numbered after the citations and the footnotes.
    writer = _WechatWriter(first_link=max([*cited(document.prose), len(document.notes)]) + 1)
    body = writer.blocks(document.body.children) + writer.notes(document.notes) + writer.addresses()
    styles = TEMPLATES.get_template("wechat.css").render()
    return css_inline.inline_fragment(element("section", body, id="article"), styles, load_remote_stylesheets=False)


def wechat_body_of(markdown: str) -> str:
    return wechat_body(Document.of(markdown, ""))


class _WechatWriter(HtmlWriter):
    between_blocks = ""  # The editor turns the white space between list items into empty ones.

    def __init__(self, first_link: int) -> None:
        self._first_link = first_link
        self._links: dict[str, int] = {}

    def tight_paragraph(self, node: Node) -> str:
        """Without one wrapper, the editor breaks a list item into a line for each piece."""
        return element("section", self.inlines(node))

    def link(self, node: Node) -> str:
        """WeChat drops links to other sites, so each becomes a number, with its address at the end."""
        address = printable(normalizeLinkText(node.address))
        if node.markup == "autolink" or address in ("", plain_text(node)):
            return self.inlines(node)
        entry = f"{address} ({node.title})" if node.title else address
        number = self._links.setdefault(entry, self._first_link + len(self._links))
        return self.inlines(node) + element("sup", f"[{number}]", class_="link")

    def addresses(self) -> str:
        lines = "".join(element("p", f"[{number}] {escape(entry)}") for entry, number in self._links.items())
        return element("section", lines, class_="notes") if lines else ""

    def note_ref(self, node: Node) -> str:
        return element("sup", node.text)

    def note(self, node: Node) -> str:
        return element("li", self.blocks(node.children))
