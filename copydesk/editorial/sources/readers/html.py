"""Reads a web page's text. Only obvious boilerplate, such as menus, is left out, so that no paragraph is lost."""

import re
from contextlib import suppress

import turbohtml
from turbohtml import Document, Element, Markdown, Text

from copydesk.editorial.sources.readers.html_styles import Styles
from copydesk.editorial.sources.readers.list_markers import marker
from copydesk.editorial.sources.readers.result import Gap, Reading, Unreadable, cleaned, detail
from copydesk.editorial.sources.readers.superscripts import lowered, raised, struck, written_out

_NO_TEXT = "head, script, style, template, svg, canvas, iframe, object, audio, video, select, button, rt, rp"
_NAVIGATION = "nav, [role=navigation], [role=search], [role=dialog], dialog"
_SITE_FRAME = "header, footer, [role=banner], [role=contentinfo]"
_HIDDEN = "[hidden]:not([hidden=until-found])"
_CONTENT = "article, main, section, [role=main], blockquote, figure"
_STRUCK = "s, del, strike"
_BLOCKS = "p, div, li, td, th, br"
_LINK_LISTS = "ul, ol, dl, div, table"
_SHORTEST_PROSE = 80  # Characters. A menu, a label or a notice has no sentence as long.
_SHORTEST_MENU = 3
_LETTERED = {"a": "lower_alpha", "A": "upper_alpha", "i": "lower_roman", "I": "upper_roman"}
_WIDEST_SPAN = 50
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
    page = turbohtml.parse(
        content, encoding=_encoding_override(content, charset), detect_encoding=True, positions=False
    )
    about, has_scripts = page.article(), page.select_one("script") is not None
    base = page.select_one("base[href]")
    if origin := url or about.canonical:
        base_url = base.attr("href") if base else None
        page.resolve_links(base_url or origin)

    styles = Styles(page)
    _mark_formulas(page)
    page.remove(_NO_TEXT)
    gaps = _remove_hidden(page, styles)
    _remove_boilerplate(page, about.element)
    _mark_inline(page, styles)
    _number_lists(page)
    for table in page.select("table"):
        _fill_merged_cells(table)
    text = cleaned(written_out(re.sub(r"[ \t]+\n", "\n", page.to_markdown(_AS_TEXT))))
    if has_scripts and (not text or (len(text) < 3 * _SHORTEST_PROSE and _ASKS_FOR_A_BROWSER.search(text))):
        raise Unreadable("scripted")
    return Reading(text, detail(about.title), detail(about.byline), detail(about.date), gaps=gaps)


def _encoding_override(content: bytes, charset: str | None) -> str | None:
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


def _remove_hidden(page: Document, styles: Styles) -> list[Gap]:
    hidden = _outermost(page, [*page.select(_HIDDEN), *styles.hidden])
    # Many sites send their article hidden, and a script shows it.
    half = _size(page) / 2
    left_out = [element for element in hidden if _size(element) <= half]
    is_a_loss = any(
        _has_prose(element) or (re.search(r"\d", element.text) and not element.closest(f"{_NAVIGATION}, {_SITE_FRAME}"))
        for element in left_out
    )
    for element in left_out:
        element.extract()
    return [Gap("hidden_text")] if is_a_loss else []


def _outermost(page: Document, elements: list[Element]) -> list[Element]:
    """Those of the elements that are still on the page, and are not inside one of the others."""
    among = set(elements)
    return [each for each in dict.fromkeys(elements) if page in each.ancestors and among.isdisjoint(each.ancestors)]


def _is_inside(element: Element, selector: str) -> bool:
    return isinstance(element.parent, Element) and element.parent.closest(selector) is not None


def _remove_boilerplate(page: Document, article: Element | None) -> None:
    # An unclosed tag can contain the whole article, so nothing that large is treated as boilerplate.
    half = _size(page) / 2
    frames = [element for element in page.select(_SITE_FRAME) if not _is_inside(element, _CONTENT)]
    boilerplate = [*page.select(_NAVIGATION), *filter(_is_mostly_links, frames)]
    if article is not None:  # On a page with no article, the links are the content.
        boilerplate += (element for element in page.select(_LINK_LISTS) if _is_a_menu(element, article))
    for element in boilerplate:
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
        written = formula.attr("alttext") or (source.text if source else _formula_as_text(formula))
        formula.replace_with(Text(f" {written.strip()} "))


