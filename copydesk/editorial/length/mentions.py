"""Finds each word count in a brief, with its figure and whether it is a minimum or a maximum."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from copydesk.editorial.length.numerals import NUMBER, last_power_of, value_of
from copydesk.editorial.length.subjects import FigureContext, Subject, subject_of
from copydesk.models.requests import Side

_SHORTEST = 30  # Below this, "5 words" and "24字" are what a piece is about.
_CONTEXT_CHARACTERS = 300
_END_CHARACTERS = 3000
_SIMPLIFIED = str.maketrans(
    "萬兩個內於過詞數約點節標題開頭結總簡導寫據這為給報讀擴縮漢長請幫關來體〜—–−",
    "万两个内于过词数约点节标题开头结总简导写据这为给报读扩缩汉长请帮关来体~---",
)

_TO = r"\s?(?:-{1,2}|~|to|and|至|到)\s?"
_UNIT = (
    r"(?:-?ish)?[\s-]?(?:(?:english )?words?|wds|chinese characters?)\b"
    r"|\s?个?(?:[汉中文]{0,2}字(?![符节典幕体形]|母(?!亲))|(?:英文)?单?词(?![汇典语]))"
)
_MENTION = regex.compile(
    rf"(?:(?P<least>{NUMBER})(?:{_UNIT})?{_TO})?(?P<most>{NUMBER})(?P<plus>\s?\+)?[多余来]?(?P<unit>{_UNIT})?"
)
_LABEL = regex.compile(r"(?:字数|篇幅|\bword[ -]?(?:count|limit)|\bwc\b|\b(?:length|words)(?= ?[:=]))\D{0,14}$")
_SENTENCE_END = regex.compile(r"[。;!?\n]|\.(?!\d)(?<!\b(?:approx|max|min|ca|c)\.(?= ?(?:\d|$)))")
_CLAUSE_END = regex.compile(r"[()、]|(?<!\d),|,(?!\d)| - ")

_NOT = r"(?:no|not|never|(?:do|ca|should|must)n't|cannot|without)(?: (?:be|go|going|run|come|in|any|to|make it))*"
_NOT_IN_CHINESE = r"(?:不(?:可以|能够|应该|[得能要可应许准宜])?|别|勿)"
_AT_LEAST = (
    rf"at (?:the very )?least|{_NOT} (?:(?:less|fewer|shorter) than|under|below)|(?:a )?min(?:imum)?\.?(?: of)?"
    rf"|(?:more|longer) than|over|above|upwards of|{_NOT_IN_CHINESE}[少低短小][于过]|至少|最少|最低|起码|超过"
    r"|[多大高]于|[≥>]=?"
)
_AT_MOST = (
    rf"at (?:the (?:very )?)?most|{_NOT} (?:(?:more|longer) than|over|above|beyond|past|exceed(?:ing)?)"
    r"|(?:a )?max(?:imum)?\.?(?: of)?"
    r"|(?:less|fewer|shorter) than|under|below|up to|within|(?:limit(?:ed)?|cap(?:ped)?)(?: it)?(?: to| at| of| is)?"
    rf"|{_NOT_IN_CHINESE}(?:超[过出]?|[多大高]于)|最多|至多|上限|限|[少低小]于|[≤<]=?"
)
_ABOUT = r"about|around|approx\w*\.?|roughly|some|circa|ca?\.|between|exactly|ballpark|大约|大概|差不多|约|~|≈"
_QUALIFIER = regex.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:(?P<most>{_AT_MOST})|(?P<least>{_AT_LEAST})|{_ABOUT})[\s:]*$")
_SIDE_AFTER = regex.compile(
    r"\s*[,(]?\s*(?:(?P<least>及?以上|起步?(?!\w)|打底|\+(?!/?-)|or (?:more|longer|above|over)|and up|min(?:imum)?\b"
    r"|at (?:the very )?least)|(?P<most>[及以之]{0,2}内(?![容部])|及?以下|封顶|为限|or (?:less|fewer|shorter|under)"
    r"|max(?:imum)?\b|at (?:the (?:very )?)?most|tops\b|limit\b|cap\b))(?!\s?\d)"
)
# As in "800 words on tea, no more". It ends the figure's own clause, or is all of the next clause or sentence.
_SIDE_AS_AN_AFTERTHOUGHT = regex.compile(
    r"[^,(\d]*?(?:[,(]| -|(?= at | and no))\s*(?:and |but |但是?)?"
    r"(?:(?P<least>(?:no|not a word) (?:less|fewer|shorter)|at (?:the very )?least|(?:at )?(?:a )?min(?:imum)?"
    rf"|{_NOT_IN_CHINESE}再?[少低]|只[能许可]?多,?不[能许可]?少|至少|最少)"
    rf"|(?P<most>(?:no|not a word) (?:more|longer|over)|at (?:the (?:very )?)?most|max(?:imum)?|tops"
    rf"|{_NOT} (?:over|exceed)|{_NOT_IN_CHINESE}再?(?:超[过出]?|多)|只[能许可]?少,?不[能许可]?多|最多))"
    r"(?: than)?(?: that| it| this| please|了|字数)?"
    r"\s*(?:$|[,)](?!\s*(?:and )?no (?:less|more|fewer)|.?[不别].?[多少]))"
)
# "No fewer than 500 and no more than 700 words" names its unit once.
_BOUND_WITHOUT_A_UNIT = regex.compile(
    rf"(?:{_AT_LEAST}|{_AT_MOST}) ?(?>{NUMBER})\K"
    rf"(?=,? ?(?:and |but |且|但)?(?:{_AT_LEAST}|{_AT_MOST}) ?(?:{NUMBER})({_UNIT}))"
)
_BOOK_TITLE = regex.compile(r"[百千万]字(?:文(?![章案稿])|[令明铭碑纹谣结旗])")  # 千字文 is a book.
_SIDE_OF_A_LABEL = regex.compile(r"\b(?:(?P<least>min(?:imum)?)|(?P<most>max(?:imum)?)) (?=word|length)")


@dataclass(frozen=True)
class Mention:
    text: str
    least: int
    most: int
    side: Side
    subject: Subject


def _normalized(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).lower().translate(_SIMPLIFIED).replace("’", "'").replace("*", "")
    folded = regex.sub(r"(?<=\d)w(?=字)", "万", folded).replace("tl;dr", "summary")
    return regex.sub(r"[^\S\n]+", " ", folded).strip()


def _both_ends_of(brief: str) -> str:
    """The middle of a very long brief is pasted material. The sentences that the cuts break are left out too."""
    if len(brief) <= 2 * _END_CHARACTERS:
        return brief
    start, end = _SENTENCE_END.split(brief[:_END_CHARACTERS]), _SENTENCE_END.split(brief[-_END_CHARACTERS:])
    return "\n".join([*start[:-1], *end[1:]])


def mentions_in(brief: str) -> Iterator[Mention]:
    text = _BOUND_WITHOUT_A_UNIT.sub(lambda found: found[1].replace("字", "字,"), _normalized(_both_ends_of(brief)))
    for found in _MENTION.finditer(text):
        earlier = text[max(found.start() - _CONTEXT_CHARACTERS, 0) : found.start()]
        following, *later_sentences = _SENTENCE_END.split(text[found.end() : found.end() + _CONTEXT_CHARACTERS])
        next_sentence = later_sentences[0] if later_sentences else ""
        is_labelled = _LABEL.search(earlier[-30:]) and not regex.match(r"\s?(?!max|min|or )[a-z%年月]", following)
        least, most = _range_in(found)
        if most >= _SHORTEST and (found["unit"] or is_labelled) and not _BOOK_TITLE.match(text, found.start()):
            side, subject = _meaning_of(found, earlier, following, next_sentence)
            yield Mention(found[0].strip(), least, most, side, subject)


def _meaning_of(found: regex.Match[str], earlier: str, following: str, next_sentence: str) -> tuple[Side, Subject]:
    *sentences, sentence = _SENTENCE_END.split(earlier)
    *clauses, clause = _CLAUSE_END.split(sentence)
    before, side = _without_qualifiers(clause)
    side_after, after = _side_after(following)
    if not side_after and (afterthought := _SIDE_AS_AN_AFTERTHOUGHT.match(f"{following},{next_sentence}")):
        side_after = _side_in(afterthought)
    after, unit = _CLAUSE_END.split(after)[0].rstrip("."), found["unit"] or ""
    in_chinese = regex.search(r"\p{Han}", unit or before) is not None
    if in_chinese:
        is_an_adjective = regex.match(r"(?:左右|上下)?(?!左右|上下|之间|就[行好够可]|即可|要)\s?\w", after) is not None
    else:
        is_an_adjective = bool(after.strip()) and (unit.endswith("word") or before.endswith((" a ", " an ")))
        is_an_adjective &= not found["most"].startswith(("hundred", "thousand")) or unit.endswith("word")
    side = "at_least" if found["plus"] else side or side_after
    context = FigureContext(
        earlier=earlier.removesuffix(clause),
        last_sentence=next((each.strip() for each in reversed(sentences) if each.strip()), ""),
        last_clause=clauses[-1].strip() if clauses else "",
        before=before,
        after=after,
        rest=following,
        figure=value_of(found["most"]),
        is_bare=not (side or found["least"] or regex.search(r"[\p{L}\d]", before)),
    )
    subject = subject_of(context, in_chinese=in_chinese, is_an_adjective=is_an_adjective)
    return side or "about", subject


def mention_alone(cell: str) -> Mention | None:
    """Parses text that is known to be a length, such as a cell or a flag's value, so the figure needs no unit."""
    text = _normalized(cell)
    if (found := _MENTION.search(text)) is None:
        return None
    before, side = _without_qualifiers(text[: found.start()])
    side_after, after = _side_after(text[found.end() :])
    if before.strip() not in ("", "a", "控制在") or after.strip() not in ("", "左右", "上下", "or so"):
        return None
    side = "at_least" if found["plus"] else side or side_after
    return Mention(cell, *_range_in(found), side or "about", "whole")


