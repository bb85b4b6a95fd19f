"""The terms by which two texts are compared: the stems of words, and pairs of Chinese characters."""

import re
from collections.abc import Iterable
from functools import lru_cache

from anyascii import anyascii
from Stemmer import Stemmer

from copydesk.editorial.length.numerals import ENGLISH_NUMERALS

# The characters of Chinese, Japanese and Korean, as ranges, because `re` is faster here than `regex`.
CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
LETTER = rf"[^\W\d_{CJK}]"

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_FUNCTION_WORDS = """
    a about above across after again against all almost along already also although am among an and another any are
    around as at be because been before being below between both but by can could did do does doing down during each
    either else even ever every few for from further had has have having he her here hers herself him himself his how
    however i if in including into is it its itself just later least less like many may me meanwhile might more
    moreover most much must my nearly neither no nor not now of off on once only onto or other others our ours out
    over own per rather roughly said same say says several shall she should since so some still such than that the
    their theirs them themselves then there therefore these they this those though through throughout thus to too
    toward towards under until up upon us very via was we well were what when where whereas whether which while who
    whom whose why will with within without would yet you your ll re ve don doesn didn isn wasn aren weren hasn haven
    according approximately percent cent hundred thousand million billion trillion
"""
FUNCTION_WORDS = frozenset([*_FUNCTION_WORDS.split(), *ENGLISH_NUMERALS])
_FUNCTION_CHARACTERS = re.compile(
    "以及|其中|此外|同时|因此|可以|[的了和与及在是为也都而或把被从等这那其该将已并于就则]"
)

# A stemmer does not know irregular forms, and reports use these words for one another.
_SAME_MEANING = """
    rise rose risen increase grow grew grown growth climb jump surge soar gain
    fall fell fallen decrease decline drop slip shrink shrank reduce reduction dip
    employee employ staff worker workforce headcount
    sell sold
    buy bought purchase acquire acquisition
    begin began begun start
    build built
    make made
    pay paid
    spend spent
    win won
    lose lost
    lead led
    hold held
    take took taken
    give gave given
    write wrote written
    become became
    die died death
    child children
    woman women
    tonne ton
"""
_SAME_MEANING_IN_CHINESE = """
    营收 营业收入
    增长 增加 上升 上涨
    下降 减少 下滑 下跌
    计划 打算
    员工 职工 雇员
    大约 大概
    仍然 依然 仍旧
    签订 签署 签下
    建设 修建 兴建
    购买 购置 采购
    补贴 补助
    使用 采用
    举办 举行
    成立 创立 创办
"""
_SAME_IN_CHINESE = {
    word: line.split()[0] for line in _SAME_MEANING_IN_CHINESE.splitlines() for word in line.split()[1:]
}
_VARIANT_IN_CHINESE = re.compile("|".join(_SAME_IN_CHINESE))
_ASCII_WORD = re.compile("[A-Za-z]{2,40}")
_WORD_OR_RUN = re.compile(rf"({LETTER}{{2,40}})|([{CJK}]+)")
_SPACE_IN_CHINESE = re.compile(rf"(?<=[{CJK}])\s++(?=[{CJK}])")
_CJK_RUN = re.compile(f"[{CJK}]+")
_WORD = re.compile(f"{LETTER}+")


def terms_of(text: str) -> list[str]:
    """In order, without function words and numbers."""
    if text.isascii():
        return [term for term in map(term_for, _ASCII_WORD.findall(text)) if term]
    terms: list[str] = []
    for word, run in _WORD_OR_RUN.findall(_SPACE_IN_CHINESE.sub("", text)):
        if run:
            terms += _pairs_in(run)
        elif term := term_for(word):
            terms.append(term)
    return terms


@lru_cache(maxsize=100_000)
def term_for(word: str) -> str:
    """Returns "" for a function word."""
    word = anyascii(word).lower()
    if word in FUNCTION_WORDS:
        return ""
    stem = stem_of(word)
    return _USUAL_STEM.get(stem, stem)


def is_chinese(text: str) -> bool:
    """Whether it is mostly in a script without spaces. Names in Latin letters do not make a sentence English."""
    characters = 0 if text.isascii() else sum(map(len, _CJK_RUN.findall(text)))
    return characters > 0 and characters >= len(_WORD.findall(text))


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words. The longest is tried first, and one in Latin letters must end a word."""
    longest_first = sorted(words, key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, longest_first))})(?:(?<![A-Za-z])|(?![A-Za-z]))"


def _pairs_in(run: str) -> list[str]:
    run = _VARIANT_IN_CHINESE.sub(lambda found: _SAME_IN_CHINESE[found[0]], run)
    return [part[at : at + 2] for part in _FUNCTION_CHARACTERS.split(run) for at in range(len(part) - 1)]


@lru_cache(maxsize=100_000)
def stem_of(word: str) -> str:
    # A stemmer must not be shared between threads, and making one costs little.
    return str(Stemmer("english", 0).stemWord(word))


_USUAL_STEM = {stem_of(word): stem_of(line.split()[0]) for line in _SAME_MEANING.splitlines() for word in line.split()}