def _formula_as_text(formula: Element) -> str:
    parts = [_formula_as_text(child) for child in formula.children if isinstance(child, Element)]
    between = {"msup": "^", "msub": "_", "mfrac": "/"}.get(formula.tag, " ")
    if not parts:
        return formula.text.strip()
    return between.join(f"({part})" if " " in part and between != " " else part for part in parts)


def _mark_inline(page: Document, styles: Styles) -> None:
    is_moved = {*page.select("sup, sub"), *styles.raised, *styles.lowered}
    for text in styles.set_apart:
        if text.parent is not None and is_moved.isdisjoint(text.ancestors):
            text.insert_before(Text(" "))
    for link in page.select("a[href]"):
        address = (link.attr("href") or "").strip()
        is_note_mark = link.closest("sup") is not None or link.select_one("sup") is not None
        if re.match("https?://", address) and _size(link) and address not in link.text and not is_note_mark:
            link.append(Text(f" <{address.replace(' ', '%20')}>"))
    for tag, styled, mark in (("sup", styles.raised, raised), ("sub", styles.lowered, lowered)):
        within_a_line = (each for each in styled if not each.matches(_BLOCKS) and not each.select_one(_BLOCKS))
        for element in _outermost(page, [*page.select(tag), *within_a_line]):
            element.text = mark(element.text)
    for element in _outermost(page, [*page.select(_STRUCK), *styles.struck]):
        for text in [node for node in element.descendants if isinstance(node, Text) and node.text.strip()]:
            text.replace_with(Text(struck(text.text)))
    for element in page.select(_STRUCK):
        element.unwrap()
    for field in page.select("input[value]:is(:not([type]), [type=text], [type=number], [type=date])"):
        field.replace_with(Text(f" {field.attr('value')} "))
    _keep_numbers_apart(page)


def _number_lists(page: Document) -> None:
    """Numbers the items of reversed lists, and writes out the letters of lettered ones, which Markdown lacks."""
    for listed in page.select("ol[reversed], ol[type]"):
        items = _children(listed, "li")
        step = -1 if "reversed" in listed.attrs else 1
        number = _number_in(listed, "start", len(items) if step < 0 else 1)
        listed.attrs.pop("reversed", None)
        family = _LETTERED.get(listed.attr("type") or "")
        for item in items:
            number = _number_in(item, "value", number)
            item.attrs["value"] = str(number)
            if family:
                item.insert(0, Text(f"{marker(family, number)} "))
            number += step
        if family:
            listed.tag = "ul"


def _fill_merged_cells(table: Element) -> None:
    """A merged cell's text stands once, and an arrow points to it from each place that it covers."""
    for group in _children(table, "thead", "tbody", "tfoot"):
        rows = _children(group, "tr")
        covered_until: dict[int, int] = {}  # For a column, the first row that is free again.
        for number, row in enumerate(rows):
            cells = _children(row, "td", "th")[::-1]
            filled: list[Element] = []
            width = max((column + 1 for column, end in covered_until.items() if end > number), default=0)
            while cells or len(filled) < width:
                is_covered = covered_until.get(len(filled), 0) > number
                if is_covered or not cells:
                    filled.append(_cell("↑" if is_covered else ""))
                    continue
                cell = cells.pop()
                across = min(max(_number_in(cell, "colspan", 1), 1), _WIDEST_SPAN)
                end = number + (_number_in(cell, "rowspan", 1) or len(rows))
                covered_until |= dict.fromkeys(range(len(filled), len(filled) + across), end)
                cell.attrs.pop("colspan", None)
                cell.attrs.pop("rowspan", None)
                filled += [cell, *(_cell("←") for _ in range(across - 1))]
            if len(filled) > len(_children(row, "td", "th")):
                row.extend(filled)


def _cell(text: str) -> Element:
    cell = Element("td")
    cell.text = text
    return cell


def _children(parent: Element, *tags: str) -> list[Element]:
    return [child for child in parent.children if isinstance(child, Element) and child.tag in tags]


def _number_in(element: Element, name: str, default: int) -> int:
    found = re.match(r"\s*(-?\d{1,9})", element.attr(name) or "")
    return int(found[1]) if found else default


def _keep_numbers_apart(page: Document) -> None:
    """A style sheet in another file may set two neighbouring tags far apart, as with a price and its count."""
    for element in page.select("span + span, a + a, time, label, data"):
        before = element.previous_sibling
        is_styled_apart = isinstance(before, Element) and before.attr("class") != element.attr("class")
        if before and is_styled_apart and before.text[-1:].isdigit() and element.text[:1].isdigit():
            element.insert_before(Text(" "))
