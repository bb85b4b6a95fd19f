"""Which notes to the model could be a rule, and when two say the same."""

import re
from collections.abc import Mapping

from copydesk.claims.figures.reading import figures_in
from copydesk.claims.text.names import names_in
from copydesk.claims.text.terms import FUNCTION_WORDS, stem_of
from copydesk.rules.edits import key_of
from copydesk.rules.facts import is_turned_round
from copydesk.rules.words import words_in

_LONGEST = 300
_LEAST_SHARED = 0.6
_FILLERS = {"please", "make", "keep", "bit", "little", "use", "try", "never", "avoid", "don't", "don’t", "thanks"}
_CHINESE_FILLERS = set(re.findall(r"\w+", "点 些 再 要 把 吧 的 用 使用 写 得 都"))
# Jieba would take these fillers as part of the word beside them.
_JOINED_TO_A_WORD = re.compile("请|麻烦|不要|不用|别|有点|一点|一些|太|了")
_MEANT_FOR_DIRECTION = {"more", "less", "fewer"}
_FORBIDS = re.compile(r"\b(?:avoid|remove|drop|cut|delete|stop)\b|别|去掉|删掉|删除|避免", re.IGNORECASE)
_NAMES_OF_A_STYLE = ("British", "American", "English", "Chinese", "Oxford", "Markdown", "AP", "Case")
_LARGEST_COUNT = 30  # "At most 25 words a sentence" is a rule, and "it was 39" a fact.
_CORRECTS_A_FACT = re.compile(
    r"(?i:\b(?:is|are|was|were) (?:wrong|incorrect)|should (?:be|read) \d|\d,? not \d)|写错|有误|不对|应[为是]"
)


def could_be_a_rule(note: str) -> bool:
    has_a_figure = any(figure.unit or abs(figure.value) > _LARGEST_COUNT for figure in figures_in(note))
    has_a_name = any(not name.may_be_a_word and name.words[-1] not in _NAMES_OF_A_STYLE for name in names_in(note))
    return len(note) <= _LONGEST and not (has_a_figure or has_a_name or _CORRECTS_A_FACT.search(note))


def habit_of(note: str, known: Mapping[str, str]) -> str:
    """That of a known note which says the same in nearly the same words, or else a new one."""
    terms = _terms_of(note)
    for other, habit in known.items():
        others = _terms_of(other)
        if terms and len(terms & others) >= _LEAST_SHARED * len(terms | others) and not _are_opposed(note, other):
            return habit
    return key_of("note", note)


def _terms_of(note: str) -> set[str]:
    bare = _JOINED_TO_A_WORD.sub(" ", note[:_LONGEST])
    words = (word.text.casefold() for word in words_in(bare) if word.text[0].isalnum())
    passed_over = (FUNCTION_WORDS | _FILLERS | _CHINESE_FILLERS) - _MEANT_FOR_DIRECTION
    return {stem_of(word) for word in words if word not in passed_over}


def _are_opposed(one: str, other: str) -> bool:
    return is_turned_round(_FORBIDS.sub(" not ", one), _FORBIDS.sub(" not ", other))
