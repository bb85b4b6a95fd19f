"""Runs as the surfaces show them. These read the record alone, so they work with no worker and no Temporal."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

from pydantic import BaseModel
from sqlalchemy import Connection, func, literal, select, true, tuple_

from copydesk.common.clock import now
from copydesk.editorial.sources.source import Source
from copydesk.errors import NotFound
from copydesk.gate.actions import actions_of
from copydesk.gate.write_file import files_of, written_at
from copydesk.models.finding_ids import identified
from copydesk.models.findings import finding
from copydesk.models.jobs import ArticleJob
from copydesk.models.requests import Caller, Format, Role
from copydesk.models.titles import TitleRule
from copydesk.models.views import (
    AuditEntry,
    Change,
    File,
    Finding,
    Gate,
    Page,
    Receipt,
    Run,
    Snapshot,
    Status,
    Subject,
    Tally,
    Usage,
    Version,
)
from copydesk.queries import chat_views
from copydesk.queries.filters import RunFilter
from copydesk.record import (
    audit,
    claims,
    deliveries,
    events,
    gate_findings,
    jobs,
    lost_runs,
    privacy,
    sources,
    stories,
    submissions,
    transcript,
    usage,
    versions,
    waits,
)
from copydesk.record.blobs import get as blob
from copydesk.record.cursors import inbox_cursor, inbox_position, page_of, position
from copydesk.record.gates import GateState, by_id, last_to_show, last_written, latest, owner
from copydesk.record.rows import Row
from copydesk.record.runs import RunRow, check_not_erased, get, longest_waiting_child, no_such_run
from copydesk.record.tables import Moment, among, blobs, gates, given, runs, tool_calls, unindexed
from copydesk.record.tables import audit as entries
from copydesk.record.transcript import ToolCallRow
from copydesk.stages import stages_ahead

_LATELY, _MOST_ENDED = timedelta(days=7), 10


class _RequestSummary(BaseModel):
    brief: str = privacy.CHAT_LABEL  # A chat has none.
    profile: str
    format: Format | None = None


class _RunToShow(RunRow):
    request: _RequestSummary
    content: bytes | None
    lost: bool


class _GateToShow(Row):
    run: str
    number: int
    id: str
    digest: str
    subject: Subject
    changes: list[Change] | None
    opened_at: datetime
    expires_at: datetime


_RUNS = select(*_RunToShow.columns_of(runs), blobs.c.content, lost_runs.IS_LOST.label("lost")).select_from(
    runs.outerjoin(blobs, blobs.c.sha256 == runs.c.draft)
)
_GATES = select(*_GateToShow.columns_of(gates))
_OPEN_GATES = _GATES.where(among(gates.c.run), unindexed(gates.c.state) == GateState.OPEN)
_RUN = _RUNS.where(*given(runs, "id"))
_STATUS = select(runs.c.status).where(*given(runs, "id"))


def run(db: Connection, caller: Caller, run_id: str) -> Run:
    rows = _RunToShow.all(db.execute(_RUN, {"its_id": run_id})) or no_such_run(run_id)
    return _views(db, caller, rows, with_claims=True)[0]


def status(db: Connection, run_id: str) -> Status:
    return Status(db.scalar(_STATUS, {"its_id": run_id}) or no_such_run(run_id))


def snapshot(db: Connection, caller: Caller, run_id: str) -> Snapshot:
    view, last = run(db, caller, run_id), events.last_of(db, run_id)
    shows_text = view.status is Status.WORKING and not privacy.unreadable_among(db, caller, [run_id])
    return Snapshot(
        run=view,
        event=last.id,
        text=events.text_so_far(db, run_id) if shows_text else "",
        retrying=last.data["code"] if last.type == "retry" else None,
        stages=stages_ahead(jobs.first_of(db, get(db, run_id))),
        sources=sources.names(db, run_id),
    )


def all_runs(db: Connection, caller: Caller, wanted: RunFilter, cursor: str | None, limit: int) -> Page[Run]:
    """Newest first."""
    query = _RUNS.where(*wanted.conditions(db, caller)).order_by(runs.c.seq.desc()).limit(limit + 1)
    if cursor:
        query = query.where(runs.c.seq < position(cursor))
    rows, next_cursor = page_of(_RunToShow.all(db.execute(query)), limit, lambda row: str(row.seq))
    return Page(items=_views(db, caller, rows), next=next_cursor)


def inbox(db: Connection, caller: Caller, cursor: str | None, limit: int, requester: str | None = None) -> Page[Run]:
    order = (gates.c.expires_at, gates.c.run)
    query = select(*order).where(gates.c.state == GateState.OPEN).order_by(*order).limit(limit + 1)
    if requester or caller.role is Role.WRITER:
        query = query.join(runs).where(runs.c.requester == requester if requester else true(), privacy.visible(caller))
    if cursor:
        expires_at, last_run = inbox_position(cursor)
        query = query.where(tuple_(*order) > tuple_(literal(expires_at, Moment), literal(last_run)))
    waiting, next_cursor = page_of(db.execute(query).all(), limit, lambda gate: inbox_cursor(gate.expires_at, gate.run))
    ids = [gate.run for gate in waiting]
    found = {row.id: row for row in _RunToShow.all(db.execute(_RUNS.where(runs.c.id.in_(ids))))}
    rows = [found[run_id] for run_id in ids]
    return Page(items=_views(db, caller, rows), next=next_cursor)


def lately_ended(db: Connection, caller: Caller, requester: str) -> list[tuple[Run, AuditEntry]]:
    """A person's articles that someone else, or the clock, ended in the last week, with the entry that did it."""
    own = (runs.c.requester == requester, runs.c.kind == "article", runs.c.closed_at > now() - _LATELY)
    latest_first = _RUNS.where(*own).order_by(runs.c.closed_at.desc()).limit(_MOST_ENDED)
    ended = []
    for view in _views(db, caller, _RunToShow.all(db.execute(latest_first))):
        decisions = [entries.c.outcome == "counted", entries.c.action.not_in(audit.REPORTS_OF_DELIVERIES)]
        last = audit.page(db, view.id, None, 1, newest_first=True, where=decisions).items
        if last and last[0].approver != requester and not view.went_on_as and not view.erased_at:
            ended.append((view, privacy.entry_as_seen_by(db, caller, last[0])))
    return ended


