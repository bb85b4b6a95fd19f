"""What a page's own style sheets and `style` attributes do to its text. Sheets in other files are not fetched."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import regex
from turbohtml import Document, Element, Text
from turbohtml.cssom import ComputedStyle, StyleDeclaration, StyleSheet, computed_style

_GROUP = regex.compile(r"@(?:media|layer|supports)\b([^{};]*+)(\{((?:[^{}]++|(?2))*+)\})", regex.IGNORECASE)
_NOT_FOR_A_WIDE_SCREEN = re.compile(r"print|max-|<|\bnot\b|prefers-|portrait", re.IGNORECASE)
_LENGTH = re.compile(r"[\d.]*[1-9]")
# These are separated from their neighbours whatever their style.
_BLOCKS = ("p", "div", "li", "td", "th", "dt", "dd", "h1", "h2", "h3", "h4", "title", "option")


class Styles:
    """Create it before changing the page, because a selector may depend on an element's neighbours."""

    def __init__(self, page: Document) -> None:
        self._page = page
        self._rules: list[tuple[str, StyleDeclaration]] = []
        for sheet in page.select("style"):
            applies = not _NOT_FOR_A_WIDE_SCREEN.search(sheet.attr("media") or "")
            sheet.text = _on_a_wide_screen(sheet.text) if applies else ""
            self._rules += ((rule.selector_text, rule.style) for rule in StyleSheet(sheet.text).rules)
        self._inline = {each: StyleDeclaration.parse(each.attr("style") or "") for each in page.select("[style]")}

        self.hidden = self._where(_is_hidden)
        self.raised = self._where(lambda style: _level(style) > 0)
        self.lowered = self._where(lambda style: _level(style) < 0)
        # The cascade of the library leaves this property out, so the last rule wins.
        lines = dict(self._declaring(lambda style: bool(_decoration(style))))
        self.struck = [element for element, style in lines.items() if "line-through" in _decoration(style)]
        self.set_apart = list(self._set_apart())

    def _declaring(self, test: Callable[[StyleDeclaration], bool]) -> Iterator[tuple[Element, StyleDeclaration]]:
        for selector, style in self._rules:
            if test(style):
                with suppress(ValueError):  # A selector for what is no element, such as ::before.
                    yield from ((element, style) for element in self._page.select(selector))
        yield from ((element, style) for element, style in self._inline.items() if test(style))

    def _where(self, test: Callable[[StyleDeclaration | ComputedStyle], bool]) -> list[Element]:
        """The cascade is slow, so it is asked only about elements for which some rule says so."""
        return [each for each in dict(self._declaring(test)) if each.text.strip() and test(computed_style(each))]

    def _set_apart(self) -> Iterator[Text]:
        """Each text that is drawn away from the one before it, though no space is typed between them."""
        before = None
        for text in (node for node in self._page.descendants if isinstance(node, Text) and node.text):
            if before and before.text[-1].isalnum() and text.text[0].isalnum():
                has_a_figure = before.text[-1].isdigit() or text.text[0].isdigit()
                if has_a_figure and (_ends_a_box(before, text, "right") or _ends_a_box(text, before, "left")):
                    yield text
            before = text


def _on_a_wide_screen(css: str) -> str:
    """The library skips rules in groups, where a page shows again what it hid for a phone."""
    return _GROUP.sub(lambda group: "" if _NOT_FOR_A_WIDE_SCREEN.search(group[1]) else _on_a_wide_screen(group[3]), css)


def _value(style: StyleDeclaration | ComputedStyle, name: str) -> str:
    return (style.get(name) or "").lower()


def _is_hidden(style: StyleDeclaration | ComputedStyle) -> bool:
    return _value(style, "display") == "none"


def _decoration(style: StyleDeclaration) -> str:
    return _value(style, "text-decoration-line") or _value(style, "text-decoration")


def _level(style: StyleDeclaration | ComputedStyle) -> int:
    """1 for raised text, -1 for lowered, else 0. Without `super` or `sub`, only small type counts as raised."""
    alignment = _value(style, "vertical-align")
    if alignment in ("super", "sub"):
        return 1 if alignment == "super" else -1
    size = re.fullmatch(r"(0?\.\d+r?em|\d\d%|(\d|1[0-2])(\.\d+)?px|\dpt|(x+-)?small(er)?)", _value(style, "font-size"))
    is_moved_up = _value(style, "position") == "relative" and (
        _value(style, "top").startswith("-") or re.match(r"[\d.]*[1-9]", _value(style, "bottom"))
    )
    is_aligned_high = re.match(r"(text-)?top|[\d.]*[1-9]", alignment)
    return 1 if size and (is_moved_up or is_aligned_high) else 0


def _ends_a_box(text: Text, neighbour: Text, side: str) -> bool:
    shared = set(neighbour.ancestors)
    for element in text.ancestors:
        if element in shared or not isinstance(element, Element) or element.tag in _BLOCKS:
            return False
        style, parent = computed_style(element), element.parent
        is_spaced = any(_LENGTH.match(_value(style, name)) for name in (f"margin-{side}", f"padding-{side}", "width"))
        is_a_block = not _value(style, "display").startswith(("inline", "contents", "none"))
        if is_spaced or is_a_block or _value(style, "float") != "none" or _value(style, "position") == "absolute":
            return True
        if isinstance(parent, Element) and _value(computed_style(parent), "display").endswith(("flex", "grid")):
            return True
    return False
