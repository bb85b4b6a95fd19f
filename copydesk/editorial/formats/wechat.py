"""The `wechat` format: a page whose body can be pasted into WeChat's editor."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from html import escape

import css_inline
from markdown_it.common.normalize_url import normalizeLinkText

from copydesk.editorial.formats.document import Document, printable
from copydesk.editorial.formats.html import TEMPLATES, embedded
from copydesk.editorial.formats.html_writer import HtmlWriter, element
from copydesk.editorial.formats.problems import Output, images, in_a_plain_title
from copydesk.editorial.markdown.tree import Node, plain_text
from copydesk.editorial.sources.citations import cited
from copydesk.models.findings import finding
from copydesk.models.views import Finding

WECHAT_CHARACTERS = 20_000  # Markup counts.
_EMBEDDED = re.compile(r'(?<=<img src=")data:[^"]*')  # The editor uploads these when they are pasted.


def write(document: Document, date: datetime) -> Output:
    """The title and the summary are shown apart from the body, because the editor has its own fields for them."""
    body = wechat_body(document, partial(embedded, document))
    page = TEMPLATES.get_template("wechat.html").render(document=document, body=body)
    problems = [*in_a_plain_title(document), *images(document, "format.wechat_image")]
    return Output(page.encode(), problems, if_too_long(_EMBEDDED.sub("", body)))


def body_of_page(page: bytes) -> str:
    """What `write` put between the page's own parts."""
    return page.decode().partition("</header>")[2].rpartition("</body>")[0].strip()


def if_too_long(body: str) -> list[Finding]:
    is_too_long = len(body) >= WECHAT_CHARACTERS
    return [finding("format.wechat", length=len(body), limit=WECHAT_CHARACTERS)] if is_too_long else []


def wechat_body(document: Document, address_of: Callable[[Node], str]) -> str:
    """The styles are inlined, because the editor drops all others."""
    # Links are numbered after the citations and the footnotes.
    writer = _WechatWriter(address_of, first_link=max([*cited(document.prose), len(document.notes)]) + 1)
    body = writer.blocks(document.body.children) + writer.notes(document.notes) + writer.addresses()
    styles = f"{TEMPLATES.get_template('wechat.css').render()}\n{document.css}"
    return css_inline.inline_fragment(element("section", body, id="article"), styles, load_remote_stylesheets=False)


class _WechatWriter(HtmlWriter):
    between_blocks = ""  # The editor turns the white space between list items into empty ones.

    def __init__(self, address_of: Callable[[Node], str], first_link: int) -> None:
        super().__init__(address_of)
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
