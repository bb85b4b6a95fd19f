"""Decides what a word count in a brief refers to: the whole article, or something else.

Enforcing 30 words that were meant for one sentence ruins the article, while missing a length only leaves it to the
model. So a figure is the `whole` length only in the phrasings listed here. It is `other` if it is clearly for a part, a
source or a rate, and otherwise `unclear`.
"""

from dataclasses import dataclass
from typing import Literal

import regex

Subject = Literal["whole", "other", "unclear"]


@dataclass(frozen=True)
class FigureContext:
    """The words around a figure, in lower case and without "about" or "at least"."""

    earlier: str  # All that comes before its clause.
    last_sentence: str
    last_clause: str  # The one before its own, if they are in one sentence.
    before: str
    after: str
    rest: str  # All of its sentence that comes after it.
    figure: int
    is_bare: bool  # No word leads up to it, and it is no floor, ceiling or range.


@dataclass(frozen=True)
class _Phrasings:
    """One language's patterns. Those for `before` must match all of it."""

    part: str  # A name for a part of a piece.
    source: str  # Before a figure: the text that it measures exists already.
    topic: str  # The stretch of a clause that only says what the piece is about.
    rate: str  # After a figure: it is for each of several things.
    asks_for_a_piece: str  # Before a figure: "write me a". What follows is the piece, even if it is called a summary.
    requested: str  # Anywhere: a piece has been asked for.
    the_whole: str  # Before a figure, whatever else the clause holds.
    nothing_else: str  # Before a figure that stands by itself.
    leads_up: str  # Before a figure, in a clause that names no part.
    may_follow: str  # After a figure that is the whole length.
    adds_something: str  # In the clause before a figure that stands by itself, which is then that thing's.


_LONGEST_PART = 300
_LONGEST_SUMMARY = 2000
# These serve for both languages, since a brief may mix them.
_A_WORK_AND_A_BRACKET = regex.compile(
    r"(?:[》”\"]|\b(?:summari[sz]e|sum up|translate|condense|shorten|analy[sz]e|attached"
    r"|this (?:article|report|paper|document|text|essay|draft|transcript|chapter|book))\b[^.,]*"
    r"|(?:^(?:请|帮我)*(?:总结|概括|翻译|精简|缩写|改写|阅读)|附件|原[文稿]|这[篇份]|根据|基于)[^。,]*) ?\($"
)
_SUMS_UP = regex.compile(r"(?:please |请|帮我)*(?:summari[sz]e|sum up|总结|概括)")
_GOES_ON_ABOUT_THE_WORK = regex.compile(
    r"[,)] ?(?:and (?:why|how|what|its|still|yet)\b|which\b|yet\b|却|为何|为什么|何以|道尽|写尽|请?写一?篇)"
)
_FOR_EACH = regex.compile(r"\b(?:each|every|per)\b|每|各|^(?:also |then )?add an? |[加附]一")
_IS_IT = regex.compile(r"\b(?:it|this|that)\b(?: (?:to|at|should|must|needs|has|can|down)\b|$)")

