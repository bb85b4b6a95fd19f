"""What a text says twice."""

from collections import Counter
from itertools import groupby

import regex

from copydesk.common.language import CJK, CJK_SCRIPTS, length_of
from copydesk.editorial.sentences import is_closed, pieces

_LIST_ITEM = regex.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_SHORTEST_REPEAT = 7  # Words, or characters. "Yes, she said." may come twice.
_TOKEN = regex.compile(rf"[{CJK_SCRIPTS}]|[\w--[{CJK_SCRIPTS}]]+", regex.V1)
_CHANGES_THE_FACT = regex.compile(r".*\d.*|not?|never|t|cannot|[不没无非未零一二三四五六七八九十百千万]")
_INSIGNIFICANT = regex.compile(r"^\s*\d+[.)]\s|(?![-.]\d)[\W_]")
_ECHOED_SHARE = 0.6
_MOST_REFRAINS = 3


def _bare(piece: str) -> str:
    """The sentence without case or punctuation."""
    return _INSIGNIFICANT.sub("", piece.casefold(), concurrent=False)


def _may_count(piece: str) -> bool:
    """Whether it is prose, and long enough."""
    return length_of(piece) >= _SHORTEST_REPEAT and not piece.lstrip().startswith(("```", "~~~", "|", "#"))


def _comparable(piece: str) -> str | None:
    return _bare(piece) if _may_count(piece) else None


class _Phrases:
    """The n-grams of a text: each run of six words, or of ten CJK characters."""

    def __init__(self, text: str) -> None:
        self._ngrams: set[tuple[str, ...]] = set()
        for piece in pieces(text):
            self.add(piece)

    @staticmethod
    def _words_and_ngrams(piece: str) -> tuple[list[str], list[tuple[str, ...]]]:
        words = _TOKEN.findall(_LIST_ITEM.sub("", piece, 1).casefold())
        size = 10 if CJK.search(piece) else 6
        return words, [tuple(words[at : at + size]) for at in range(len(words) - size + 1)]

    def add(self, piece: str) -> None:
        self._ngrams.update(self._words_and_ngrams(piece)[1])

    def are_echoed_by(self, piece: str) -> bool:
        """Whether the piece consists mostly of these phrases, and its other words add no figure or negation."""
        words, ngrams = self._words_and_ngrams(piece)
        old = {at + offset for at, run in enumerate(ngrams) if run in self._ngrams for offset in range(len(run))}
        new = (word for at, word in enumerate(words) if at not in old)
        return len(old) > _ECHOED_SHARE * len(words) and not any(map(_CHANGES_THE_FACT.fullmatch, new))


def repeats(text: str) -> list[str]:
    """Each sentence that says again what an earlier one said."""
    keyed = [(_bare(piece), piece) for piece in pieces(text)]
    uses = Counter(key for key, _ in keyed)
    seen: set[str] = set()
    found = []
    for key, piece in keyed:
        if key and uses[key] > 1 and _may_count(piece):  # Counting words is slow, and few sentences come twice.
            if key in seen:
                found.append(piece.strip())
            seen.add(key)
    return found


def without_repeats(text: str, earlier: str, *, continuing: bool) -> tuple[str, list[str]]:
    """Removes sentences that repeat `earlier` or the text itself. Returns the rest, and the removed sentences.

    A new text may have a refrain, or one sentence that resembles another section's. A continuation was requested only
    to add length, so there both count as padding.
    """
    earlier_keys, phrases = set(map(_comparable, pieces(earlier))), _Phrases(earlier)
    counts: Counter[str | None] = Counter()

    def is_repeat(piece: str) -> bool:
        key = _comparable(piece)
        counts[key] += 1
        again = (
            key in earlier_keys or counts[key] > (1 if continuing else _MOST_REFRAINS) or phrases.are_echoed_by(piece)
        )
        if continuing:
            phrases.add(piece)
        return key is not None and again

    kept: list[str] = []
    dropped: list[str] = []
    for repeated, group in groupby(pieces(text), is_repeat):
        parts = list(group)
        run = "".join(parts)
        is_only_alike = (
            len(parts) == 1
            and not continuing
            and _comparable(run) not in earlier_keys
            and counts[_comparable(run)] <= _MOST_REFRAINS
        )
        # Two lists may well share an item or two, and half of a quotation cannot go without the other.
        is_shared_item = len(parts) < 3 and any(map(_LIST_ITEM.match, parts))
        if not repeated or is_only_alike or is_shared_item or not is_closed(run):
            kept.append(run)
            continue
        dropped += [part.strip() for part in parts]
        if kept and "\n" in run and not kept[-1].endswith("\n\n"):  # Keep the line end that the dropped run had.
            kept[-1] = kept[-1].rstrip() + ("\n\n" if "\n\n" in run else "\n")
    return "".join(kept).strip(), dropped
