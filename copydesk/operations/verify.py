"""Checks that the record is as it was written, and that a file is what a person approved."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from sqlalchemy import Connection, select

from copydesk.errors import Unavailable
from copydesk.gate.deliveries import parcel_for
from copydesk.gate.digest import digest_of, kind_of
from copydesk.gate.write_file import files_of
from copydesk.models.views import AuditEntry, GateKind
from copydesk.record import gate_findings, gates, runs
from copydesk.record.audit import ENTRIES, ERASE, GENESIS, REPORTS_OF_DELIVERIES, entries_in, hash_of
from copydesk.record.gates import GateRow
from copydesk.record.tables import audit, chain_head


@dataclass(frozen=True)
class Chain:
    entries: int
    head: str


def _broken(seq: int, problem: str) -> Unavailable:
    return Unavailable(
        "chain_broken",
        f"The audit is broken at entry {seq}: {problem}; compare it with a backup of the record.",
        seq=seq,
    )


def chain(db: Connection, anchor: str | None = None) -> Chain:
    """Raises at the first bad entry. `anchor` is an earlier head, which must still be in the chain."""
    seq, previous, anchored = 0, GENESIS, anchor in (None, GENESIS)
    try:
        for row in db.execute(select(audit).order_by(audit.c.seq)):
            if row.seq != seq + 1:
                raise _broken(seq + 1, "it is missing")
            entry = AuditEntry.model_validate(row._asdict())
            if entry.previous != previous or entry.hash != hash_of(entry):
                raise _broken(entry.seq, f"it was changed after it was written (run {entry.run}, {entry.action})")
            seq, previous, anchored = entry.seq, entry.hash, anchored or entry.hash == anchor
    except (ValueError, TypeError):
        raise _broken(seq + 1, "it holds a value that copydesk never writes") from None
    head = db.execute(select(chain_head)).first()
    if head is None or head.seq > seq:
        raise _broken(seq + 1, "it is missing from the end")
    if (head.seq, head.hash) != (seq, previous):
        raise _broken(min(head.seq + 1, seq), "it is not the entry that was written")
    if not anchored:
        raise Unavailable(
            "chain_broken", "No entry has that hash, so the audit was rewritten or it is another desk's hash."
        )
    return Chain(seq, previous)


def approvals_of(db: Connection, sha256: str) -> list[AuditEntry]:
    """The counted approvals of exactly these bytes, newest first, each checked against its gate's digest."""
    counted = (audit.c.action == "approve", audit.c.outcome == "counted")
    is_one_of_its_pictures = audit.c.detail["files"].as_string().contains(sha256)
    query = ENTRIES.where(*counted, (audit.c.detail["sha256"].as_string() == sha256) | is_one_of_its_pictures)
    newest_first = entries_in(db.execute(query.order_by(audit.c.seq.desc())))
    approvals = [entry for entry in newest_first if kind_of(entry.gate) == GateKind.WRITE]
    for entry in approvals:
        if _review_has_changed(db, entry, _gate_approved_by(db, entry)):
            raise _broken(entry.seq, "its gate's claims or findings are no longer those that the approver saw")
    return approvals


def _gate_approved_by(db: Connection, approval: AuditEntry) -> GateRow:
    gate = gates.by_id(db, approval.run, approval.gate)
    digests = (approval.digest, _digest_once_erased(db, approval))
    if gate is None or digest_of(gate.run, gate.nonce, gate.subject) not in digests:
        raise _broken(approval.seq, "its gate no longer matches the digest that was approved")
    return gate


def files_approved_by(db: Connection, approval: AuditEntry) -> dict[str, str]:
    """Their hashes, by their paths in their folder. The first is the article's own."""
    files = files_of(db, _gate_approved_by(db, approval).subject)
    folder = PurePosixPath(files[0].path).parent
    return {str(PurePosixPath(file.path).relative_to(folder)): file.sha256 for file in files}


def deliveries_were_approved(db: Connection) -> int:
    """Raises unless each delivery in the audit came after a yes to its very post. Returns how many there are."""
    counted = audit.c.outcome == "counted"
    reports = entries_in(db.execute(ENTRIES.where(counted, audit.c.action.in_(REPORTS_OF_DELIVERIES))))
    for report in reports:
        before_it = (audit.c.run == report.run, audit.c.digest == report.digest, audit.c.seq < report.seq)
        approvals = entries_in(db.execute(ENTRIES.where(counted, audit.c.action == "approve", *before_it)))
        if not approvals:
            raise _broken(report.seq, "no approval comes before this delivery")
        parcel = parcel_for(_gate_approved_by(db, approvals[0]), report.detail["destination"])
        if not runs.get(db, report.run).erased_at and (parcel and parcel.sha256) != report.detail["post"]:
            raise _broken(report.seq, "it delivered another post than was approved")
    return len(reports)


def _review_has_changed(db: Connection, approval: AuditEntry, gate: GateRow) -> bool:
    if "review" not in approval.detail or runs.get(db, gate.run).erased_at:
        return False
    findings = gate_findings.of(db, gate.run, gate.number, gate.subject, before=approval.seq)
    return bool(gate_findings.review_hash(db, gate.run, gate.number, findings) != approval.detail["review"])


def _digest_once_erased(db: Connection, approval: AuditEntry) -> str | None:
    """Erasing takes the findings out of a gate, and its entry in the chain vouches for what is left."""
    erased = (audit.c.run == approval.run, audit.c.action == ERASE, audit.c.outcome == "counted")
    digest: str | None = (db.scalar(select(audit.c.detail).where(*erased)) or {}).get("gates", {}).get(approval.gate)
    return digest