_PIECE = (
    r"(?:article|essay|post|blog|piece|story|speech|report|review|guide|letter|email|newsletter|column|script|dialogue"
    r"|explainer|feature|op-ed|editorial|poem|paper|profile|release|announcement|tutorial|analysis|overview|text|copy"
    r"|draft|version|study|talk|toast|eulogy|memo|proposal|statement|listicle|rewrite|manuscript|thing|something)"
)
_PART = (
    r"\b(?:sentence|paragraph|para|graf|section|chapter|part|intro|introduction|opening|opener|lead|lede|hook"
    r"|conclusion|ending|closing|summary|abstract|title|headline|heading|subhead\w*|subtitle|standfirst|caption|bio"
    r"|blurb|description|excerpt|teaser|quote|quotation|bullet|point|tip|item|step|answer|example|line|sidebar|box|faq"
    r"|cta|takeaway|disclaimer|footnote|entry|slide|verse|stanza|preface|anecdote|tweet|each|every|per|them)s?\b"
)
_POLITE = (
    r"(?:(?:please|pls|just|now|so|then|and|but|(?:can|could|would) you|let's|help me|try to|i think"
    r"|(?:i|we)(?:'d| would)? (?:like|need|want) (?:you )?to) )*"
)
_WRITE = (
    r"(?:write|draft|compose|create|produce|generate|prepare|craft|do|put together|give (?:me|us)|looking for"
    r"|(?:(?:i|we)(?:'d|'ll| would)? )?(?:only |just )?(?:need|want|like)"
    r"|i'm (?:after|looking for))(?: up)?(?: me| us)?"
)
_A_KIND_OF = r"(?:an?|one)(?: (?!of\b)[\w'-]+){0,2}"
_IT = rf"(?:it|this|that|ours|(?:the|this|my|our)(?: [\w-]+){{0,3}} {_PIECE}(?: itself| as a whole)?)"
_ALL_TOGETHER = r" (?:(?:in )?total|overall|altogether|in all|all in)\b"
_ENGLISH = _Phrasings(
    part=_PART,
    source=r"\b(?:this|that|these|my|our|attached|following|source|original|pasted|is|was|has|have|ran|runs)$",
    topic=r"\b(?:about|on|how|why|what|explaining)\b.*?(?=\b(?:with|including|and|but)\b|\bin(?: \w+ \w+ of)?$|$)",
    rate=r" ?(?:each|per|apiece|a (?:day|week|minute|page|piece)|/(?!-)|longer|shorter|more\b|fewer|every|you\b)",
    asks_for_a_piece=rf"{_POLITE}(?:{_WRITE} ?)?(?:{_A_KIND_OF})?(?: {_PART}.* (?:in|of))?",
    requested=rf"\b(?:write|draft|compose|create|produce|{_PIECE})\b",
    the_whole=(
        r"(?:(?!\bno\b).)*\b(?:(?:total|overall|whole|entire|full) (?:length|word count|\w+ (?:should|must) be)"
        r"|(?:in )?total(?: of)?|overall)\W*(?:is|of|should be)?"
    ),
    nothing_else=(
        r"(?:(?:and|but|in|of|at|to|a|please|somewhere|ideally|maybe|let's|say|target|aim|aiming|shoot|make it|keep it"
        r"|(?<=aim |aiming |shoot )for|(?:the |desired )?(?:length|word[ -]?(?:count|limit)|words?|wc)"
        r"(?: is| should be)?|stay|go)\b|[\W_])*+"
    ),
    leads_up=(
        rf"{_POLITE}(?:{_WRITE}(?: the)?|{_IT}|.* words (?:and|but)|[^:]*(?<!{_PART}):"
        rf"|(?:(?:.* and )?{_IT} )?(?:should|must|needs to|has to|can|to)"
        r"(?: be| run| come| stay| land)*(?: to| in| at)*"
        r"|(?:(?:(?!\b(?:add|include|with|then)\b).)* (?:and|but) (?:please )?)?"
        rf"(?:keep|make|get|bring|cut|trim|shorten|condense|expand|extend|reduce|boil|rewrite|hold) {_IT}"
        r"(?: down| up| out| in)?(?: to| at)?(?: an?)?"
        rf"|(?:(?!\b(?:add|include|with|by)\b).)*"
        rf"\b(?:(?:into|as|down to) {_A_KIND_OF}|{_A_KIND_OF} {_PIECE} of|in(?: a)?)"
        rf"|(?:(?:{_WRITE} )?(?:{_A_KIND_OF} )?{_PIECE}|{_WRITE})"
        r"(?: (?:about|on)(?: (?!(?:how|why|what|who|to|an?)\b)[\w'-]+){1,4}(?<! (?:of|with|for|the|than))|))"
    ),
    may_follow=(
        r"\s*(?:$|[-–+±]|/-|(?:long|please|pls|ish|or so|or thereabouts|would|should do|is fine|and|but|with|to)\b"
        rf"|(?:on|about|for|explaining|covering|comparing)\b(?! (?:each|every|(?:the|an?) (?:\w+ )?{_PART})))"
    ),
    adds_something=(
        r"(?:^|\b(?:and|then|also) )(?:add|include|open|start|begin|end|close|finish|plus|put)\b"
        r"|\b(?:from|using|based on|summari[sz]e) (?:my|our|the|this|these)(?: \w+){1,2}$"
        rf"|\b(?:source|attached|pasted)\b|\b(?:with|including|and|keep)\b.*{_PART}"
    ),
)

