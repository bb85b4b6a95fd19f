"""The bullets and numbers of a Word file's lists."""

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement

INDENT = 400  # For each level, in twentieths of a point.

_LEVELS = 9
_BULLETS, _NUMBERS = 100, 101  # Ids above those of the template, whose lists have only one level.
_BULLET_SHAPES = "•◦▪"


class Numbering:
    def __init__(self) -> None:
        self._lists = [f'<w:num w:numId="{_BULLETS}"><w:abstractNumId w:val="{_BULLETS}"/></w:num>']

    def bullets(self, depth: int) -> str:
        """The properties that make a paragraph an item."""
        return _item_of(_BULLETS, depth)

    def ordered(self, depth: int, start: int) -> str:
        """Starts a new ordered list, and returns its items' properties. Lists that shared an id would share a count."""
        list_id = _BULLETS + len(self._lists)
        restart = f'<w:lvlOverride w:ilvl="{depth - 1}"><w:startOverride w:val="{start}"/></w:lvlOverride>'
        self._lists.append(f'<w:num w:numId="{list_id}"><w:abstractNumId w:val="{_NUMBERS}"/>{restart}</w:num>')
        return _item_of(list_id, depth)

    def add_to(self, numbering: BaseOxmlElement) -> None:
        bullets = [_level(level, "bullet", _BULLET_SHAPES[level % len(_BULLET_SHAPES)]) for level in range(_LEVELS)]
        numbers = [_level(level, "decimal", f"%{level + 1}.") for level in range(_LEVELS)]
        first_list = numbering.find(qn("w:num"))  # The schema has all definitions before all lists.
        assert first_list is not None, "the template has lists of its own"
        for list_id, levels in ((_BULLETS, bullets), (_NUMBERS, numbers)):
            inside = f'<w:multiLevelType w:val="multilevel"/>{"".join(levels)}'
            first_list.addprevious(
                parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{list_id}">{inside}</w:abstractNum>')
            )
        numbering.extend(parse_xml(f"<w:numbering {nsdecls('w')}>{''.join(self._lists)}</w:numbering>"))


def _item_of(list_id: int, depth: int) -> str:
    return f'<w:numPr><w:ilvl w:val="{depth - 1}"/><w:numId w:val="{list_id}"/></w:numPr>'


def _level(level: int, kind: str, marker: str) -> str:
    return (
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{marker}"/>'
        f'<w:lvlJc w:val="left"/><w:pPr><w:ind w:left="{INDENT * (level + 1)}" w:hanging="{INDENT}"/></w:pPr></w:lvl>'
    )
