"""A web page's text. Only what is plainly the site's furniture is left out, so no post or paragraph is ever lost."""

import re
from contextlib import suppress

import turbohtml
from turbohtml import Document, Element, Markdown, Text

from copydesk.sources.readers.reading import Gap, Reading, Unreadable, cleaned, detail
from copydesk.sources.readers.superscripts import lowered, raised, written_out

_NO_TEXT = "head, script, style, template, svg, canvas, iframe, object, audio, video, select, button, rt, rp"
_NAVIGATION = "nav, [role=navigation], [role=search], [role=dialog], dialog"
_SITE_FRAME = "header, footer, [role=banner], [role=contentinfo]"
_HIDDEN = "[hidden]:not([hidden=until-found]), [style*='display:none' i], [style*='display: none' i]"
_CONTENT = "article, main, section, [role=main], blockquote, figure"
_RAISED = "sup, [style*='vertical-align:super' i], [style*='vertical-align: super' i]"
_LINK_LISTS = "ul, ol, dl, div, table"
_SHORTEST_PROSE = 80  # Characters. A menu, a label or a notice has no sentence as long.
_SHORTEST_MENU = 3
_ASKS_FOR_A_BROWSER = re.compile(r"javascript|enable cookies|loading|加载中|环境异常|安全验证", re.IGNORECASE)
_AS_TEXT = Markdown(
    inline=Markdown.Inline(strong="", emphasis=""),
    links=Markdown.Links(ignore=True),
    images=Markdown.Images(mode="ignore"),
    tables=Markdown.Tables(cell_blocks="text"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)


def read_html(content: bytes, charset: str | None = None, url: str | None = None) -> Reading:
    """`charset` is the one that the server declared."""
    page = turbohtml.parse(content, encoding=_overriding(content, charset), detect_encoding=True, positions=False)
    about, has_scripts = page.article(), page.select_one("script") is not None
    base = page.select_one("base[href]")
    if origin := url or about.canonical:
        page.resolve_links((base and base.attr("href")) or origin)

    _mark_formulas(page)
    page.remove(_NO_TEXT)
    gaps = _remove_hidden(page)
    _remove_furniture(page, about.element)
    _mark_inline(page)
    text = cleaned(written_out(re.sub(r"[ \t]+\n", "\n", page.to_markdown(_AS_TEXT))))
    if has_scripts and (not text or (len(text) < 3 * _SHORTEST_PROSE and _ASKS_FOR_A_BROWSER.search(text))):
        raise Unreadable("scripted")
    return Reading(text, detail(about.title), detail(about.byline), detail(about.date), gaps=gaps)


def _overriding(content: bytes, charset: str | None) -> str | None:
    """The encoding that outranks the page's own tag, if one does."""
    with suppress(UnicodeDecodeError):  # Tools save a page as UTF-8, and leave the tag that says GBK.
        if not content.decode().isascii():
            return "utf-8"
    with suppress(LookupError):  # A browser too passes over a name that it does not know.
        turbohtml.parse(b"", encoding=charset)
        return charset
    return None


def _size(element: Element | Document) -> int:
    return len("".join(element.text.split()))


def _has_prose(element: Element) -> bool:
    return any(len(text) >= _SHORTEST_PROSE for text in element.stripped_strings)


def _remove_hidden(page: Document) -> list[Gap]:
    hidden = [element for element in page.select(_HIDDEN) if not _is_inside(element, _HIDDEN)]
    # Many sites send their article hidden, and a script shows it.
    half = _size(page) / 2
    left_out = [element for element in hidden if _size(element) <= half]
    has_prose = any(map(_has_prose, left_out))
    for element in left_out:
        element.extract()
    return [Gap("hidden_text")] if has_prose else []


def _is_inside(element: Element, selector: str) -> bool:
    return isinstance(element.parent, Element) and element.parent.closest(selector) is not None


def _remove_furniture(page: Document, article: Element | None) -> None:
    # A tag that was never closed can hold the whole article, so nothing that large is furniture.
    half = _size(page) / 2
    frames = [element for element in page.select(_SITE_FRAME) if not _is_inside(element, _CONTENT)]
    furniture = [*page.select(_NAVIGATION), *filter(_is_mostly_links, frames)]
    if article is not None:  # Without one, the links are what the page has to say.
        furniture += (element for element in page.select(_LINK_LISTS) if _is_a_menu(element, article))
    for element in furniture:
        if _size(element) <= half or not _has_prose(element):
            element.extract()


def _is_mostly_links(element: Element) -> bool:
    return element.select_one("h1") is None and 2 * sum(map(_size, element.select("a"))) >= _size(element)


def _is_a_menu(element: Element, article: Element) -> bool:
    """Links and next to nothing else, outside the article."""
    links = [_size(link) for link in element.select("a[href]")]
    if len(links) < _SHORTEST_MENU or article in (element, *element.ancestors) or element.closest("article, main"):
        return False
    own_text = _size(element) - sum(links)
    return own_text <= min(sum(links) / 5, _SHORTEST_PROSE / 4) and element.select_one("h1, th") is None


def _mark_formulas(page: Document) -> None:
    page.remove(".katex-html")  # KaTeX draws each formula a second time.
    for formula in page.select("math"):
        source = formula.select_one("annotation")
        written = formula.attr("alttext") or (source.text if source else _linear(formula))
        formula.replace_with(Text(f" {written.strip()} "))


def _linear(formula: Element) -> str:
    parts = [_linear(child) for child in formula.children if isinstance(child, Element)]
    between = {"msup": "^", "msub": "_", "mfrac": "/"}.get(formula.tag, " ")
    if not parts:
        return formula.text.strip()
    return between.join(f"({part})" if " " in part and between != " " else part for part in parts)


def _mark_inline(page: Document) -> None:
    for link in page.select("a[href]"):
        address = (link.attr("href") or "").strip()
        is_note_mark = link.closest("sup") is not None or link.select_one("sup") is not None
        if re.match("https?://", address) and _size(link) and address not in link.text and not is_note_mark:
            link.append(Text(f" <{address.replace(' ', '%20')}>"))
    for selector, mark in ((_RAISED, raised), ("sub", lowered)):
        for element in page.select(selector):
            element.text = mark(element.text)
    for field in page.select("input[value]:is(:not([type]), [type=text], [type=number], [type=date])"):
        field.replace_with(Text(f" {field.attr('value')} "))
    _keep_numbers_apart(page)


def _keep_numbers_apart(page: Document) -> None:
    """A style sheet may set two neighbouring tags far apart, as with a price and its count."""
    for element in page.select("span + span, a + a, time, label, data"):
        before = element.previous_sibling
        is_styled_apart = isinstance(before, Element) and before.attr("class") != element.attr("class")
        if before and is_styled_apart and before.text[-1:].isdigit() and element.text[:1].isdigit():
            element.insert_before(Text(" "))
