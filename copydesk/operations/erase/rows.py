"""Erasing runs from the record's tables. What stays is listed, so a field or a table that is added later goes."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from pydantic import JsonValue
from sqlalchemy import Connection, exists, select

from copydesk.common.clock import now
from copydesk.errors import Refused
from copydesk.gate.digest import digest_of
from copydesk.models.views import GateKind, Stage, Status, Subject
from copydesk.record import jobs, search_index
from copydesk.record import runs as run_rows
from copydesk.record.runs import RunRow
from copydesk.record.search import search_form
from copydesk.record.tables import deliveries, events, gates, metadata, runs, submissions, usage

ERASED = "(erased)"

_TABLES_THAT_STAY = ("audit", "gates", "submissions", "writes", "usage", "notices", "events", "deliveries")
_OF_A_REQUEST = ("profile", "format", "title", "length", "language", "requester", "batch", "expires_in", "replans")
_OF_A_PLAN = ("title_rule", "research", "expires_in", "replans")
_OF_A_SUBJECT = (
    "kind",
    "titles",
    "path",
    "sha256",
    "source",
    "replaces",
    "tool",
    "risk",
    "files",
    "destinations",
    "publish_at",
)
_GATES_THAT_ARE_VERIFIED = (GateKind.WRITE, GateKind.DELIVERY, GateKind.RETRACT)
_OF_AN_ANSWER = ("gate_number", "action", "title", "sha256", "path", "replace")


def linked_to(db: Connection, run: str) -> list[RunRow]:
    """The run, with all that hold its words: its story, the chat that started it, and what that chat started."""
    found, new = dict[str, RunRow](), [run_rows.get(db, run)]
    while new:
        found |= {each.id: each for each in new}
        parents, stories = {each.parent for each in new} - {None}, {each.story for each in new} - {None}
        linked = runs.c.id.in_(parents) | runs.c.parent.in_([each.id for each in new]) | runs.c.story.in_(stories)
        new = [each for each in RunRow.all(db.execute(run_rows.ROWS.where(linked))) if each.id not in found]
    return sorted(found.values(), key=lambda each: each.seq)


def check_closed(asked: str, linked: Sequence[RunRow]) -> None:
    if still := next((run for run in linked if run.status in run_rows.OPEN), None):
        which = f"Run {asked}" if still.id == asked else f"Run {asked} is linked to {still.id}, which"
        problem = f"{which} is still {still.status}; finish or cancel {still.id}, and then erase."
        raise Refused("erasing_open_run", problem, run=still.id)


def may_still_be_written_to(db: Connection, ids: Collection[str], closed_after: datetime) -> bool:
    """Whether one was cancelled just now, in a step that has yet to store what it got."""
    unsettled = exists().where(usage.c.run == runs.c.id, usage.c.seconds.is_(None))
    lately = (runs.c.id.in_(ids), runs.c.status == Status.CANCELLED, runs.c.closed_at > closed_after)
    return db.scalar(select(runs.c.seq).where(*lately, unsettled | (runs.c.stage == Stage.SEARCH))) is not None


def erase(db: Connection, run: RunRow) -> dict[str, str]:
    """Gives the new digest of each gate that lost some of its subject, for the audit to vouch for."""
    request = db.execute(select(runs.c.request).where(runs.c.id == run.id)).scalar_one()
    plan = jobs.first_of(db, run).plan.model_dump(mode="json")
    blanked = {
        **dict.fromkeys(("draft", "reply", "findings", "error", "package")),
        "request": _only(request, _OF_A_REQUEST) | {"brief": ERASED},
        "job": {"run": run.id, "plan": _only(plan, _OF_A_PLAN) | {"brief": ERASED}},
        "search_request": search_form(run.requester or ""),
        "erased_at": run.erased_at or now(),
    }
    db.execute(runs.update().where(runs.c.id == run.id), blanked)
    db.execute(usage.update().where(usage.c.run == run.id), {"result": None})
    db.execute(deliveries.update().where(deliveries.c.run == run.id), {"differences": [], "problem": None, "notes": {}})
    db.execute(events.delete().where(events.c.run == run.id, events.c.type != "end"))
    for table in reversed(metadata.sorted_tables):
        if "run" in table.c and table.name not in _TABLES_THAT_STAY:
            db.execute(table.delete().where(table.c.run == run.id))
    search_index.add(db, run.id, search_form(f"{run.id} {run.title or ''} {run.requester or ''}"))
    for stored in db.execute(select(submissions).where(submissions.c.run == run.id)).all():
        answer = stored.answer and _only(stored.answer, _OF_AN_ANSWER)
        db.execute(submissions.update().where(submissions.c.id == stored.id), {"answer": answer})
    return _erase_gates(db, run.id)


def _erase_gates(db: Connection, run: str) -> dict[str, str]:
    digests = {}
    for gate in db.execute(select(gates).where(gates.c.run == run)).all():
        subject = _only(gate.subject, _OF_A_SUBJECT)
        if halt := gate.subject.get("error"):  # A provider's message may quote the prompt.
            subject["error"] = _only(halt, ("stage", "code")) | {"message": ERASED}
        blanked = {"subject": subject, "question": {"kind": gate.kind}, "changes": None, "rule_findings": None}
        db.execute(gates.update().where(gates.c.run == run, gates.c.number == gate.number), blanked)
        before, after = (digest_of(run, gate.nonce, Subject.model_validate(each)) for each in (gate.subject, subject))
        # A gate that had been tampered with is not vouched for, and so still fails to verify.
        if gate.kind in _GATES_THAT_ARE_VERIFIED and before == gate.digest != after:
            digests[gate.id] = after
    return digests


def _only(fields: Mapping[str, JsonValue], names: Collection[str]) -> dict[str, JsonValue]:
    return {name: value for name, value in fields.items() if name in names}
