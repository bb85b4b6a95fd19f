"""What models are apt to write: remarks to their user, stock phrases, sales talk, and statistics out of thin air."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files

from copydesk.checks.copy import Copy, own_words_of
from copydesk.editorial import remarks
from copydesk.models.views import Finding

_GAP = "…"
_A_FEW_WORDS = r"[^\n.,;!?。，；！？]{1,20}?"
_STATISTIC = re.compile(
    r"(?<![\d.])(?!100\b)\d+(?:\.\d+)? ?(?:[%％]|percent\b|per cent\b)(?! off\b)"
    r"|\b(?:\d|one|two|three|four|five|six|seven|eight|nine) (?:in|out of) (?:every )?(?:\d+|three|four|five|ten)"
    r" (?=[a-z]+s\b|people|men|women|children)(?!minutes|hours|days|weeks|years|steps|times)"
    r"|\d+(?:\.\d+)? (?:million|billion) (?:[a-z]+s\b|people|children)"
    r"|百分之(?!百)[一二三四五六七八九十点\d]+|[一二两三四五六七八九]成(?:以上|左右)?(?=的|受访|消费|读者|学生|[人用网家])|\d+(?:\.\d+)?[万亿](?:人|名|用户)",
    re.IGNORECASE,
)
_UNNAMED_AUTHORITY = re.compile(
    r"\b(?:stud(?:y|ies)|research|surveys?|statistics|experts|scientists|researchers)(?: ha(?:s|ve))?(?: \w+ly)?"
    r" (?:shows?|shown|suggests?|finds?|found|proves?|proven|indicates?|reveals?|agree|say|confirms?)\b"
    r"|\baccording to (?:an? |one |some )?(?:recent |new )?(?:stud(?:y|ies)|research|surveys?|experts|statistics)\b"
    r"|(?:研究|调查|数据|统计|实验)(?:也|早已|已经?)?(?:表明|显示|发现|证明|证实)|据(?:统计|调查|研究)|专家(?:指出|表示|认为)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"【(?:电话|联系[人电方][话式]?|姓名|日期|地址|链接|待补充?)】|"
    r"(?<![!\]\\])\[(?=[^\]\n]{0,30}(?:name|number|date|time|address|e-?mail|phone|link|url|website|contact|company"
    r"|insert|manage|signature|名|日期|年|时间|地[址点]|电话|联系|链接|部门|单位|待补|填写))[^\]\n\d]{2,40}\](?![(\[:])",
    re.IGNORECASE,
)


def remarks_to_the_user(copy: Copy) -> Iterator[Finding]:
    for found in remarks.ANYWHERE.finditer(own_words_of(copy.content)):
        yield copy.finding_at([found.span()], "remark", quote=found[0][:200]).model_copy(update={"replacement": ""})


def placeholders(copy: Copy) -> Iterator[Finding]:
    for found in _PLACEHOLDER.finditer(copy.prose):
        yield copy.finding_at([found.span()], "placeholder", quote=found[0])


def stock_phrases(copy: Copy) -> Iterator[Finding]:
    yield from _uses_of(copy, "stock", "stock_phrases", copy.house.style.stock_phrases)


def advertising_claims(copy: Copy) -> Iterator[Finding]:
    if copy.house.profile.advertising_rules:
        yield from _uses_of(copy, "flagged.advertising", "advertising_claims", copy.house.style.advertising_claims)


def unsourced_statistics(copy: Copy) -> Iterator[Finding]:
    """With sources, each claim is compared with them instead. A paragraph with a link has said where it is from."""
    if copy.is_sourced:
        return
    given = "\n".join(copy.supplied)
    for code, pattern in (("unsourced.figure", _STATISTIC), ("unsourced.authority", _UNNAMED_AUTHORITY)):
        for found in pattern.finditer(copy.prose):
            line_end = copy.content.find("\n", found.end())
            line = copy.content[copy.content.rfind("\n", 0, found.start()) + 1 : None if line_end < 0 else line_end]
            figure = re.search(r"\d+(?:\.\d+)?", found[0])
            is_given = re.search(rf"(?<![\d.]){re.escape(figure[0] if figure else found[0])}(?!\d)", given)
            if not (is_given or "http" in line or "[^" in line):
                yield copy.finding_at([found.span()], code, words=found[0].strip())


def _uses_of(copy: Copy, code: str, name: str, of_the_desk: list[str] | None) -> Iterator[Finding]:
    house, words = copy.house, own_words_of(copy.content)
    # A word that the desk bans or flags has a finding already.
    has_a_finding = {each.casefold() for each in (*house.style.banned, *house.profile.flagged_words)}
    reported: set[int] = set()
    plain = _plain(words)
    for phrase in _shipped()[name] if of_the_desk is None else of_the_desk:
        if any(part not in plain for part in _parts_of(phrase)):  # This is far quicker than its pattern.
            continue
        pattern = _pattern(phrase)
        if phrase.casefold() in has_a_finding or any(pattern.search(each) for each in house.style.allowed):
            continue
        spans = [use.span() for use in pattern.finditer(words)]
        if new := [span for span in spans if span[1] not in reported]:
            reported.update(end for _, end in new)
            yield copy.finding_at(new, code, word=copy.content[slice(*new[0])])


@cache
def _shipped() -> dict[str, list[str]]:
    return tomllib.loads(files("copydesk.config").joinpath("phrases.toml").read_text(encoding="utf-8"))


def _plain(text: str) -> str:
    return text.casefold().replace("’", "'")


@lru_cache(maxsize=1024)
def _parts_of(phrase: str) -> list[str]:
    return _plain(phrase).split(_GAP)


@lru_cache(maxsize=1024)
def _pattern(phrase: str) -> re.Pattern[str]:
    words = _A_FEW_WORDS.join(re.escape(part).replace("'", "['’]") for part in phrase.replace("’", "'").split(_GAP))
    before, after = ("(?<![a-z])" if phrase[0].isascii() else ""), ("(?![a-z])" if phrase[-1].isascii() else "")
    return re.compile(before + words + after, re.IGNORECASE)
