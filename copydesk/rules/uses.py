"""Where a text goes against a rule, and what would mend each place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from copydesk.checks.copy import finding_at, own_words_of
from copydesk.editorial.places import Span, uses_of
from copydesk.models.rules import Rule
from copydesk.models.views import Finding
from copydesk.rules.words import words_in

_LONGEST_WORD = 8
_OPENS_A_SENTENCE = re.compile(r"(?:\A|[.!?]\s+|[。！？]|\n)[\s#>*_-]*\Z")
_AFTER_AN_OPENER = re.compile(r"[,，、]? *(?P<next>[a-z]\w*)?")
_ARTICLE = re.compile(r"\b(?P<a>[Aa])n? \Z")


def uses_against(wrong: str, right: str | None, text: str) -> list[Span]:
    """The right form may hold the wrong one, or differ from it only in case."""
    if wrong.casefold() not in text.casefold():
        return []
    if right and wrong.casefold() in right.casefold():
        is_only_a_capital = right == wrong.lower() != wrong  # Then a sentence may still open with it.
        spans = uses_of(wrong, text.replace(right, "\0" * len(right)))
        return [span for span in spans if not (is_only_a_capital and _opens_a_sentence(text, span[0]))]
    return [span for span in uses_of(wrong, text) if not _is_part_of_a_noun(text, span)]


def _is_part_of_a_noun(text: str, span: Span) -> bool:
    """Chinese has no spaces, and a rule about the verb 进行 is not about 进行曲."""
    start, end = span
    if text[start:end].isascii() or any(word.tag.startswith("n") for word in words_in(text[start:end])):
        return False
    first = max(start - _LONGEST_WORD, 0)
    near = words_in(text[first : end + _LONGEST_WORD])
    around = (word for word in near if first + word.start <= start and end <= first + word.end)
    return any(word.tag.startswith("n") and len(word.text) > end - start for word in around)


def findings_of_rules(content: str, rules: Sequence[Rule]) -> list[Finding]:
    words = own_words_of(content) if rules else ""
    return [found for rule in rules if rule.wrong for found in _findings_of(rule, rule.wrong, content, words)]


def _findings_of(rule: Rule, wrong: str, content: str, words: str) -> Iterator[Finding]:
    """A finding has one replacement, so a word that opens a sentence has a finding of its own."""
    places: dict[str | None, list[Span]] = defaultdict(list)
    for span in uses_against(wrong, rule.right, words):
        mended, replacement = (span, None) if rule.right is None else _mended(content, span, wrong, rule.right)
        places[replacement].append(mended)
    for replacement, spans in places.items():
        params = {"word": wrong.strip(), "right": (rule.right or "").strip(), "rule": rule.id, "to": replacement}
        yield finding_at(content, spans, f"rule.{rule.kind}", **params).model_copy(update={"replacement": replacement})


def _mended(content: str, span: Span, wrong: str, right: str) -> tuple[Span, str]:
    start, end = span
    is_first = _opens_a_sentence(content, start)
    if right:
        has_a_capital = content[start].isupper() and (is_first or wrong[0].islower()) and right == right.lower()
        new = right[0].upper() + right[1:] if has_a_capital else right
    elif is_first and (rest := _AFTER_AN_OPENER.match(content, end)):
        return (start, rest.end()), (rest["next"] or "")[:1].upper() + (rest["next"] or "")[1:]
    elif content.endswith(", ", 0, start) and content.startswith(",", end):
        return (start - 2, end + 1), ""
    elif content.startswith(" ", end) and content.endswith(" ", 0, start):
        end, new = end + 1, ""
    else:
        start, new = start - content.endswith(" ", 0, start), ""
    return _with_its_article(content, (start, end), new)


def _with_its_article(content: str, span: Span, new: str) -> tuple[Span, str]:
    """By the next letter, which is wrong for a few words such as "hour". The editor sees what she takes."""
    article = _ARTICLE.search(content, max(span[0] - 4, 0), span[0])
    following = (new + content[span[1] : span[1] + 3]).lower()
    takes_an = following.startswith(tuple("aeiou")) and not following.startswith(("us", "uni", "eu", "one"))
    if article is None or (right := f"{article['a']}{'n' * takes_an} ") == article[0]:
        return span, new
    return (article.start(), span[1]), right + new


def _opens_a_sentence(text: str, start: int) -> bool:
    return bool(_OPENS_A_SENTENCE.search(text[max(start - 8, 0) : start]))
