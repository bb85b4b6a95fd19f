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
_ECHOED_SHARE = 0.6


def _gist(piece: str) -> str | None:
    if length_of(piece) < _SHORTEST_REPEAT or piece.lstrip().startswith(("```", "~~~", "|", "#")):
        return None
    return regex.sub(r"^\s*\d+[.)]\s|(?![-.]\d)[\W_]", "", piece.casefold())


class _Phrases:
    """Runs of six words, or of ten characters, that have been said."""

    def __init__(self, text: str) -> None:
        self._said: set[tuple[str, ...]] = set()
        for piece in pieces(text):
            self.add(piece)

    @staticmethod
    def _runs(piece: str) -> tuple[list[str], list[tuple[str, ...]]]:
        words, size = _TOKEN.findall(_LIST_ITEM.sub("", piece, 1).casefold()), 10 if CJK.search(piece) else 6
        return words, [tuple(words[at : at + size]) for at in range(len(words) - size + 1)]

    def add(self, piece: str) -> None:
        self._said.update(self._runs(piece)[1])

    def are_echoed_by(self, piece: str) -> bool:
        """It is mostly made of them, and the rest brings no figure and no denial."""
        words, runs = self._runs(piece)
        old = {at + offset for at, run in enumerate(runs) if run in self._said for offset in range(len(run))}
        new = (word for at, word in enumerate(words) if at not in old)
        return len(old) > _ECHOED_SHARE * len(words) and not any(map(_CHANGES_THE_FACT.fullmatch, new))


def repeats(text: str) -> list[str]:
    """Each sentence that says again what an earlier one said."""
    seen: set[str] = set()
    found = []
    for piece in pieces(text):
        if gist := _gist(piece):
            if gist in seen:
                found.append(piece.strip())
            seen.add(gist)
    return found


def without_repeats(text: str, earlier: str, *, continuing: bool) -> tuple[str, list[str]]:
    """The text without what `earlier` or it has already said, and the sentences that this took out.

    A text that is written afresh may have a refrain, or one sentence that is built like another section's. A
    continuation was asked for its length alone, so there both are padding.
    """
    said, own, phrases = set(map(_gist, pieces(earlier))), Counter[str | None](), _Phrases(earlier)

    def is_repeat(piece: str) -> bool:
        own[gist := _gist(piece)] += 1
        again = gist in said or own[gist] > (1 if continuing else 3) or phrases.are_echoed_by(piece)
        if continuing:
            phrases.add(piece)
        return gist is not None and again

    kept: list[str] = []
    dropped: list[str] = []
    for repeated, group in groupby(pieces(text), is_repeat):
        run = "".join(parts := list(group))
        is_only_alike = len(parts) == 1 and not continuing and _gist(run) not in said and own[_gist(run)] <= 3
        # Two lists may well share an item or two, and half of a quotation cannot go without the other.
        is_shared_item = len(parts) < 3 and any(map(_LIST_ITEM.match, parts))
        if not repeated or is_only_alike or is_shared_item or not is_closed(run):
            kept.append(run)
            continue
        dropped += [part.strip() for part in parts]
        if kept and "\n" in run and not kept[-1].endswith("\n\n"):  # Its paragraph still ends here.
            kept[-1] = kept[-1].rstrip() + ("\n\n" if "\n\n" in run else "\n")
    return "".join(kept).strip(), dropped
