"""Raised, lowered and struck-out text, written so that it never joins a number: `$480^2`, `101_2`, `~~40~~55`.

A reader marks such text as it meets it, piece by piece. How it is written depends on its neighbours, so that is
settled once the whole text is there.
"""

import re

# Unicode keeps these for a program's own use, so no document holds them.
_RAISED, _LOWERED, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_STRUCK, _END_OF_STRUCK = "\ufdd6", "\ufdd7"
_STRUCK_TEXT = re.compile(f"{_STRUCK}([^{_STRUCK}{_END_OF_STRUCK}]*){_END_OF_STRUCK}")
_MARKED = re.compile(f"([{_RAISED}{_LOWERED}])([^{_RAISED}{_LOWERED}{_END}]*){_END}")
_ADJOINING = re.compile(
    f"([{_RAISED}{_LOWERED}])([^{_RAISED}{_LOWERED}{_END}]*)((?:{_END}\\1[^{_RAISED}{_LOWERED}{_END}]*)+)"
)
_WITHOUT_MARKS = dict.fromkeys(map(ord, (_RAISED, _LOWERED, _END, _STRUCK, _END_OF_STRUCK)))
_READS_WELL_ON_THE_LINE = re.compile(r"st|nd|rd|th|\W+|[\[(（［].*", re.IGNORECASE)


def raised(text: str) -> str:
    return f"{_RAISED}{text}{_END}"


def lowered(text: str) -> str:
    return f"{_LOWERED}{text}{_END}"


def struck(text: str) -> str:
    return f"{_STRUCK}{text}{_END_OF_STRUCK}"


def written_out(text: str) -> str:
    text = re.sub(f"{_END_OF_STRUCK}( *){_STRUCK}", r"\1", text)
    text = _STRUCK_TEXT.sub(lambda found: re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", found[1]), text)
    joined = _ADJOINING.sub(lambda found: found[1] + found[2] + found[3].translate(_WITHOUT_MARKS), text)
    return _MARKED.sub(_written, joined).translate(_WITHOUT_MARKS)


def _written(found: re.Match[str]) -> str:
    marked, content = found[2], found[2].strip()
    before = found.string[max(found.start() - 1, 0) : found.start()]
    after = found.string[found.end() : found.end() + 2]
    if not content or _READS_WELL_ON_THE_LINE.fullmatch(content):
        return marked
    sign = "^" if found[1] == _RAISED else "_"
    if sign == "_" and not before.isdigit():
        sign = ""  # CO2 and H2O are how people search for them.
    # A stop or a comma between two digits would make one number of them too.
    would_join = re.match(r"[.,]?\d" if not sign else r"[A-Za-z]|[.,]?\d", after)
    space = " " if would_join or marked[-1].isspace() else ""
    return f"{sign}({content}){space}" if sign and " " in content else f"{sign}{content}{space}"
