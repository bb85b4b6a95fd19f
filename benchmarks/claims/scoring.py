"""The rows of the public sets, and how a checker's verdicts on them are scored."""

import gzip
import json
from dataclasses import dataclass

from copydesk.claims.verdicts import claims_in
from copydesk.editorial.sources.source import Source

SETS = {"summedits": "SummEdits", "wice": "WiCE", "citecheck": "CiteCheck"}


@dataclass(frozen=True)
class Row:
    set: str
    source: str
    text: str
    supported: bool
    marked: tuple[str, ...] = ()  # The lines of the source that people marked as evidence.

    @property
    def sources(self):
        return [Source("source", self.source)]


@dataclass(frozen=True)
class Score:
    rows: int
    caught: float  # The share of unsupported texts that were flagged, in percent.
    true_flagged: float

    @property
    def balanced_accuracy(self):
        return (self.caught + 100 - self.true_flagged) / 2

    def __str__(self):
        return f"{self.balanced_accuracy:.1f} ({self.true_flagged:.0f}%)"


def load_rows(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [_row(json.loads(line)) for line in lines]


def _row(fields):
    marked = tuple(line for group in fields.get("evidence", []) for line in group)
    return Row(fields["set"], fields["source"], fields["text"], fields["supported"], marked)


def claims_of(row):
    return claims_in(row.text, row.sources)


def is_flagged(claims):
    return any(claim.verdict in ("contradicted", "unsupported") for claim in claims)


def is_contradicted(claims):
    return any(claim.verdict == "contradicted" for claim in claims)


def percent(flags):
    flags = list(flags)
    return 100 * sum(flags) / len(flags) if flags else 0.0


def score(results):
    """`results` are pairs of a row and its claims."""
    caught = percent(is_flagged(claims) for row, claims in results if not row.supported)
    return Score(len(results), caught, percent(is_flagged(claims) for row, claims in results if row.supported))


def contradicted_precision(results):
    """Of the texts with a contradicted claim, the share that people labelled unsupported, and how many there are."""
    rights = [not row.supported for row, claims in results if is_contradicted(claims)]
    return percent(rights), len(rights)


def shows_marked_line(row, claims):
    """Whether a marked line is among the first three passages shown."""
    shown = [evidence.quote for claim in claims for evidence in claim.evidence][:3]
    return any(quote in line or line in quote for quote in shown for line in row.marked if line.strip())
