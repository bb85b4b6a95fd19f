"""Which characters of a text Hugo would take for markup, or would change. Only those are escaped."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex
from markdown_it import MarkdownIt


class Role(Enum):
    TEXT = auto()
    LABEL = auto()  # The text of a link or an image, where brackets have to be escaped too.
    CODE = auto()
    MARKUP = auto()
    OPENER = auto()
    CLOSER = auto()


class Piece(NamedTuple):
    text: str
    role: Role


# Each pattern matches one character, which takes a backslash. It sees the markup around the text too.
_ANYWHERE = regex.compile(
    r"""
      [`'"]  # Code, and the quotes that the typographer curls.
    | \\ (?![\p{L}\p{N}])
    | (?<![\p{L}\p{N}]) _ | _ (?![\p{L}\p{N}])
    | < (?![ =\d]) | < (?=[^\s<>@]{1,64}@)  # Tags and autolinks.
    | & (?=\#?\w+;)
    | (?<=-) - | (?<=<) < | (?<=>) > | \. (?=\.\.)  # Dashes, guillemets and ellipses.
    | (?<=\]) \( | \[ (?=\^) | ! (?=\[)
    | \[ (?=[ xX]\])  # A check box, which older versions find anywhere in an item.
    """,
    regex.VERBOSE,
)
_AT_LINE_START = regex.compile(
    r"""
      ^ (?: > | [-+*:](?=[ \t]|\\?$) | \#(?=\#{0,5}(?:[ \t]|\\?$)) | [-=|*:](?=[-=|*: \t]*+\\?$) | ~(?=~~) )
    | (?<=^\d{1,9}) [.)] (?=[ \t]|\\?$)
    | \A \[ (?=[^\]]*+\]:)  # A link's definition.
    | (?<=^\[\^\d{1,9}\]) :
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_IN_A_HEADING = regex.compile(r"\{|(?<=(?:^|\s)\#{0,20})\#(?=\#*$)")  # Attributes, and closing hashes.
_ASTERISK = regex.compile(r"(?<! )\*|\*(?! )")
_TILDE = regex.compile(r"(?<! )~|~(?! )")
_BRACKET = regex.compile(r"[\[\]]|(?<=\[)\^")
_BARE_ADDRESS = regex.compile(r"(?:(?<=https?|ftp):(?=//)|(?<=www)\.|(?<=[A-Za-z\d])@)(?=[!-~])")
_WORD = regex.compile(r"[!-~]++")
_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]")
_SURE_BOUNDARY = regex.compile(r"[\p{P}\p{Zs}\t\n!-/:-@\[-`{-~]")  # Versions of Hugo differ on other symbols.
_COMMONMARK = MarkdownIt().enable("strikethrough")


def escaped(pieces: list[Piece], within: str) -> list[Piece]:
    whole = "".join(piece.text for piece in pieces)
    roles = [piece.role for piece in pieces for _ in piece.text]
    characters = list(whole)

    def is_text(at: int) -> bool:
        return 0 <= at < len(whole) and roles[at] in (Role.TEXT, Role.LABEL)

    for at in filter(is_text, _to_escape(whole, roles, within)):
        characters[at] = f"\\{whole[at]}"
    for at in filter(is_text, _to_encode(whole, roles)):
        characters[at] = f"&#{ord(whole[at])};"
    for word in _WORD.finditer(whole):
        _unlink_if_marked_up(word, roles, characters)
    edges = pairwise(accumulate((len(piece.text) for piece in pieces), initial=0))
    return [
        Piece("".join(characters[start:end]), piece.role) for piece, (start, end) in zip(pieces, edges, strict=True)
    ]


def _unlink_if_marked_up(word: regex.Match[str], roles: list[Role], characters: list[str]) -> None:
    """Keeps Hugo from linking a bare address that a backslash or markup touches, as the link would hold that too."""
    whole = word.string
    signs = [found.start() for found in _BARE_ADDRESS.finditer(whole, *word.span())]
    touching = range(word.start(), min(word.end() + 1, len(whole)))  # What follows may have become an entity.
    if not signs or all(roles[at] is Role.TEXT and characters[at] == whole[at] for at in touching):
        return
    for at in signs:
        if roles[at] is Role.TEXT:
            characters[at] = f"\\{whole[at]}"
    if any(roles[at] is Role.CODE and whole[at] == "@" for at in signs):
        for at, following in pairwise(touching):  # Code takes no escape, so the text before it has to end the name.
            if roles[at] is Role.TEXT and roles[following] is not Role.TEXT and whole[at].isalnum():
                characters[at] = f"&#{ord(whole[at])};"


def _to_escape(whole: str, roles: list[Role], within: str) -> Iterator[int]:
    patterns = [_ANYWHERE]
    if within == "paragraph":
        patterns.append(_AT_LINE_START)
    elif within == "heading":
        patterns.append(_IN_A_HEADING)
    # A single asterisk or tilde has nothing to pair with, so it needs no escape.
    if whole.count("*") > 1:
        patterns.append(_ASTERISK)
    if whole.count("~") > 1:
        patterns.append(_TILDE)
    for pattern in patterns:
        yield from (found.start() for found in pattern.finditer(whole))
    yield from (found.start() for found in _BRACKET.finditer(whole) if roles[found.start()] is Role.LABEL)


def _to_encode(whole: str, roles: list[Role]) -> Iterator[int]:
    """The offsets of characters that a backslash cannot escape, and that are written as entities."""
    yield from (found.start() for found in regex.finditer(r"\\(?=\\\n)|~(?=~~)", whole))
    for run in regex.finditer(r"\*++|~++", whole):
        marks = [at for at in range(*run.span()) if roles[at] in (Role.OPENER, Role.CLOSER)]
        if marks:
            yield from _beside_delimiters(whole, roles, marks[0], marks[-1])


def _beside_delimiters(whole: str, roles: list[Role], first: int, last: int) -> Iterator[int]:
    """Emphasis cannot have a space just inside it, nor punctuation there and a letter just outside it."""
    sides = []
    if roles[last] is Role.OPENER:
        sides.append((last + 1, first - 1))
    if roles[first] is Role.CLOSER:
        sides.append((first - 1, last + 1))
    for inner, outer in sides:
        if whole[inner].isspace():
            yield inner
        is_tight = 0 <= outer < len(whole) and not _SURE_BOUNDARY.match(whole[outer])
        if is_tight and (whole[inner].isspace() or _PUNCTUATION.match(whole[inner])):
            yield outer


def is_emphasis_sound(pieces: list[Piece]) -> bool:
    """Whether each delimiter finds its partner. Of the other pieces only the edges matter, so only those are parsed."""
    if all(piece.role is not Role.OPENER for piece in pieces):
        return True
    outline = "".join(
        piece.text if piece.role in (Role.OPENER, Role.CLOSER) else _kind_of(piece.text[0]) + _kind_of(piece.text[-1])
        for piece in pieces
    )
    tokens = _COMMONMARK.inline.parse(outline, _COMMONMARK, {}, [])
    return not any("*" in token.content or "~" in token.content for token in tokens)


def _kind_of(character: str) -> str:
    if character.isspace():
        return " "
    return "." if _PUNCTUATION.match(character) else "a"
