"""All the findings of a gate, each with any dismissal: those that its digest covers, and those of claims and rules."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from copydesk.common.text import fingerprint, sha256
from copydesk.models.claims import ClaimCounts
from copydesk.models.finding_ids import identified
from copydesk.models.views import AuditEntry, Dismissed, Finding, GateKind, Subject
from copydesk.record import claims
from copydesk.record.audit import DISMISS, entries_in
from copydesk.record.tables import audit, gates, given, runs

_OF_RULES = select(gates.c.rule_findings).where(*given(gates, "run", "number"))
_STORY = select(runs.c.story).where(runs.c.id == bindparam("run")).scalar_subquery().correlate(None)
_RUNS_OF_THE_STORY = select(runs.c.id).where((runs.c.id == bindparam("run")) | (runs.c.story == _STORY))
_DISMISSALS = select(audit).where(
    audit.c.run.in_(_RUNS_OF_THE_STORY), audit.c.action == DISMISS, audit.c.outcome == "counted"
)


@dataclass(frozen=True)
class GateFindings:
    all: list[Finding]
    claim_counts: ClaimCounts | None = None
    has_those_of_rules: bool = False

    @property
    def open(self) -> list[Finding]:
        return [found for found in self.all if found.dismissed is None]

    @property
    def dismissed(self) -> list[Finding]:
        return [found for found in self.all if found.dismissed]


def of(db: Connection, run: str, gate_number: int, subject: Subject, before: int | None = None) -> GateFindings:
    """With `before`, only the dismissals before that entry of the audit count."""
    if subject.kind is not GateKind.WRITE:
        return GateFindings(identified(subject.findings))
    summary = claims.summary_of(db, run, gate_number)
    of_rules = db.scalar(_OF_RULES, {"its_run": run, "its_number": gate_number}) or []
    later = [*map(Finding.model_validate, of_rules), *(summary.findings if summary else [])]
    findings = identified([*subject.findings, *later])
    entries = dismissal_entries(db, run) if findings else {}
    for found in findings:
        if (entry := entries.get(found.id)) and (before is None or entry.seq < before):
            found.dismissed = Dismissed(by=entry.approver, reason=entry.reason or "", at=entry.at)
    return GateFindings(findings, summary.counts if summary else None, bool(of_rules))


def dismissal_entries(db: Connection, run: str) -> dict[str | None, AuditEntry]:
    """By the finding's id. They hold for the whole story, so a reopened draft keeps them."""
    return {entry.detail["finding"]: entry for entry in entries_in(db.execute(_DISMISSALS, {"run": run}))}


def review_hash(db: Connection, run: str, gate_number: int, findings: GateFindings) -> str | None:
    """The hash of what an approver was shown outside the gate's digest. None if there was nothing."""
    if findings.claim_counts is None and not (findings.dismissed or findings.has_those_of_rules):
        return None
    return fingerprint(
        {
            "claims": sha256(claims.json_of(db, run, gate_number)),
            "open": [found.id for found in findings.open],
            "dismissed": [found.id for found in findings.dismissed],
        }
    )
