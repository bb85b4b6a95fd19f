"""The sentences that only frame a draft, and state nothing to check: questions, advice and transitions."""

import re

from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import any_of

_QUESTION = re.compile(r"[?？][\s)）]*$")
# How advice and transitions begin.
_OPENINGS = """
    let's, let us, consider, imagine, try, remember, read on, make sure, be sure, keep, check, ask, don't, do not,
    avoid, choose, think, take, start, visit, contact, see, learn, stay, next time, the next time, spare a, if you,
    you should, you can, you may, you might, you could, here is, here are, here's, in this article, in this post,
    in this guide, this article, this post, this guide, we'll look, we will look, thank you,
    让我们, 下次, 试想, 想象, 下面, 接下来, 本文, 建议, 不妨, 请, 欢迎, 记得, 希望, 如果你, 如果您, 你可以, 您可以,
    一起来, 敬请, 感谢
"""
_ADVICE = re.compile(
    rf"(?:(?:so|then|first|next|finally|always|please|just),? )?{any_of(map(str.strip, _OPENINGS.split(',')))}",
    re.IGNORECASE,
)
_APPEAL = re.compile(
    r"不妨|别忘了|不要忘记|何不|让我们|值得一[试看读去]|拭目以待|, (?:let's|remember to|why not|be sure to)\b"
)
# A short sentence with one of these announces what comes next, or sums up what came before.
_SIGNPOST = re.compile(
    r"\b(?:whole story|(?:good|bad) news|(?:a|the) catch|remains? to be seen|time will tell"
    r"|(?:only|just) the (?:start|beginning)"
    r"|(?:challenges?|questions?) (?:remains?|ahead|lie)|(?:so|that) simple|another (?:side|story|matter))\b"
    r"|隐忧|背后|挑战|不止于此|不仅如此|[那这]么简单|并非易事|任重道远|另一面|答案|一帆风顺|才刚刚开始|值得[关深思注]",
    re.IGNORECASE,
)
# It takes few words to say how many do something, and that is a claim.
_HOW_MANY = re.compile(r"(?:most|many|few|all|none|no|every|each|nobody)\b|大?多数|大部分|所有", re.IGNORECASE)
_REASON = re.compile(r"\bbecause\b|因为")
# These lengths are in terms.
_LONGEST_ADVICE, _LONGEST_CHINESE_ADVICE = 14, 20
_LONGEST_SIGNPOST, _LONGEST_CHINESE_SIGNPOST = 5, 9
_FEWEST_TERMS, _FEWEST_CHINESE_TERMS = 3, 5


def states_nothing(passage: Passage) -> bool:
    """Whether it is a heading, a question, advice or a transition, with no figure in it."""
    if passage.kind == "table_head":
        return True
    if any(not figure.is_minor for figure in passage.figures):
        return False
    text = passage.text.replace("’", "'")
    if passage.kind == "heading" or _QUESTION.search(text):
        return True
    if _ADVICE.match(text) or _APPEAL.search(text):
        # Advice that gives its reasons, or that runs long, states facts along the way.
        longest = _LONGEST_CHINESE_ADVICE if passage.is_chinese else _LONGEST_ADVICE
        return len(passage.terms) <= longest and not _REASON.search(text)
    return _is_a_transition(passage)


def _is_a_transition(passage: Passage) -> bool:
    if passage.figures or any(not name.opens_sentence for name in passage.names):
        return False
    if _SIGNPOST.search(passage.text):
        return len(passage.terms) <= (_LONGEST_CHINESE_SIGNPOST if passage.is_chinese else _LONGEST_SIGNPOST)
    fewest = _FEWEST_CHINESE_TERMS if passage.is_chinese else _FEWEST_TERMS
    if passage.text.rstrip().endswith((":", "：")):
        return len(passage.terms) < 2 * fewest  # It only leads in to a list or a quotation.
    return len(passage.terms) < fewest and not (passage.terms and _HOW_MANY.match(passage.text))
