"""What the facts reviewer and the local judge made of each claim. A claim that keeps its words keeps its judgement."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from copydesk.common.text import fingerprint, sha256
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import Claim, Judgement
from copydesk.record import sources
from copydesk.record.rows import Row, to_columns
from copydesk.record.tables import given, judgements

_OF_A_RUN = select(judgements).where(*given(judgements, "run"))
_DELETE = judgements.delete().where(*given(judgements, "run", "claim", "reader"))
_KEY_CHARACTERS = 32  # Shorter than a blob's hash, so that erasing does not take it for one.


class JudgementRow(Row):
    run: str
    claim: str
    reader: str
    review: str | None  # Names the facts review that gave it.
    sources: str  # The sources that were there to be read.
    judgement: Judgement


class Judgements:
    """Those of a run that still hold."""

    def __init__(self, rows: Iterable[JudgementRow]) -> None:
        self._by_claim: dict[str, Judgement] = {}
        for row in rows:
            if row.reader == "model" or row.claim not in self._by_claim:  # The facts reviewer is the better reader.
                self._by_claim[row.claim] = row.judgement

    def of(self, claim: Claim) -> Judgement | None:
        return self._by_claim.get(_key_of(claim))


def standing(db: Connection, run: str) -> Judgements:
    return Judgements(_standing_rows(db, run))


def of_other_reviews(db: Connection, run: str, review: str) -> Judgements:
    """The parts of one review run side by side, and each must divide up the same claims whenever it starts."""
    return Judgements(row for row in _standing_rows(db, run) if row.reader == "model" and row.review != review)


def _standing_rows(db: Connection, run: str) -> list[JudgementRow]:
    rows = JudgementRow.all(db.execute(_OF_A_RUN, {"its_run": run}))
    if not rows:
        return []
    current = _sources_key(db, run)
    if all(row.sources == current for row in rows):
        return rows
    material = sources.of(db, run)
    return [row for row in rows if row.sources == current or _passage_stands(row.judgement, material)]


def _passage_stands(judgement: Judgement, material: Sequence[Source]) -> bool:
    """A source was added or has changed. That may bring what was missing, so only a verdict on a passage holds."""
    passage = judgement.evidence
    if passage is None or judgement.verdict not in ("supported", "contradicted"):
        return False
    return material[passage.source - 1].text[passage.start : passage.end] == passage.quote


def add(db: Connection, run: str, judged: Iterable[tuple[Claim, Judgement]], review: str | None = None) -> None:
    read = _sources_key(db, run)
    for claim, judgement in judged:
        key, reader = _key_of(claim), judgement.by
        db.execute(_DELETE, {"its_run": run, "its_claim": key, "its_reader": reader})
        row = JudgementRow(run=run, claim=key, reader=reader, review=review, sources=read, judgement=judgement)
        db.execute(
            judgements.insert(), dict(row) | {"judgement": judgement.model_dump(mode="json", exclude_defaults=True)}
        )


def carry_over(db: Connection, closed: str, reopened: str) -> None:
    for row in _standing_rows(db, closed):
        db.execute(judgements.insert(), to_columns(dict(row) | {"run": reopened, "review": None}))


def _key_of(claim: Claim) -> str:
    return sha256(claim.text.encode())[:_KEY_CHARACTERS]


def _sources_key(db: Connection, run: str) -> str:
    return fingerprint(sources.text_hashes(db, run))[:_KEY_CHARACTERS]
