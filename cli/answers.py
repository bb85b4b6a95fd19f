"""What a typed or piped line means."""

import unicodedata

_YES = {"y", "yes", "true", "confirm", "是"}
_NO = {"n", "no", "false", "reject", "否", "不"}


def plain(line: str) -> str:
    """The same for any case or width: an input method left in Chinese mode types `ＹＥＳ`."""
    return unicodedata.normalize("NFKC", line).strip().casefold()


def is_yes(line: str) -> bool:
    return plain(line) in _YES


def is_no(line: str) -> bool:
    return plain(line) in _NO


def title_answer(line: str) -> dict[str, object]:
    """A number picks, and other text is an own title. Quotes make a title of a number."""
    number = plain(line)
    if number.isascii() and number.isdigit() and len(number) < 10:
        return {"choice": int(number)}
    text = line.strip()
    return {"title": text[1:-1] if text[:1] == text[-1:] == '"' and text[1:-1].isdigit() else text}
