"""A page that stands alone, and one to paste into WeChat's editor."""

import re
from html import escape
from urllib.parse import unquote

import css_inline
from jinja2 import Environment, PackageLoader
from markdown_it.token import Token

from copydesk.findings import finding
from copydesk.formats.document import Document, parser
from copydesk.models.views import Finding
from copydesk.sources.citations import cited

WECHAT_CHARACTERS = 20_000  # Markup counts.

_TEMPLATES = Environment(loader=PackageLoader("copydesk.formats"), autoescape=True, keep_trailing_newline=True)


def standalone_page(document: Document) -> str:
    return _TEMPLATES.get_template("page.html").render(document=document, body=parser().render(document.body))


def wechat_page(document: Document) -> tuple[str, list[Finding]]:
    """WeChat's editor has fields of its own for the title and the summary."""
    body = wechat_body(document)
    too_long = finding("format.wechat", length=len(body), limit=WECHAT_CHARACTERS)
    page = _TEMPLATES.get_template("wechat.html").render(document=document, body=body)
    return page, [too_long] if len(body) >= WECHAT_CHARACTERS else []


def wechat_body(document: Document) -> str:
    """The editor keeps only inline styles."""
    markdown, links = parser(), dict[str, int]()
    first = max(cited(document.body), default=0) + 1  # The numbers before it cite sources.
    tokens = markdown.parse(document.body)
    for token in tokens:
        token.children = token.children and _with_footnotes(token.children, links, first)
        if token.type in ("paragraph_open", "paragraph_close") and token.hidden:
            # Without one wrapper, the editor breaks a list item into a line for each piece.
            token.tag, token.hidden = "section", False
    body = markdown.renderer.render(tokens, markdown.options, {})
    if links:
        notes = "".join(f"<p>[{number}] {escape(unquote(link))}</p>" for link, number in links.items())
        body += f'<section class="notes">{notes}</section>'
    # The editor also turns the white space between list items into empty ones.
    body = _without_gaps(f'<section id="article">{body}</section>')
    return css_inline.inline_fragment(
        body, _TEMPLATES.get_template("wechat.css").render(), load_remote_stylesheets=False
    )


def _without_gaps(html: str) -> str:
    return re.sub(r"(?<=>)\n(?=</?(?:[uo]l|li|section)\b)", "", html)  # Text cannot match: its brackets are escaped.


def _with_footnotes(inline: list[Token], links: dict[str, int], first: int) -> list[Token]:
    """WeChat drops links to other sites, so each becomes a number, with its address at the end."""
    kept, address = [], ""
    for token in inline:
        if token.type == "link_open":
            address = str(token.attrs["href"])
        elif token.type != "link_close":
            kept.append(token)
        elif token.markup != "autolink":
            number = links.setdefault(address, first + len(links))
            kept.append(Token("html_inline", "", 0, content=f"<sup>[{number}]</sup>"))
    return kept
