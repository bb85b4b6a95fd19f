"""Compares the names in a claim with those in the passage that it follows."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Postfix

from copydesk.claims.comparisons.comparison import Comparison, Mismatch, differing, missing
from copydesk.claims.corpus import Corpus
from copydesk.claims.passages import Passage
from copydesk.claims.text.names import Name, kinds_of_place_in
from copydesk.claims.text.terms import term_for, terms_of

_CLOSE_WORDING = 0.5  # With this share of the claim's wording, a passage is taken to be about the same thing.
_LOOSE_WORDING = 0.3
_NATIONALITY = re.compile(r"(?<=\w{4})(?:i?an|ese|ish|n|i)s?$")
_BOUNDARY = frozenset("，的在于与和及由从向对到是")
_WELL_KNOWN = frozenset(("UK", "US", "USA", "EU", "UN"))  # A source may name a city or a member in their place.
_REACH = 30
_POINTING_WORDS = re.compile("[的了该本这那全各我贵此个家所座些每某其在和与及等，、]")


def name_mismatches(comparison: Comparison) -> Iterator[Mismatch]:
    claim = comparison.claim
    if claim.kind in ("heading", "table_head") or _is_in_title_case(claim):
        return
    for name in claim.names:
        if any(figure.start <= name.start < figure.end for figure in claim.figures):
            continue
        if mismatch := _mismatch_of(name, comparison):
            yield mismatch
    if claim.is_chinese:
        yield from _places_that_differ(comparison)


def is_named_in(name: Name, passages: list[Passage]) -> bool:
    """Any word of a name will do, since "Chen" stands for "Mei Chen"."""
    if name.kind != "latin":
        return any(name.text[:2] in passage.text + passage.heading for passage in passages)
    terms = set(terms_of(name.text))
    return any(terms & passage.terms or terms.intersection(terms_of(passage.heading)) for passage in passages)


def _is_in_title_case(claim: Passage) -> bool:
    """A bold line or a label may have a capital on each word."""
    return not claim.is_chinese and not claim.cells and not re.search(r"\b[a-z]{4}|[.!?]\W*$", claim.text)


def _mismatch_of(name: Name, comparison: Comparison) -> Mismatch | None:
    claim = comparison.claim
    unknown = _unknown_words(name, comparison.corpus)
    if unknown and not set(unknown).intersection(_unknown_words(name, comparison.supplied)):
        return None
    if not unknown and is_named_in(name, comparison.nearest[:2]):
        return None
    rival = _rival_of(name, comparison, is_known=not unknown)
    if rival:
        other, passage, is_sure = rival
        span, mark = (name.start, name.end), (other.start, other.end)
        return differing("name", claim, span, passage, mark, replacement=other.text, contradicts=is_sure)
    if name.opens_sentence:
        unknown = [word for word in unknown if word != name.words[0] or not word[1:].islower()]
    is_a_label = bool(re.match(r"\s*[:：]", claim.between(name.end, name.end + 4)))
    if 2 * len(unknown) < len(name.words):  # A fuller form of a name that a source has.
        return None
    if not unknown or is_a_label or (name.kind == "person" and not _is_a_whole_name(name, claim)):
        return None
    # One word may be common knowledge, such as a nationality, so it needs a closer passage to be worth a finding.
    if len(unknown) == 1 and (unknown[0].isupper() or unknown[0].endswith(("an", "ans", "ese", "ish"))):
        return Mismatch()
    needed = _LOOSE_WORDING if len(unknown) > 1 or name.kind == "person" else _CLOSE_WORDING
    share = comparison.share_in(*comparison.nearest[:2], without=terms_of(name.text))
    return missing("name", claim, (name.start, name.end)) if share >= needed else Mismatch()


def _is_a_whole_name(name: Name, claim: Passage) -> bool:
    """A title followed by a surname's character may be ordinary words, as in 负责人高度重视."""
    return bool(re.match("[，、。说表指介认强坦透称告在先女]", claim.between(name.end, name.end + 1)))


def _unknown_words(name: Name, corpus: Corpus) -> list[str]:
    if name.kind != "latin":
        has_it = corpus.has_wording(name.text) or (name.kind == "person" and corpus.has_wording(name.text[:2] + "说"))
        return [] if has_it else [name.text]
    unknown = [word for word in name.words if not _is_known(word, corpus)]
    if unknown and len(name.text) > 5 and corpus.has_wording(name.text):  # Only the spaces differ.
        return []
    initials = "".join(word[0] for word in name.words)
    return [] if len(initials) > 1 and corpus.count(initials.lower()) else unknown


def _is_known(word: str, corpus: Corpus) -> bool:
    if word.isalpha() and (not term_for(word) or corpus.count(term_for(word))):
        return True
    if word in _WELL_KNOWN:
        return True
    if word.isupper() and word.isalpha() and corpus.has_initials(word):
        return True
    # "Kenyan" is known if "Kenya" is, and a web page may have run two words together.
    root = _NATIONALITY.sub("", word)
    return (len(root) > 4 or not word.isalpha() or root != word) and corpus.has_wording(root)


