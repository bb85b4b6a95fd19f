"""Keeps the findings of rules current at each open write gate. They lie outside its digest, so the gate stays."""

import asyncio
from dataclasses import dataclass

from sqlalchemy import Connection, exists, select

from copydesk.models.rules import Rule
from copydesk.models.views import Finding, GateKind
from copydesk.record import blobs, events, gates, rules, runs, tables
from copydesk.record.database import Record
from copydesk.record.gates import GateRow, GateState
from copydesk.rules.uses import findings_of_rules

_AT_A_TIME = 50
_COLUMNS, _SUBMISSIONS = tables.gates.c, tables.submissions.c
_IS_OPEN = (_COLUMNS.state == GateState.OPEN, _COLUMNS.kind == GateKind.WRITE)
# Once a decision is on its way, the findings stay as the person who made it saw them.
_IS_UNDECIDED = ~exists().where(_SUBMISSIONS.entry.is_(None), _SUBMISSIONS.run == _COLUMNS.run)


@dataclass(frozen=True)
class RuleFindings:
    as_of: int = 0
    findings: list[Finding] | None = None

    @property
    def columns(self) -> dict[str, object]:
        stored = [found.model_dump(mode="json", exclude_defaults=True) for found in self.findings or []]
        return {"rule_findings": stored or None, "rules_as_of": self.as_of}


@dataclass(frozen=True)
class ToCheck:
    text: str
    as_of: int
    in_force: list[Rule]

    @classmethod
    def of(cls, db: Connection, run: str, text: str) -> "ToCheck":
        as_of = rules.as_of(db)
        return cls(text, as_of, rules.in_force(db, runs.terms_of(db, run).profile) if as_of else [])

    def checked(self) -> RuleFindings:
        return RuleFindings(self.as_of, findings_of_rules(self.text, self.in_force))


async def bring_up_to_date(record: Record) -> None:
    while stale := await record.read(_some_that_are_stale):
        found = await asyncio.to_thread(lambda: [(gate, each.checked()) for gate, each in stale])
        await record.write(_store, found)


def is_any_stale(db: Connection) -> bool:
    return bool(db.scalar(select(exists().where(*_IS_OPEN, _COLUMNS.rules_as_of < rules.as_of(db)))))


def _some_that_are_stale(db: Connection) -> list[tuple[GateRow, ToCheck]]:
    query = gates.ROWS.where(*_IS_OPEN, _IS_UNDECIDED, _COLUMNS.rules_as_of < rules.as_of(db)).limit(_AT_A_TIME)
    stale = GateRow.all(db.execute(query))
    return [(gate, ToCheck.of(db, gate.run, blobs.get(db, gate.subject.text or "").decode())) for gate in stale]


def _store(db: Connection, found: list[tuple[GateRow, RuleFindings]]) -> None:
    for gate, new in found:
        this_gate = (_COLUMNS.run == gate.run, _COLUMNS.number == gate.number, _COLUMNS.rules_as_of < new.as_of)
        before = db.execute(select(_COLUMNS.rule_findings).where(*this_gate, *_IS_OPEN, _IS_UNDECIDED)).first()
        if before is not None:
            db.execute(tables.gates.update().where(*this_gate), new.columns)
            if before.rule_findings != new.columns["rule_findings"]:
                events.add(db, gate.run, "rules", findings=len(new.findings or []))
