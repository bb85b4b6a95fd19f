"""Asterisks, underscores and tildes that are part of a figure, and not emphasis: 30*40*50, 1_000, 80~~85."""

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough

_UNIT = r"""(?:[ ]?(?:[A-Za-zµμΩ°]{1,6}[²³]?|\p{Han}{1,3}|[%％‰℃℉²³"'″′”’\u3380-\u33df]))"""
_QUANTITY = rf"\d{_UNIT}?(?:/{_UNIT})?"
_FIGURE = r"[-−+.\p{Sc}]?\d"
_NAMED_FIGURE = rf"\p{{L}}{{0,2}}{_FIGURE}"  # As in 宽40 and W40.

# These asterisks never end emphasis, as in *a 3*4 m rug* and 单价*3，运费*2.
PRODUCT = regex.compile(rf"(?<={_QUANTITY})\*(?={_FIGURE})|(?<=[\p{{Han}})）])\*(?=\d)")
# These may end emphasis, as in **Plan 1**30 yuan, but they never begin it. When in doubt a mark is kept, because an
# asterisk that shows is seen by the approver, and one that vanishes makes another number.
NEVER_OPENS = regex.compile(
    rf"""
      (?<=\d) \*(?!\*)  # 2*(3+4), 长30*宽40
    | (?<=\d) \*++ (?=\d)  # 2**10, 138****1234
    | (?<={_QUANTITY}) \* (?={_FIGURE})  # 30cm*40cm
    | (?<={_QUANTITY} [ ]?) \* (?={_NAMED_FIGURE} [\d.,]{{0,12}} {_UNIT}? \* [ ]? {_NAMED_FIGURE})  # 30 *40* 50
    | (?<=[A-Za-z)]) \* (?=[A-Za-z\d(])  # a*b, (a+b)*c
    | (?<=[长長宽寬]度?) \* (?=[宽寬高厚深])
    | (?<={_QUANTITY}) (?:_++|~~) (?={_FIGURE})  # 30%_40%, 80~~85
    | (?<=\d) _++ | (?<=\p{{L}}) _++ (?=\d)  # 报告_2024_终稿
    | (?<={_QUANTITY} [ ]) _ (?={_FIGURE} [\d.,]{{0,12}} {_UNIT}? _ [ ] {_FIGURE})  # 30 _40_ 50
    | _{{4,}}+ | _++ (?=[年月日时時]_)  # Blanks in a form.
    """,
    regex.VERBOSE,
)


def marks_in_figures(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.at("emphasis", _mark)
    markdown.inline.ruler.at("strikethrough", _mark)


def _mark(state: StateInline, silent: bool) -> bool:
    start, known = state.pos, len(state.delimiters)
    if not (emphasis.tokenize(state, silent) or strikethrough.tokenize(state, silent)):
        return False
    may_open, may_close = not NEVER_OPENS.match(state.src, start), not PRODUCT.match(state.src, start)
    for delimiter in state.delimiters[known:]:
        delimiter.open = delimiter.open and may_open
        delimiter.close = delimiter.close and may_close
    return True