def _rival_of(name: Name, comparison: Comparison, is_known: bool) -> tuple[Name, Passage, bool] | None:
    """The name that the source has in the same place, and whether that is beyond doubt."""
    claim = comparison.claim
    for passage in comparison.nearest[:2]:
        share = comparison.share_in(*comparison.corpus.around(passage, 0, 1), without=terms_of(name.text))
        if share < (_CLOSE_WORDING if is_known else _LOOSE_WORDING) or (is_known and passage.cells):
            continue
        for other in passage.names:
            if other.kind != name.kind or _is_mentioned(other, name, claim):
                continue
            sides = _sides_in_common(name, claim, other, passage)
            shares_a_word = bool(set(name.words) & set(other.words)) and len(name.words) == len(other.words)
            is_surely_a_name = not (name.opens_sentence and len(name.words) == 1) or claim.cells
            if is_known:
                is_rival = sides == 2 and share >= 0.7 and _is_a_name_in(name, comparison.corpus)
            else:
                is_alike = sides == 2 or (
                    sides == 1 and share >= _CLOSE_WORDING and abs(len(name.words) - len(other.words)) <= 1
                )
                is_rival = shares_a_word or (is_alike and is_surely_a_name and _is_a_name_in(other, comparison.corpus))
            if is_rival:
                return other, passage, share >= _CLOSE_WORDING and sides + shares_a_word >= 2
    return None


def _may_be_a_word(name: Name) -> bool:
    return name.opens_sentence and len(name.words) == 1


def _is_a_name_in(name: Name, corpus: Corpus) -> bool:
    return not _may_be_a_word(name) or any(
        name.text in other.words and not _may_be_a_word(other)
        for passage in corpus.passages_with(term_for(name.text))
        for other in passage.names
    )


def _is_mentioned(other: Name, name: Name, claim: Passage) -> bool:
    """Whether the claim has the other name too, or a longer form of it."""
    if other.kind != "latin":
        return other.text[:2] in claim.text.replace(name.text, "") or other.text in name.text or name.text in other.text
    terms, own = set(terms_of(other.text)), set(terms_of(name.text))
    return terms <= claim.terms or bool((terms - own) & claim.terms)


def _sides_in_common(name: Name, claim: Passage, other: Name, passage: Passage) -> int:
    """On how many sides, from 0 to 2, the two names have the same word beside them."""
    before, after = _beside(name, claim)
    other_before, other_after = _beside(other, passage)
    has_a_word = (before and before == other_before) or (after and after == other_after)
    return (before == other_before) + (after == other_after) if has_a_word else 0


def _beside(name: Name, passage: Passage) -> tuple[list[str], list[str]]:
    before, after = passage.between(name.start - _REACH, name.start), passage.between(name.end, name.end + _REACH)
    return terms_of(before)[-1:], terms_of(after)[:1]


def _places_that_differ(comparison: Comparison) -> Iterator[Mismatch]:
    """Finds 安吉县 for 长兴县: the same words on both sides of a few characters that no source has."""
    claim = comparison.claim
    if not comparison.nearest or comparison.share_in(passage := comparison.nearest[0]) < _CLOSE_WORDING:
        return
    for kind in kinds_of_place_in(claim.text):
        for other_kind in kinds_of_place_in(passage.text):
            ours, theirs = _run_before(claim.text, kind.end()), _run_before(passage.text, other_kind.end())
            if kind[0] != other_kind[0] or not (found := _differing_part(ours, theirs, len(kind[0]))):
                continue
            length, other_length = found
            written, other = ours[-length:], theirs[-other_length:]
            is_known = comparison.corpus.has_wording(written[:2]) or comparison.supplied.has_wording(written[:2])
            is_listed = any(name.start < claim.start + kind.end() and name.text in written for name in claim.names)
            if is_known or is_listed or other[:2] in claim.text or _POINTING_WORDS.search(written + other):
                continue
            end, other_end = claim.start + kind.end(), passage.start + other_kind.end()
            span, mark = (end - length, end), (other_end - other_length, other_end)
            yield differing("name", claim, span, passage, mark, replacement=other, contradicts=True)
            break


def _run_before(text: str, end: int) -> str:
    """The Chinese characters before this place, back to the last mark, which is given as a comma."""
    return re.sub(r"^.*[^一-鿿]", "，", ("，" + text[max(end - 16, 0) : end]))


def _differing_part(ours: str, theirs: str, kind_length: int) -> tuple[int, int] | None:
    """How many characters of each make the name, if two or three differ and the same character stands before them."""
    common = Postfix.similarity(ours, theirs)
    if not kind_length <= common <= kind_length + 6:
        return None
    for length, other_length in ((2, 2), (3, 3), (2, 3), (3, 2)):
        before, other_before = ours[: -common - length], theirs[: -common - other_length]
        if before and other_before and (before[-1] == other_before[-1] or {before[-1], other_before[-1]} <= _BOUNDARY):
            return common + length, common + other_length
    return None
