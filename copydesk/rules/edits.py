"""The changes of wording in a person's edit that could be a rule: one word or phrase for another, or for none."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel, Postfix, Prefix

from copydesk.claims.text.markup import URL, blanked
from copydesk.claims.text.terms import FUNCTION_WORDS, stem_of
from copydesk.common.text import fingerprint, one_line
from copydesk.editorial.sentences import piece_at
from copydesk.editorial.sources.citations import CODE
from copydesk.models.rules import RuleKind
from copydesk.rules.facts import Side, is_a_fact, may_be_a_name
from copydesk.rules.uses import uses_against
from copydesk.rules.words import Word, letters_of, words_in

_MOST_WORDS = 7
_LONGEST_TEXT = 200_000
_MOST_CHANGES = 500  # With more, the text was written anew.
_QUOTED = 160
_MARKUP = re.compile(r"[\n*_#\[\]|`<>]")
_MARK_OF_A_STYLE = re.compile(r"[!！;；—–…&%~～\U0001f300-\U0001faff]")
_GRAMMAR = {"a", "an", "the", "is", "are", "was", "were", "has", "have", "had", "的", "了", "地", "得"}
_ENDS_A_PHRASE = {"to", "of", "that", "with"}  # "In order to" becomes "to", and "in order" may stand elsewhere.

_Gap = tuple[int, int, int, int]  # The old words that differ, and the new ones: each as first and after.


@dataclass(frozen=True)
class Habit:
    kind: RuleKind
    wrong: str | None
    right: str | None
    quote: str
    may_be_a_name: bool = False

    @property
    def key(self) -> str:
        return key_of(self.kind, self.wrong or self.quote, self.right)


def key_of(kind: RuleKind, words: str, right: str | None = None) -> str:
    return fingerprint([kind, words.casefold(), right or None])[:16]


def habits_in(edits: Sequence[tuple[str, str]], approved: str) -> list[Habit]:
    """A change that the editor took back, or made in fewer places than she left alone, is no habit of hers."""
    found = [(habit, before) for before, after in edits for habit in _in_one_edit(before, after)]
    times = Counter(habit.key for habit, _ in found)
    undone = {(habit.right, habit.wrong) for habit, _ in found}
    standing = [
        habit
        for habit, before in found
        if (habit.wrong, habit.right) not in undone and _stands(habit, times[habit.key], before, approved)
    ]
    return list({habit.key: habit for habit in sorted(standing, key=lambda habit: not habit.may_be_a_name)}.values())


def _stands(habit: Habit, times: int, before: str, approved: str) -> bool:
    had, left = (len(uses_against(habit.wrong or "", habit.right, text)) for text in (before, approved))
    return left <= times and left < had and (habit.right or "").casefold() in approved.casefold()


def _in_one_edit(before: str, after: str) -> Iterator[Habit]:
    if max(len(before), len(after)) > _LONGEST_TEXT:
        return
    before, after = blanked(before, CODE, URL), blanked(after, CODE, URL)
    old_words, new_words = words_in(before), words_in(after)
    gaps = _gaps_between(old_words, new_words)
    for old_first, old_after, new_first, new_after in gaps if len(gaps) <= _MOST_CHANGES else []:
        old, new = Side(before, old_words, old_first, old_after), Side(after, new_words, new_first, new_after)
        if habit := _habit_of(*_at_its_true_ends(old, new)):
            yield habit


def _gaps_between(old: list[Word], new: list[Word]) -> list[_Gap]:
    matches = Indel.opcodes([word.text for word in old], [word.text for word in new]).as_matching_blocks()
    gaps: list[_Gap] = []
    old_at = new_at = 0
    for old_match, new_match, size in [*((each.a, each.b, each.size) for each in matches), (len(old), len(new), 0)]:
        if (old_at, new_at) != (old_match, new_match):
            # "Make use of" to "use" drops a word on each side of the one that stays.
            last = gaps[-1] if gaps else None
            if last and last[1] == old_at - 1 and last[2] == last[3] and new_at == new_match:
                gaps[-1] = (last[0], old_match, last[2], new_match)
            else:
                gaps.append((old_at, old_match, new_at, new_match))
        old_at, new_at = old_match + size, new_match + size
    return gaps


def _at_its_true_ends(old: Side, new: Side) -> tuple[Side, Side]:
    """Without a next word that only gained a capital, or an article that only followed the change."""
    start, end = 0, 0
    if len(old.own) > 1 and new.own and old.own[-1].text.casefold() == new.own[-1].text.casefold():
        end = -1
    elif not new.own and len(old.own) > 1 and old.following in _ENDS_A_PHRASE:
        end = 1
    if len(old.own) + end > 1 and new.own and {old.own[0].text.casefold(), new.own[0].text.casefold()} == {"a", "an"}:
        start = 1
    old, new = (Side(each.text, each.words, each.first + start, each.after + end) for each in (old, new))
    return old, new


def _habit_of(old: Side, new: Side) -> Habit | None:
    if not old.own or max(len(old.own), len(new.own)) > _MOST_WORDS or _MARKUP.search(old.said + new.said):
        return None
    wrong, right = _as_a_rule(old, new)
    if not _could_be_a_style(wrong, right) or is_a_fact(old, new):
        return None
    at = new.words[new.first].start if new.first < len(new.words) else len(new.text)
    before, after = new.text[max(at - _QUOTED, 0) : at], new.text[at : at + len(new.said) + _QUOTED]
    quote = one_line(piece_at(before + after, len(before)))
    is_in_doubt = letters_of(wrong) != letters_of(right) and may_be_a_name(old) and (not new.own or may_be_a_name(new))
    return Habit("replace" if right else "avoid", wrong, right, quote, is_in_doubt)


def _as_a_rule(old: Side, new: Side) -> tuple[str, str]:
    """As the two would stand in the middle of a sentence."""
    wrong, right = old.said, new.said
    if not right:
        wrong = wrong.strip(" ,，、") or wrong
    elif (space := _space_before(old)) != _space_before(new):  # As in "5%" and "5 percent".
        wrong, right = space + wrong, _space_before(new) + right
    if old.opens_a_sentence and wrong.casefold() != right.casefold():
        wrong, right = _without_its_capital(wrong), _without_its_capital(right)
    return _without_shared_chinese(wrong, right) if not wrong.isascii() else (wrong, right)


def _space_before(side: Side) -> str:
    return " " if side.text.endswith(" ", 0, side.own[0].start) else ""


def _without_its_capital(words: str) -> str:
    first = words.partition(" ")[0]
    return words[0].lower() + words[1:] if first[1:] == first[1:].lower() and first not in ("", "I") else words


def _without_shared_chinese(wrong: str, right: str) -> tuple[str, str]:
    """Jieba takes some phrases for one word, so 非常高兴 to 高兴 would not be seen to drop 非常."""
    start, end = Prefix.similarity(wrong, right), Postfix.similarity(wrong, right)
    for rest in ((wrong[start:], right[start:]), (wrong[: len(wrong) - end], right[: len(right) - end])):
        if len(wrong) - 2 >= len(rest[0]) >= 2 and len(rest[1]) != 1:
            return rest
    return wrong, right


def _could_be_a_style(wrong: str, right: str) -> bool:
    if not letters_of(wrong):
        return bool(_MARK_OF_A_STYLE.search(wrong))
    if letters_of(wrong) == letters_of(right):
        return wrong.casefold() not in FUNCTION_WORDS  # Such a word's capital only follows a new full stop.
    is_only_grammar = {wrong.casefold(), right.casefold()} - {""} <= _GRAMMAR
    return not is_only_grammar and stem_of(wrong.casefold()) != stem_of(right.casefold())
