"""Footnotes. A mark without a note, or a note without a mark, stays in the text as it was typed."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.footnote.index import footnote_def

from copydesk.editorial.markdown.tree import Node

_REFERENCE = re.compile(r"\[\^([^][\s]{1,100})]")


def footnotes(markdown: MarkdownIt) -> None:
    """Only the plugin's rule for definitions is used, because its other rules drop a note that nothing refers to."""
    markdown.block.ruler.before("reference", "note", footnote_def, {"alt": ["paragraph", "reference", "blockquote"]})
    markdown.inline.ruler.before("link", "note_ref", _reference)


def _reference(state: StateInline, silent: bool) -> bool:
    found = None if silent else _REFERENCE.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    token = state.push("note_ref", "", 0)
    token.content, token.meta = found[0], {"label": found[1]}
    state.pos = found.end()
    return True


def take_notes(body: Node) -> list[Node]:
    """Numbers the notes in the order of their first use, and takes them out of the body."""
    defined: dict[str, Node] = {}
    for node in body.walk():
        if node.kind == "note":
            defined.setdefault(node.label.casefold(), node)
    notes: list[Node] = []
    for reference in _references(body):
        if note := defined.get(reference.label.casefold()):
            if not note.number:
                notes.append(note)
                note.number = len(notes)
            reference.number, reference.text = note.number, str(note.number)
    for root in (body, *notes):
        settle_notes(root)
    return notes


def _references(parent: Node) -> Iterator[Node]:
    """Marks inside a note or a link are skipped, because Word cannot nest notes and HTML cannot nest links."""
    for node in parent.children:
        if node.kind == "note_ref":
            yield node
        elif node.kind not in ("note", "link"):
            yield from _references(node)


def settle_notes(parent: Node) -> None:
    """Takes out the notes that have a number. Notes and marks without one become text, and keep their label."""
    settled: list[Node] = []
    for node in parent.children:
        if node.kind == "note" and node.number:
            continue
        settle_notes(node)
        if node.kind == "note":
            settled += _as_typed(node)
        elif node.kind == "note_ref" and not node.number:
            settled.append(Node("text", text=node.source, source=node.source, label=node.label))
        elif node.kind == "note_ref" and settled and settled[-1].kind == "note_ref":
            settled += [Node("text", text=" "), node]  # Notes 1 and 2 would otherwise read as note 12.
        else:
            settled.append(node)
    parent.children = settled


def _as_typed(note: Node) -> list[Node]:
    typed = f"[^{note.label}]:"
    opening = Node("text", text=typed, source=typed, label=note.label)
    if not note.children or note.children[0].kind != "paragraph":
        return [Node("paragraph", [opening], lines=note.lines), *note.children]
    note.children[0].children[:0] = [opening, Node("text", text=" ")]
    return note.children