def title_rule(db: Connection, run_id: str) -> TitleRule:
    job = jobs.first_of(db, get(db, run_id))
    return job.plan.title_rule if isinstance(job, ArticleJob) else TitleRule()


def titles_of(db: Connection, caller: Caller, run_ids: Collection[str]) -> dict[str, str]:
    """A chat's is its first message, for those who may read it."""
    named = select(runs.c.id, runs.c.kind, runs.c.title).where(runs.c.id.in_(run_ids), privacy.readable(caller))
    return {
        row.id: title
        for row in db.execute(named).all()
        if (title := transcript.last_said(db, row.id, 1, "user") if row.kind == "chat" else row.title)
    }


def source(db: Connection, run_id: str, number: int) -> Source:
    check_not_erased(db, run_id)
    return sources.numbered(db, run_id, number)


def tally(db: Connection) -> Tally:
    return Tally(
        waiting=db.scalar(select(func.count()).where(gates.c.state == GateState.OPEN)) or 0,
        working=db.scalar(select(func.count()).where(runs.c.status == Status.WORKING)) or 0,
        halted=db.scalar(select(func.count()).where(gates.c.state == GateState.OPEN, gates.c.kind == "resume")) or 0,
        lost=lost_runs.count(db),
        event=events.latest_but_text(db),
    )


def _views(db: Connection, caller: Caller, rows: Sequence[_RunToShow], *, with_claims: bool = False) -> list[Run]:
    totals = usage.of_runs(db, [row.id for row in rows])
    still_open = [row.id for row in rows if row.status.is_open]
    open_gates = _GateToShow.all(db.execute(_OPEN_GATES, {"wanted": still_open})) if still_open else []
    gate_of = {gate.run: gate for gate in open_gates}
    in_stories = {row.story for row in rows if row.story}
    members, story_totals = stories.members_by_story(db, in_stories), usage.of_stories(db, in_stories)
    sent = deliveries.views_of(db, [row.id for row in rows if row.file or row.purpose])
    views = []
    for row in rows:
        view = _view(db, row, gate_of.get(row.id), totals.get(row.id, Usage()))
        if with_claims and view.gate and view.gate.claim_counts:
            view.gate.claims = claims.shown_at(db, view.gate.run, view.gate.id)
        view.deliveries = sent.get(row.id, [])
        if row.story:
            _flag_if_outdated(view, row, members[row.story])
            view.related = stories.related_to(row.id, members[row.story])
            view.story_usage = story_totals.get(row.story, Usage())
        views.append(view)
    return privacy.runs_as_seen_by(db, caller, views)


def _flag_if_outdated(view: Run, row: RunRow, members: Sequence[stories.Member]) -> None:
    if not row.erased_at and (outdated_by := stories.outdated_pieces(members).get(row.its_piece)):
        view.outdated_by = outdated_by
        view.findings = [
            *identified([finding("story.corrected", run=run) for run in outdated_by]),
            *(view.findings or []),
        ]


def _view(db: Connection, row: _RunToShow, open_gate: _GateToShow | None, spent: Usage) -> Run:
    draft = None if row.content is None else row.content.decode()
    shown: dict[str, object] = {
        "brief": row.request.brief,
        "profile": row.request.profile,
        "format": row.request.format or "md",
        "draft": draft,
        "gate": None,
        "findings": _findings(db, row),
        "usage": spent,
        "purpose_reason": row.reopen_reason if row.purpose else None,
        "wait": waits.of_run(db, row) if row.status is Status.WORKING else None,
    }
    if open_gate:
        is_the_draft = open_gate.subject.text == row.draft
        shown["gate"] = _gate_view(db, open_gate, draft if is_the_draft else _content(db, open_gate))
    if row.kind == "chat" and not row.erased_at:
        shown |= _of_a_chat(db, row, has_own_gate=open_gate is not None)
    return Run.model_validate(dict(row) | shown)


