"""A page that stands alone, and one to paste into WeChat's editor."""

from html import escape

import css_inline
from jinja2 import Environment, PackageLoader
from markdown_it.common.normalize_url import normalizeLinkText

from copydesk.editorial.formats.document import Document, printable
from copydesk.editorial.formats.html_writer import HtmlWriter, element
from copydesk.editorial.markdown.tree import Node, plain_text
from copydesk.editorial.sources.citations import cited
from copydesk.models.findings import finding
from copydesk.models.views import Finding

WECHAT_CHARACTERS = 20_000  # Markup counts.

_TEMPLATES = Environment(
    loader=PackageLoader("copydesk.editorial.formats"), autoescape=True, keep_trailing_newline=True
)


def standalone_page(document: Document) -> str:
    writer = HtmlWriter()
    parts = (writer.heading(document.heading), writer.blocks(document.body.children), writer.notes(document.notes))
    return _TEMPLATES.get_template("page.html").render(document=document, article="\n".join(filter(None, parts)))


def wechat_page(document: Document) -> tuple[str, list[Finding]]:
    """WeChat's editor has fields of its own for the title and the summary."""
    body = wechat_body(document)
    too_long = finding("format.wechat", length=len(body), limit=WECHAT_CHARACTERS)
    page = _TEMPLATES.get_template("wechat.html").render(document=document, body=body)
    return page, [too_long] if len(body) >= WECHAT_CHARACTERS else []


def wechat_body(document: Document) -> str:
    """The editor keeps only inline styles."""
    # The numbers before the first link's belong to sources and to notes.
    writer = _WechatWriter(first_link=max([*cited(document.prose), len(document.notes)]) + 1)
    body = writer.blocks(document.body.children) + writer.notes(document.notes) + writer.addresses()
    styles = _TEMPLATES.get_template("wechat.css").render()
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
