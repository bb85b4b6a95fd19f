"""What each figure in a passage is about: the words that go with it, and not with another figure of its kind."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from copydesk.claims.figures.figure import CALENDAR, DATE, ORDINAL, QUARTER, YEAR, Figure
from copydesk.claims.figures.reading import figures_in
from copydesk.claims.passages import Passage
from copydesk.claims.text.terms import terms_of
from copydesk.editorial.places import Span

# Besides words, a subject has terms in angle brackets: for a time, and this for the figure that a change began at.
ORIGIN = "<from>"

# Where the words of one figure end and those of the next begin. The strongest break comes first.
_BREAKS = [
    re.compile(r"[;；。]|\b(?:while|whereas|but)\b"),
    re.compile(r", and\b|，而|，其中"),
    re.compile(r"\b(?:compared|versus|against|up from|down from)\b"),
    re.compile(r"[,，、(（]"),
    re.compile(r"\b(?:and|or)\b|[和及与]"),
    re.compile(r"\b(?:to|from|with|than)\b|$"),
]
_PAUSE = re.compile(r"[，；：。;:|()（）]|,(?!\d)")
_LONGEST_CLAUSE = 120
_LEADS_TO = re.compile(r"(?:\bto|\band|[-–—~～至到为])\s*$")
_COMES_FROM = re.compile(r"\bfrom\s*$")
_BASELINE = re.compile(
    r"(?:\b(?:than|as(?= in)|over|on|from|since|versus|vs\.?|compared (?:with|to))"
    r"(?: (?:in|the|fiscal|Q\d|\w+ quarter|of))* "
    r"|(?:较于?|(?<![同环占])比)(?:\d{4}年)?)$"
)
_IN_TURN = re.compile(r"respectively|分别")
# These go with any figure, so they do not tell one from another.
SAYS_NOTHING = frozenset(
    terms_of("rise fall year total reach stand compare figure number 同比增长，同比下降，达到，增至，降至")
)


def subject_of(figure: Figure, passage: Passage) -> frozenset[str]:
    if figure not in passage.subjects:
        passage.subjects.update(_subjects_in_row(passage) if passage.cells else _subjects_in_sentence(passage))
    return passage.subjects[figure]


def clause_of(figure: Figure, passage: Passage) -> frozenset[str]:
    """The terms between the marks on either side of the figure."""
    before = _PAUSE.split(passage.between(figure.start - _LONGEST_CLAUSE, figure.start))[-1]
    after = _PAUSE.split(passage.between(figure.end, figure.end + _LONGEST_CLAUSE))[0]
    return frozenset(terms_of(f"{before}|{after}")) - SAYS_NOTHING


def times_in(subject: frozenset[str]) -> set[str]:
    return {term for term in subject if term.startswith((f"<{YEAR} ", f"<{QUARTER} ", f"<{DATE} "))}


def _subjects_in_row(row: Passage) -> dict[Figure, frozenset[str]]:
    labels = [cell for at, cell in enumerate(row.cells) if at == 0 or not re.match(r"\W*\d", cell.text)]
    about_the_row = frozenset().union(*(_terms_and_times(cell.text) for cell in labels))
    about_the_row = about_the_row or frozenset([f"<{row.cells[0].text.strip()}>"])  # A label such as "Other".
    subjects: dict[Figure, frozenset[str]] = {}
    for cell in row.cells:
        own = row.figures_of(cell)
        about_the_cell = about_the_row | _terms_and_times(cell.header) | set(terms_of(cell.text))
        subjects |= {figure: about_the_cell - _times_of([figure]) - SAYS_NOTHING for figure in own}
    return dict.fromkeys(row.figures, about_the_row) | subjects


def _subjects_in_sentence(sentence: Passage) -> dict[Figure, frozenset[str]]:
    by_unit = defaultdict(list)
    for figure in sentence.figures:
        by_unit[figure.unit].append(figure)
    subjects = {}
    for unit, figures in by_unit.items():
        stretches = _stretches(sentence, figures)
        words = {figure: _words_in(sentence, *stretches[figure]) for figure in figures}
        for earlier, later in pairwise(figures):
            if _are_one_statement(earlier, later, sentence):
                words[later] |= words[earlier]
                words[earlier] = words[later]
        for figure in figures:
            beside = [] if unit in CALENDAR else _figures_in(sentence, *stretches[figure])
            times = _times_of(each for each in beside if figure.is_origin or not is_a_baseline(each, sentence))
            subjects[figure] = frozenset(words[figure] | times | ({ORIGIN} if figure.is_origin else set()))
    return subjects


def _stretches(sentence: Passage, figures: list[Figure]) -> dict[Figure, Span]:
    """Shares the sentence out among the figures."""
    if _IN_TURN.search(sentence.text):  # Only the order then says which figure is whose.
        return dict.fromkeys(figures, (sentence.start, sentence.end))
    gaps = ((earlier.end, sentence.between(earlier.end, later.start)) for earlier, later in pairwise(figures))
    cuts = [start + _break_in(gap, sentence.is_chinese) for start, gap in gaps]
    spans = pairwise([sentence.start, *cuts, sentence.end])
    return {figure: _up_to_a_semicolon(figure, span, sentence) for figure, span in zip(figures, spans, strict=True)}


def _up_to_a_semicolon(figure: Figure, span: Span, sentence: Passage) -> Span:
    """What follows a semicolon is another statement."""
    rest = re.split("[;；]", sentence.between(figure.end, span[1]))[0]
    return span[0], figure.end + len(rest)


def _are_one_statement(earlier: Figure, later: Figure, sentence: Passage) -> bool:
    """The two ends of a range or of a change are about the same thing: "from 71 to 46", "93%, down from 95%"."""
    gap = sentence.between(earlier.end, later.start)
    if len(gap.strip()) <= 3 and earlier.unit in CALENDAR and "," not in gap:
        return True
    if gap.strip() in ("to", "至", "到"):  # As in "fell by £1.2m to £7.4m".
        return True
    is_change = (earlier.is_origin and _LEADS_TO.search(gap)) or (later.is_origin and _COMES_FROM.search(gap))
    return bool(is_change) and not later.begins_range and len(set(terms_of(gap)) - SAYS_NOTHING) <= 3


def is_a_baseline(time: Figure, sentence: Passage) -> bool:
    """In "7% more than in 2023", the figure is not for 2023."""
    return time.unit in CALENDAR and bool(_BASELINE.search(sentence.between(time.start - 40, time.start)))


def _figures_in(sentence: Passage, start: int, end: int) -> list[Figure]:
    return [figure for figure in sentence.figures if start <= figure.start < end]


def _words_in(sentence: Passage, start: int, end: int) -> set[str]:
    """Without the figures' own words, such as their units."""
    figures = [each for each in _figures_in(sentence, start, end) if not _names_a_thing(each)]
    edges = [start, *(edge for each in figures for edge in (each.start, each.end)), end]
    pieces = (sentence.between(first, last) for first, last in zip(edges[::2], edges[1::2], strict=True))
    return set(terms_of("|".join(pieces))) - SAYS_NOTHING


def _names_a_thing(figure: Figure) -> bool:
    """As in "the second phase" and 二期工程."""
    return figure.unit == ORDINAL or (figure.is_minor and "期" in figure.counted)


def _break_in(gap: str, in_chinese: bool) -> int:
    if in_chinese and not re.search("[，、；（和及与,;]", gap):
        return 0  # In Chinese, what a figure is about stands before it.
    return next(found.start() for pattern in _BREAKS if (found := pattern.search(gap)))


@lru_cache(maxsize=1024)  # Each row of a table asks about the same headers.
def _terms_and_times(text: str) -> frozenset[str]:
    return frozenset([*terms_of(text), *_times_of(figures_in(text))])


def _times_of(figures: Iterable[Figure]) -> set[str]:
    """When a figure was measured is part of what it is about."""
    return {f"<{figure.unit} {figure.value:.0f}>" for figure in figures if figure.unit in (YEAR, QUARTER, DATE)}
