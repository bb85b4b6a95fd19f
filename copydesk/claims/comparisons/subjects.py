"""What each figure in a passage is about: the words that go with it, and not with another figure of its kind."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from copydesk.claims.figures.figure import CALENDAR, DATE, PERCENT, POINTS, QUARTER, YEAR, Figure
from copydesk.claims.figures.reading import figures_in
from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import terms_of

ORIGIN = "<from>"  # A term for the figure that a change began at.

# Where the words of one figure end and those of the next begin. The strongest break comes first.
_BREAKS = [
    re.compile(r"[;；。]|\b(?:while|whereas|but)\b"),
    re.compile(r", and\b|，而|，其中"),
    re.compile(r"\b(?:compared|versus|against|up from|down from)\b"),
    re.compile(r"[,，、(（]"),
    re.compile(r"\b(?:and|or)\b|[和及与]"),
    re.compile(r"\b(?:to|from|with|than)\b|$"),
]
_IN_TURN = re.compile(r"respectively|分别")
# These go with any figure, so they do not tell one from another.
_SAYS_NOTHING = frozenset(
    terms_of("rise fall year total reach stand compare figure number 同比，增长，下降，达到，比增，比下")
)


def subject_of(figure: Figure, passage: Passage) -> frozenset[str]:
    if figure not in passage.subjects:
        passage.subjects.update(_subjects_in_row(passage) if passage.cells else _subjects_in_sentence(passage))
    return passage.subjects[figure]


def kind_of(figure: Figure) -> str:
    """Figures of one kind can be mistaken for each other."""
    return PERCENT if figure.unit == POINTS else figure.unit


def _subjects_in_row(row: Passage) -> dict[Figure, frozenset[str]]:
    labels = [cell for at, cell in enumerate(row.cells) if at == 0 or not re.match(r"\W*\d", cell.text)]
    about_the_row = frozenset().union(*(_terms_and_times(cell.text) for cell in labels))
    subjects = {}
    for cell in row.cells:
        own = [figure for figure in row.figures if cell.start <= figure.start < cell.start + len(cell.text)]
        about_the_cell = about_the_row | _terms_and_times(cell.header) | set(terms_of(cell.text))
        subjects |= {figure: about_the_cell - _times_of([figure]) - _SAYS_NOTHING for figure in own}
    return dict.fromkeys(row.figures, about_the_row) | subjects


def _subjects_in_sentence(sentence: Passage) -> dict[Figure, frozenset[str]]:
    by_kind = defaultdict(list)
    for figure in sentence.figures:
        by_kind[kind_of(figure)].append(figure)
    subjects = {}
    for kind, figures in by_kind.items():
        for group, start, end in _stretches(sentence, figures):
            inside = [figure for figure in sentence.figures if start <= figure.start < end]
            terms = set(terms_of(_without(inside, sentence, start, end))) - _SAYS_NOTHING
            if kind not in CALENDAR:
                terms |= _times_of(inside)
            subjects |= {figure: frozenset([*terms, ORIGIN] if figure.is_origin else terms) for figure in group}
    return subjects


def _stretches(sentence: Passage, figures: list[Figure]) -> Iterable[tuple[list[Figure], int, int]]:
    """Shares the sentence out among the figures. The two ends of a range get the same words."""
    group, start = [figures[0]], sentence.start
    is_in_turn = _IN_TURN.search(sentence.text)  # Only the order then says which figure is whose.
    for earlier, later in pairwise(figures):
        gap = sentence.between(earlier.end, later.start)
        is_a_range = len(gap.strip()) <= 3 and (earlier.is_origin or earlier.unit in CALENDAR) and "," not in gap
        if not is_a_range and not is_in_turn:
            cut = earlier.end + _break_in(gap, sentence.is_chinese)
            yield group, start, cut
            group, start = [], cut
        group.append(later)
    yield group, start, sentence.end


def _break_in(gap: str, in_chinese: bool) -> int:
    if in_chinese and not re.search("[，、；（和及与,;]", gap):
        return 0  # In Chinese, what a figure is about stands before it.
    return next(found.start() for pattern in _BREAKS if (found := pattern.search(gap)))


def _without(figures: list[Figure], sentence: Passage, start: int, end: int) -> str:
    edges = [start, *(edge for figure in figures for edge in (figure.start, figure.end)), end]
    return "|".join(sentence.between(first, last) for first, last in zip(edges[::2], edges[1::2], strict=True))


def _terms_and_times(text: str) -> set[str]:
    return {*terms_of(text), *(_times_of(figures_in(text)) if re.search(r"\d|季", text) else ())}


def _times_of(figures: Iterable[Figure]) -> set[str]:
    """When a figure was measured is part of what it is about."""
    return {f"<{figure.unit} {figure.value:.0f}>" for figure in figures if figure.unit in (YEAR, QUARTER, DATE)}
