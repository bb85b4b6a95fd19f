"""What a draft holds, once it is parsed. The gate's page and each format are written from this tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field

LISTS = ("bullet_list", "ordered_list")
EMPHASIS = ("em", "strong", "s")
_LONGEST_ADDRESS_SHOWN = 200


@dataclass(slots=True)
class Node:
    """One block or one piece of a line.

    Blocks: root, paragraph, heading, blockquote, bullet_list, ordered_list, list_item, code_block, hr, table, row,
    cell, and note. A table's first row is its head.
    Within a paragraph, heading or cell: text, code, break, em, strong, s, link, image, note_ref and checkbox, and
    maths and span, which show only their children.
    """

    kind: str
    children: list["Node"] = field(default_factory=list)
    text: str = ""  # What a node without children shows. For an image, that is its alt text.
    source: str = ""  # Its Markdown, as it was typed. For a list, the marker at which its numbers jumped.
    lines: tuple[int, int] | None = None  # Where a block begins and ends in the draft.
    number: int = 0  # A heading's level, a list's start, or the number of an item or a note.
    markup: str = ""  # A list's marker, a code block's language, or how a link was made: autolink or reference.
    label: str = ""  # The name of a note, or of a link's definition.
    address: str = ""
    title: str = ""  # The tooltip of a link or an image.
    align: str = ""
    is_tight: bool = False  # A list with no empty lines between its items.

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in reading order."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))

    def passages(self) -> Iterator["Node"]:
        """The blocks that hold running text."""
        return (node for node in self.walk() if node.kind in ("paragraph", "heading", "cell"))

    @property
    def is_task(self) -> bool:
        """A list item that begins with a check box."""
        opening = self.children[0].children if self.children else []
        return bool(opening) and opening[0].kind == "checkbox"


def plain_text(node: Node) -> str:
    """On one line, and without the numbers of notes, which would run into the figures before them."""
    return "".join(" " if part.kind == "break" else part.text for part in node.walk() if part.kind != "note_ref")


def image_label(image: Node) -> str:
    """What stands for an image where it is not loaded."""
    return f"{image.text} {image.address[:_LONGEST_ADDRESS_SHOWN]}".strip()