def _findings(db: Connection, row: RunRow) -> list[Finding] | None:
    """A closed run's draft keeps those of its gate."""
    if row.findings is None and row.closed_at and row.draft and row.kind == "article":
        last = last_to_show(db, row.id, row.draft)
        if last and (findings := gate_findings.of(db, row.id, last.number, last.subject).all):
            return findings
    return row.findings and identified(row.findings)


def _of_a_chat(db: Connection, row: RunRow, *, has_own_gate: bool) -> dict[str, object]:
    shown: dict[str, object] = {"brief": transcript.last_said(db, row.id, 1, "user")}
    if row.turns_answered == row.turns_asked:
        shown["reply"] = transcript.last_said(db, row.id, row.turns_answered)
    elif not has_own_gate and row.status in (Status.WAITING, Status.HALTED):
        child = longest_waiting_child(db, row.id)
        if child and (its_gate := latest(db, child.id)):
            shown["gate"] = gate(db, child.id, its_gate.id)
    return shown


def gate(db: Connection, run_id: str, gate_id: str) -> Gate | None:
    query = _GATES.where(gates.c.run == owner(db, run_id, gate_id), gates.c.id == gate_id)
    if (row := _GateToShow.first(db.execute(query))) is None:
        return None
    return _gate_view(db, row, None if get(db, row.run).erased_at else _content(db, row))


def _gate_view(db: Connection, row: _GateToShow, content: str | None) -> Gate:
    findings = gate_findings.of(db, row.run, row.number, row.subject)
    return Gate(
        **dict(row.subject) | {"findings": findings.all, "files": files_of(db, row.subject)},
        claim_counts=findings.claim_counts,
        id=row.id,
        run=row.run,
        digest=row.digest,
        actions=list(actions_of(row.subject)),
        opened_at=row.opened_at,
        expires_at=row.expires_at,
        content=content,
        changes=row.changes or [],
    )


def _content(db: Connection, row: _GateToShow) -> str | None:
    return blob(db, row.subject.text).decode() if row.subject.text else None


def receipt(db: Connection, run_id: str) -> Receipt:
    """Of a chat that wrote several files, the last one's."""
    written, gate = get(db, run_id).file, last_written(db, run_id)
    if written is None or gate is None:
        raise NotFound("no_receipt", f"Run {run_id} has written no file, so it has no receipt.")
    approval = submissions.verdict(db, gate.submission)
    assert approval is not None, "a file is written only after its approval is in the audit"
    findings = gate_findings.of(db, run_id, gate.number, gate.subject, before=approval.seq)
    return Receipt(
        **approval.model_dump(),
        **written.model_dump(),
        file=written,
        replaced=gate.subject.replaces,
        written_at=written_at(db, gate),
        open_findings=findings.open,
        dismissed_findings=findings.dismissed,
        claim_counts=findings.claim_counts,
        files=files_of(db, gate.subject),
        meta=gate.subject.meta,
        deliveries=deliveries.views_of(db, [run_id]).get(run_id, []),
    )


def version_page(db: Connection, run_id: str, cursor: str | None, limit: int) -> Page[Version]:
    check_not_erased(db, run_id)
    after = position(cursor) if cursor else 0
    later = [each for each in versions.of(db, run_id) if each.version > after]
    shown, next_cursor = page_of(later[: limit + 1], limit, lambda each: str(each.version))
    items = [Version(**asdict(each), content=blob(db, each.sha256).decode()) for each in shown]
    return Page(items=items, next=next_cursor)


def approved_file(db: Connection, run_id: str, call: int | None = None) -> tuple[File, bytes]:
    """The run's last or, in a chat, the one that this tool call wrote."""
    file: File | None = receipt(db, run_id).file
    check_not_erased(db, run_id)
    if call is not None:
        row = ToolCallRow.first(
            db.execute(select(tool_calls).where(tool_calls.c.run == run_id, tool_calls.c.id == call))
        )
        file = chat_views.file_written_by(db, row) if row else None
    if file is None:
        raise NotFound("no_receipt", "That tool call wrote no file; the chat's messages show which did.")
    return file, blob(db, file.sha256)


def replaced_file(db: Connection, run_id: str, gate_id: str) -> bytes:
    check_not_erased(db, run_id)
    gate = by_id(db, run_id, gate_id)
    if gate is None or (replaced := gate.subject.replaces) is None:
        raise NotFound("nothing_replaced", "That gate replaces no file; read the run again.")
    return blob(db, replaced.sha256)


def needs_a_worker(db: Connection) -> bool:
    """Whether some run would move on, if only a worker were running."""
    working = select(runs.c.seq).where(runs.c.status == Status.WORKING)
    overdue = select(gates.c.number).where(gates.c.state == GateState.OPEN, gates.c.expires_at < now())
    due = select(runs.c.seq).where(runs.c.status == Status.SCHEDULED, runs.c.publish_at < now())
    return any(db.scalar(query.limit(1)) for query in (working, overdue, due)) or bool(submissions.unjudged(db))