_CHINESE_PART = (
    r"每(?![天日年周月晚]|个人)|各|单[篇句段]|开[头篇场]|结[尾语论]|首段|末段|标题|题目(?!自拟)|摘要|导[语读]|引[言子语]|前言"
    r"|简介|小结|总结|概[要述]|句|段落|第.{1,2}[段节章部点]|[那这]一?段|最后|部分|章节|小节|图注|配文|案例|例子|点评|提要|其中"
)
_CHINESE_WRITE = r"(?:请|麻烦|帮我|帮忙|给我|为我|我们?|你|能|想|需?要)*(?:撰?写|生成|创作|起草|输出|整理|[来要出做])"
_CHINESE_COUNTER = r"(?:一?[篇个份段则封首])"
_CHINESE_REWORK = r"(?:[改缩扩]?写|翻译|总结|概括|提炼|整理|精简|压缩|[改缩扩删压])"
_CHINESE_AIM = (
    r"(?:字数|篇幅|长度|体量|length|要求|规定|限制|控制|保持|目标|尽量|最好|务必|必须"
    r"|应该?|需?要|这次|[得请就写够在为是到达共按]|\W)*+"
)
_CHINESE = _Phrasings(
    part=_CHINESE_PART,
    source=r"[这那][篇份段]|以下|下面|上面|原[文稿]|附件|根据|基于|[素材资]料|手头|[把将]|^总结",
    topic=r"《[^》]*》|“[^”]*”|(?:关于|有关|围绕|以).*?(?:的|为[主]?题)",
    rate=r"[每/一]篇|[每/]|》|”",
    asks_for_a_piece=(
        rf"(?:{_CHINESE_WRITE}|请?用)?{_CHINESE_COUNTER}?|{_CHINESE_WRITE}{_CHINESE_COUNTER}\w{{0,6}}(?:总结|简介|摘要)"
    ),
    requested=r"写(?![作法了过的得])|生成|创作|起草|文章|稿",
    the_whole=(
        r"(?:(?!原[文稿]|》).)*(?:全文|正文|[整全通]篇|总(?:字数|共|计|长|篇幅|体)|整体|成稿|overall|total)"
        rf"(?:以|文章|加起来)?{_CHINESE_AIM}"
    ),
    nothing_else=rf"(?:文章|稿子|题目自拟|(?:我们)?这篇(?=.*[要写])|\w{{2,3}}(?=要求|规定))?{_CHINESE_AIM}",
    leads_up=(
        rf"(?:(?:根据|基于|围绕|[就以给为]).*)?{_CHINESE_WRITE}{_CHINESE_COUNTER}?"
        r"(?:(?:关于|有关)[^的]*+的)?(?:(?!:|[两二三四五六七八九十几]\w?[篇个段]|如何|怎[么样]|这).){0,20}?(?<![写满用到])"
        rf"|(?:请|帮我)*(?:(?:[把将].*(?:文章?|稿子?|报告|[篇它]))?{_CHINESE_REWORK}[到至]|(?:[把将].*)?{_CHINESE_REWORK}[成为])"
        rf"{_CHINESE_COUNTER}?|(?:关于|有关).*的|\p{{Han}}{{2,12}}(?: \p{{Han}}{{2,12}})+"
    ),
    may_follow=r"\s*(?:$|左右|上下|之间|就[行好够可]|即可|足够|吧|来写|±)",
    adds_something=r"^[再还要并请]*[加附配含带另]|再写|文[首末]|^(?:开头|结尾|每)",
)


