"""A text as words and marks, in Chinese too."""

from typing import NamedTuple

import regex

_PIECE = regex.compile(
    r"(?P<han>\p{Han}+)|[[\p{L}\p{M}\p{N}]--\p{Han}]+(?:['’.,-](?=\w)(?:(?<=\d.)|(?<!,))[[\p{L}\p{N}]--\p{Han}]+)*|\S",
    regex.V1,
)


class Word(NamedTuple):
    text: str
    start: int
    tag: str = ""  # Jieba's part of speech, for Chinese.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def words_in(text: str) -> list[Word]:
    found = []
    for piece in _PIECE.finditer(text):
        at = piece.start()
        for word, tag in _divided(piece[0]) if piece["han"] else [(piece[0], "")]:
            found.append(Word(word, at, tag))
            at += len(word)
    return found


def _divided(chinese: str) -> list[tuple[str, str]]:
    import rjieba  # Its dictionary takes a while to load.

    return list(rjieba.tag(chinese))


def letters_of(text: str) -> str:
    """The same for two spellings of one word, such as "e-mail" and "Email"."""
    return "".join(filter(str.isalnum, text.casefold()))
