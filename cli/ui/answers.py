"""What a typed or piped line means."""

import re
import unicodedata

Fields = dict[str, object]  # Of a request or a decision, before it is validated.

_YES = {"y", "yes", "true", "confirm", "是"}
_NO = {"n", "no", "false", "reject", "否", "不"}
_LATER = {"l", "later", "q", "quit"}


def given(**fields: object) -> Fields:
    """The options that were given, which are those that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


def normalized(line: str) -> str:
    """Folds case and width, because an input method that is left in Chinese mode types `ＹＥＳ`."""
    return unicodedata.normalize("NFKC", line).strip().casefold()


def is_yes(line: str) -> bool:
    return normalized(line) in _YES


def is_no(line: str) -> bool:
    return normalized(line) in _NO


def is_later(line: str) -> bool:
    return normalized(line) in _LATER


def reads_as_an_answer(line: str) -> bool:
    """Whether a line at the title prompt may be a stray key or a reply, such as "yes, but shorter", and no title."""
    words = re.findall(r"\w+", normalized(line))
    return not words or len(set("".join(words))) == 1 or words[0] in _YES | _NO


def title_answer(line: str) -> Fields:
    """A number picks one of the titles. Any other text, or a number in quotes, is the person's own title."""
    number = normalized(line)
    if number.isascii() and number.isdigit() and len(number) < 10:
        return {"choice": int(number)}
    text = line.strip()
    is_quoted_number = text.startswith('"') and text.endswith('"') and text[1:-1].isdigit()
    return {"title": text[1:-1] if is_quoted_number else text}
