"""What a reader sees of a page or a Word file, as lines. It shares no code with the product's writers.

An item begins with a dash for each level and its number, if it has one. A note's number is `^1`, a check box `☐` or
`☑`, and a row of a table is one line, with `│` before each cell and `⏎` for a break in one.
"""

import io
import re
import zipfile
from collections import Counter
from urllib.parse import unquote

from lxml import etree, html

from api.web import draft_html

_BLOCKS = {
    "p",
    "div",
    "section",
    "blockquote",
    "ul",
    "ol",
    "table",
    "pre",
    "dl",
    "dt",
    "dd",
    *(f"h{n}" for n in "123456"),
}
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_BREAK = "\x00"  # Unlike the edge of a block, each of these ends a line, be it empty.


def _lines(text):
    blocks = (block.strip(f" \t{_BREAK}") for block in text.split("\n"))
    return [re.sub("[ \t]+", " ", line).strip(" ") for block in blocks if block for line in block.split(_BREAK)]


def _cell(text):
    return f" │ {' ⏎ '.join(_lines(text))}"


def _of_element(node, depth=0, is_code=False):
    is_code = is_code or node.tag == "pre"
    depth += node.tag in ("ul", "ol")
    if node.get("role") == "doc-endnotes" or node.get("class") == "footnotes":
        depth = -1  # Their own list is no level.

    def text(characters):
        return (characters or "").replace("\n", _BREAK if is_code else " ")

    if node.tag is etree.Comment or node.get("class") in ("footnote-backref", "notes", "link"):
        return ""
    inside = text(node.text) + "".join(_of_element(child, depth, is_code) + text(child.tail) for child in node)
    match node.tag:
        case "br":
            return _BREAK
        case "sup":
            return f"^{inside}"
        case "img":
            return f"{node.get('alt')} {unquote(node.get('src'))}".strip()
        case "span" if node.get("class") == "image":
            return unquote(inside)
        case "input":
            return "☐" if node.get("checked") is None else "☑"
        case "th" | "td":
            return _cell(inside)
        case "tr" | "hr":
            return f"\n{inside}\n"
        case "li":
            return f"\n{_marker(node, depth, inside)}\n{inside}\n"
    return f"\n{inside}\n" if node.tag in _BLOCKS else inside


def _marker(item, depth, inside):
    parent = item.getparent()
    if parent.tag == "ol":
        return f"{'-' * depth}{int(parent.get('start', 1)) + parent.index(item)}."
    begins_with_a_block = (
        not (item.text or "").strip() and len(item) and item[0].tag in ("ul", "ol", "blockquote", "hr")
    )
    return "" if inside.lstrip().startswith(("☐", "☑")) and not begins_with_a_block else "-" * depth


def in_html(markup):
    # Hugo puts a no-break space before the arrow that leads back from a note.
    markup = markup.replace('&#160;<a href="#fnref', '<a href="#fnref')
    return _lines(_of_element(html.fragment_fromstring(markup, create_parent="div")))


def at_the_gate(draft):
    return in_html(str(draft_html.article(draft)))


def in_a_page(content):
    return in_html(re.search("(?s)<article>.*</article>", content.decode())[0])


def in_wechat(content):
    """Without the numbers and the list that stand for its links."""
    head, body = content.decode().removesuffix("</body>\n</html>\n").split("</header>")
    return in_html(re.search('(?s)<span id="title">.*?</span>', head)[0]) + in_html(body)


def part_of(content, name):
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        return etree.fromstring(file.read(f"word/{name}.xml")) if f"word/{name}.xml" in file.namelist() else []


class _WordReader:
    def __init__(self, content):
        numbering = part_of(content, "numbering")
        self.starts = {
            each.get(f"{_W}numId"): int(start.get(f"{_W}val"))
            for each in numbering.iter(f"{_W}num")
            for start in each.iter(f"{_W}startOverride")
        }
        self.items = Counter()

    def text(self, node):
        inside = "".join(map(self.text, node))
        match node.tag.removeprefix(_W):
            case "t":
                return node.text
            case "br":
                return _BREAK
            case "tab":
                return "\t"
            case "footnoteReference":
                return node.get(f"{_W}id")
            case "r" if inside and node.find(f".//{_W}rStyle[@{_W}val='FootnoteReference']") is not None:
                return f"^{inside}"
            case "numPr":
                return f"{self.marker(*(int(each.get(f'{_W}val')) for each in node))}\n"
            case "tc":
                return _cell(inside)
            case "p" | "tr":
                return f"\n{inside}\n"
            case "footnote" if not node.get(f"{_W}type"):
                return f"\n{node.get(f'{_W}id')}.\n{inside}"
        return inside

    def marker(self, level, own):
        self.items[own] += 1
        number = f"{self.starts[str(own)] + self.items[own] - 1}." if str(own) in self.starts else ""
        return "-" * (level + 1) + number


def in_docx(content):
    reader = _WordReader(content)
    return _lines("".join(map(reader.text, [*part_of(content, "document"), *part_of(content, "footnotes")])))


def without_spans(page):
    """The review page wraps each piece of a draft in a span that says where it stands in the Markdown."""
    return re.sub(r"</?span\b[^>]*>", "", page)