def subject_of(context: FigureContext, *, in_chinese: bool, is_an_adjective: bool) -> Subject:
    """`is_an_adjective` is for "an 800-word speech" and 800字的文章, where a name for the thing follows."""
    phrasings = _CHINESE if in_chinese else _ENGLISH
    before, after = context.before.strip(), context.after
    if regex.match(phrasings.rate, after):
        return "other"
    if regex.fullmatch(phrasings.the_whole, before) or regex.match(_ALL_TOGETHER, after):
        return "whole"

    outside_the_topic = regex.sub(phrasings.topic, "", before)
    names_a_part = regex.search(phrasings.part, outside_the_topic)
    if is_an_adjective:
        names_a_part = names_a_part or regex.match(
            rf"[ 的-]?(?:\w+ ){{0,2}}?\p{{Han}}{{0,4}}?(?:{phrasings.part})", after
        )
    elif not regex.match(phrasings.may_follow, after):
        return "other" if regex.search(phrasings.part, before + after) else "unclear"

    is_the_first_request = not regex.search(phrasings.requested, context.earlier)
    has_a_lead_in = bool(before) or not context.earlier
    if is_the_first_request and has_a_lead_in and regex.fullmatch(phrasings.asks_for_a_piece, before):
        return "whole"
    if names_a_part:
        return "other"
    if regex.fullmatch(phrasings.nothing_else, before) or (is_an_adjective and regex.fullmatch(_A_KIND_OF, before)):
        if _goes_on_about_a_part(context, phrasings):
            return "other"
        names_something_else = is_an_adjective and not (in_chinese or regex.search(rf"\b{_PIECE}\b", after))
        is_in_doubt = not is_an_adjective and (_may_measure_a_work(context) or _follows_a_part(context, phrasings))
        return "unclear" if names_something_else or is_in_doubt else "whole"
    if regex.fullmatch(phrasings.leads_up, before):
        return "unclear" if _IS_IT.search(before) and _follows_a_part(context, phrasings) else "whole"
    return "other" if regex.search(phrasings.source, before) else "unclear"


def _may_measure_a_work(context: FigureContext) -> bool:
    """Whether the figure may be the length of an existing text, as in "The Gettysburg Address, 272 words"."""
    if not (context.is_bare and context.earlier):
        return False
    is_exact = context.figure % 25 != 0 and (context.figure % 10 != 0 or context.figure > 1000)
    is_too_long = context.figure > _LONGEST_SUMMARY and _SUMS_UP.match(context.earlier)
    is_beside_it = _A_WORK_AND_A_BRACKET.search(context.earlier) or _GOES_ON_ABOUT_THE_WORK.match(context.rest)
    return bool(is_exact or is_too_long or is_beside_it)


def _follows_a_part(context: FigureContext, phrasings: _Phrasings) -> bool:
    """As in "Add a bio. 50 words max." After "Include examples.", 800 words are too many to be for those."""
    last = context.last_clause or context.last_sentence
    if context.figure > _LONGEST_PART and not _FOR_EACH.search(regex.sub(phrasings.topic, "", last)):
        return False
    clauses = regex.split(", ?", last)
    opens_the_brief = context.earlier.startswith(last)
    return any(
        _is_about_a_part(clause, phrasings, is_the_first=opens_the_brief and number == 0)
        for number, clause in enumerate(clauses)
    )


def _goes_on_about_a_part(context: FigureContext, phrasings: _Phrasings) -> bool:
    """As in "Add a short bio, 60 words"."""
    is_the_first = context.earlier.strip(" ,(-") == context.last_clause
    return _is_about_a_part(context.last_clause, phrasings, is_the_first=is_the_first)


def _is_about_a_part(clause: str, phrasings: _Phrasings, *, is_the_first: bool) -> bool:
    """A brief's first clause asks for the piece, though it may call it a summary."""
    clause = regex.sub(phrasings.topic, "", clause)
    if any(regex.search(each.adds_something, clause) for each in (_ENGLISH, _CHINESE)):  # A brief may mix the two.
        return True
    return not is_the_first and regex.search(phrasings.part, clause) is not None