def _range_in(found: regex.Match[str]) -> tuple[int, int]:
    """In "2-3k" the first figure is 2,000, and 七八百 is 700 to 800."""
    first, second = found["least"], found["most"]
    if pair := regex.fullmatch(r"([一二两三四五六七八])([二两三四五六七八九][十百千万])", second):
        first, second = pair.groups()
    most = value_of(second)
    least = value_of(first) if first else most
    if least < 10:
        least *= last_power_of(second)
    return (least, most) if most / 4 <= least < most else (most, most)


def _side_in(found: regex.Match[str]) -> Side | None:
    if found["least"]:
        return "at_least"
    return "at_most" if found["most"] else None


def _without_qualifiers(before: str) -> tuple[str, Side | None]:
    side = None
    while found := _QUALIFIER.search(before, max(len(before) - 50, 0)):
        before, side = before[: found.start()], _side_in(found) or side
    if found := _SIDE_OF_A_LABEL.search(before):
        return before[: found.start()] + before[found.end() :], _side_in(found)
    if article := regex.search(r"\ban? $", before):  # As in "at least a 5000 word report".
        rest, side_before = _without_qualifiers(before[: article.start()])
        return f"{rest}a ", side or side_before
    return before, side


def _side_after(after: str) -> tuple[Side | None, str]:
    found = _SIDE_AFTER.match(after)
    return (_side_in(found), after[found.end() :]) if found else (None, after)
