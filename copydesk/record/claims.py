"""A write gate's claims. They lie outside its digest, since the local judge's verdicts arrive after it has opened."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import Connection, exists, select

from copydesk.claims.judgements import findings_of_verdicts, judged
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import Claim, ClaimCounts, Judgement
from copydesk.models.findings import finding
from copydesk.models.views import Finding
from copydesk.record import events, judgements, sources
from copydesk.record.gates import GateState, by_id
from copydesk.record.judgements import Judgements
from copydesk.record.rows import Row, to_columns
from copydesk.record.tables import claims, gates, given, submissions


class Summary(Row):
    """What a list of runs needs, without the claims themselves."""

    counts: ClaimCounts
    findings: list[Finding]


@dataclass(frozen=True)
class Unjudged:
    """Some claims of an open gate that the local judge has not read."""

    run: str
    gate_number: int
    claims: list[Claim]
    sources: list[Source]


_CLAIMS = TypeAdapter(list[Claim])
_OF_A_GATE = given(claims, "run", "gate_number")
_SUMMARY = select(*Summary.columns_of(claims)).where(*_OF_A_GATE)
_PACKED = select(claims.c.claims).where(*_OF_A_GATE)
_UPDATE = claims.update().where(*_OF_A_GATE)
# Once a decision is on its way, the claims stay as the person who made it saw them.
_TAKING_VERDICTS = (
    select(claims.c.run, claims.c.gate_number)
    .join(gates, (gates.c.run == claims.c.run) & (gates.c.number == claims.c.gate_number))
    .where(claims.c.awaits_judge, gates.c.state == GateState.OPEN)
    .where(~exists().where(submissions.c.entry.is_(None), submissions.c.run == claims.c.run))
)
_LONGEST_WAITING = _TAKING_VERDICTS.order_by(gates.c.opened_at).limit(1)
_STILL_TAKING_VERDICTS = _TAKING_VERDICTS.where(*_OF_A_GATE)


def store(db: Connection, run: str, gate_number: int, by_code: Sequence[Claim], *, has_local_judge: bool) -> None:
    columns = _columns(by_code, judgements.standing(db, run), has_local_judge=has_local_judge)
    db.execute(claims.insert(), {"run": run, "gate_number": gate_number, **columns})


def _columns(
    found: Sequence[Claim], standing: Judgements, *, has_local_judge: bool, also: Sequence[Finding] = ()
) -> dict[str, object]:
    awaiting = len(_unread(found, standing)) if has_local_judge else 0
    final = [judged(claim, standing.of(claim)) if claim.by == "code" else claim for claim in found]
    summary = Summary(counts=ClaimCounts.of(final, awaiting), findings=[*findings_of_verdicts(final), *also])
    # The same passages are quoted again and again, so this is about a sixth of the size.
    packed = zlib.compress(_CLAIMS.dump_json(final, exclude_defaults=True))
    return to_columns(dict(summary)) | {"claims": packed, "awaits_judge": awaiting > 0}


def _unread(found: Sequence[Claim], standing: Judgements) -> list[Claim]:
    return [claim for claim in found if claim.verdict != "no_claim" and standing.of(claim) is None]


def _its(run: str, gate_number: int) -> dict[str, object]:
    return {"its_run": run, "its_gate_number": gate_number}


def summary_of(db: Connection, run: str, gate_number: int) -> Summary | None:
    return Summary.first(db.execute(_SUMMARY, _its(run, gate_number)))


def json_of(db: Connection, run: str, gate_number: int) -> bytes:
    """The claims exactly as they were stored."""
    packed: bytes | None = db.scalar(_PACKED, _its(run, gate_number))
    return b"[]" if packed is None else zlib.decompress(packed)


def of(db: Connection, run: str, gate_number: int) -> list[Claim]:
    return _CLAIMS.validate_json(json_of(db, run, gate_number))


def shown_at(db: Connection, run: str, gate_id: str) -> list[Claim]:
    gate = by_id(db, run, gate_id)
    return of(db, run, gate.number) if gate else []


def next_for_the_judge(db: Connection, most: int) -> Unjudged | None:
    if (gate := db.execute(_LONGEST_WAITING).first()) is None:
        return None
    unread = _unread(of(db, gate.run, gate.gate_number), judgements.standing(db, gate.run))
    return Unjudged(gate.run, gate.gate_number, unread[:most], sources.of(db, gate.run))


def add_local_judgements(db: Connection, unjudged: Unjudged, found: Sequence[Judgement]) -> None:
    if db.execute(_STILL_TAKING_VERDICTS, _its(unjudged.run, unjudged.gate_number)).first():
        judgements.add(db, unjudged.run, zip(unjudged.claims, found, strict=True))
        _update(db, unjudged, has_local_judge=True)


def give_up_judging(db: Connection, unjudged: Unjudged, why: str) -> None:
    if db.execute(_STILL_TAKING_VERDICTS, _its(unjudged.run, unjudged.gate_number)).first():
        _update(db, unjudged, has_local_judge=False, also=[finding("judge.failed", detail=why)])


def _update(db: Connection, gate: Unjudged, *, has_local_judge: bool, also: Sequence[Finding] = ()) -> None:
    found, standing = of(db, gate.run, gate.gate_number), judgements.standing(db, gate.run)
    columns = _columns(found, standing, has_local_judge=has_local_judge, also=also)
    db.execute(_UPDATE, _its(gate.run, gate.gate_number) | columns)
    events.add(db, gate.run, "claims", counts=columns["counts"])
