"""The texts that a story's write gates have shown. They are read from the gates, so none is stored twice."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from copydesk.models.requests import Action
from copydesk.models.views import AuditEntry, GateKind, Origin
from copydesk.record import gates, runs, stories, submissions


@dataclass(frozen=True)
class StoredVersion:
    version: int
    sha256: str
    origin: Origin
    by: str | None
    reason: str | None
    at: datetime


def of(db: Connection, run: str) -> list[StoredVersion]:
    """Oldest first. A chat may write many files, so only articles have versions."""
    found: list[StoredVersion] = []
    decision: AuditEntry | None = None  # The one that closed the gate before.
    for article in (each for each in stories.lineage_of(db, run) if each.kind == "article"):
        for gate in gates.all_of(db, article.id, GateKind.WRITE):
            text = gate.subject.text
            if text and not found:
                origin: Origin = "submitted" if runs.request_of(db, article.id).draft else "written"
                found.append(StoredVersion(1, text, origin, article.requester, None, gate.opened_at))
            elif text and text != found[-1].sha256:
                by = decision.approver if decision else None
                reason = decision.reason if decision else None
                found.append(StoredVersion(len(found) + 1, text, _origin_after(decision), by, reason, gate.opened_at))
            decision = submissions.verdict(db, gate.submission)
    return found


def _origin_after(decision: AuditEntry | None) -> Origin:
    """With no decision, the gate expired, and the draft was revised because its sources had changed."""
    if decision is None or decision.action != Action.EDIT:
        return "revised"
    return "restored" if "version" in decision.detail else "edited"
