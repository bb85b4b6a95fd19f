"""The figures in the sources from which a writer may have worked out one of the claim's."""

from copydesk.claims.comparisons.candidates import Candidates
from copydesk.claims.corpus import Corpus
from copydesk.claims.figures.agreement import digits_of
from copydesk.claims.figures.figure import PERCENT, Figure
from copydesk.claims.passages import Passage

_LONGEST_COLUMN = 60
_FEW_FIGURES = 6


def operands_for(stated: Figure, candidates: Candidates) -> list[list[Figure]]:
    """Each group holds figures that belong together."""
    comparison = candidates.comparison
    best = list(dict.fromkeys([*comparison.nearest[:3], *candidates.supporting_passages[:3]]))
    own = [figure for figure, agreeing in candidates.agreeing.items() if agreeing]
    # As in "That is a rise of 15%", a claim may go on from the passage of the claim before it.
    groups = [own, *(passage.figures for passage in [*best, *comparison.earlier])]
    groups += [each.figures for each in comparison.nearest if any(figure.is_origin for figure in each.figures)]
    pooled = [figure for passage in best for figure in passage.figures]
    if stated.unit != PERCENT or len(digits_of(stated)) > 2 or len(pooled) <= _FEW_FIGURES:
        groups.append(pooled)
    for sentence in (passage for passage in best[:2] if not passage.cells):
        groups.append([figure for passage in comparison.corpus.around(sentence) for figure in passage.figures])
    if row := next((passage for passage in [*best, *comparison.nearest] if passage.kind == "row"), None):
        groups += _columns_of(row, best, comparison.corpus)
    return groups


def _columns_of(row: Passage, best: list[Passage], corpus: Corpus) -> list[list[Figure]]:
    """Each column of the row's table, whole and in the nearest rows alone, and then the columns' totals."""
    headers = [cell.header for cell in row.cells]
    around = corpus.around(row, _LONGEST_COLUMN, _LONGEST_COLUMN)
    rows = [each for each in around if each.kind == "row" and [cell.header for cell in each.cells] == headers]
    nearest = [_column(at, [each for each in best if each in rows]) for at in range(len(headers))]
    if len(rows) > _LONGEST_COLUMN:  # Only a part of the table is in view, so its sums would mean nothing.
        return nearest
    whole = [column for at in range(len(headers)) if (column := _column(at, rows))]
    totals = [Figure(0, 0, "", sum(figure.value for figure in column), column[0].unit) for column in whole]
    return [*whole, *nearest, totals]


def _column(at: int, rows: list[Passage]) -> list[Figure]:
    return [figure for row in rows for figure in row.figures_of(row.cells[at])]
