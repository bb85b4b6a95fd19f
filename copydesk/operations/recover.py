"""Noticing that Temporal has lost open runs, and starting them again from the record.

Only a person starts them again: a desk that points at the wrong cluster looks the same, and would then run twice.
"""

import asyncio

from sqlalchemy import Connection

from copydesk.common.clock import now
from copydesk.common.fence import Fence
from copydesk.errors import Unavailable
from copydesk.gate.write_file import settle_abandoned
from copydesk.models.jobs import ArticleJob, ChatJob
from copydesk.models.views import GateKind
from copydesk.record import gates, jobs, lost_runs, runs
from copydesk.record.database import Record
from copydesk.record.gates import GateRow
from copydesk.record.runs import RunRow
from copydesk.temporal.dispatcher import Dispatcher

_ASKED_AT_ONCE = 16


def runs_are_lost(count: int | None = None) -> Unavailable:
    which = "some open runs"
    if count is not None:
        which = "1 open run" if count == 1 else f"{count:,} open runs"
    return Unavailable(
        "workflow_missing",
        f"Temporal has no workflow for {which}, as if its database were deleted. Unless TEMPORAL_ADDRESS or "
        "TEMPORAL_NAMESPACE is wrong, run `copydesk recover`, which takes them up where they stood.",
    )


class LostRuns:
    def __init__(self, record: Record, dispatcher: Dispatcher) -> None:
        self._record = record
        self._dispatcher = dispatcher
        self._last_asked = 0

    async def check(self) -> None:
        """A database that was deleted took the oldest run with it, so this need not wait for a sweep."""
        if count := await self._record.read(lost_runs.count):
            raise runs_are_lost(count)
        _, target = await self._dispatcher.connect()
        oldest = None if target.is_remote else await self._record.read(lost_runs.next_needing_one)
        if oldest and not await self._dispatcher.has_workflow(oldest[1]):
            raise runs_are_lost()

    async def look_for_a_few(self) -> None:
        """Asks about the oldest, one that is marked, and the next in turn. A surprise leads to asking about all."""
        marked = await self._record.read(lost_runs.marked)
        oldest = await self._record.read(lost_runs.next_needing_one)
        in_turn = await self._record.read(lost_runs.next_needing_one, self._last_asked)
        self._last_asked = in_turn[0] if in_turn else 0
        for run in {*(found[1] for found in (oldest, in_turn) if found), *marked[:1]}:
            if await self._dispatcher.has_workflow(run) == (run in marked):
                await self.find_all()
                return

    async def find_all(self) -> list[str]:
        """Those that are lost, the oldest first."""
        await self._dispatcher.check()  # A namespace that does not exist has no workflows either.
        expected, missing = await self._record.read(lost_runs.needing_a_workflow), []
        for start in range(0, len(expected), _ASKED_AT_ONCE):
            some = expected[start : start + _ASKED_AT_ONCE]
            answers = await asyncio.gather(*map(self._dispatcher.has_workflow, some))
            missing += [run for run, is_there in zip(some, answers, strict=True) if not is_there]
        await self._record.write(_mark_only, missing)
        return missing

    async def recover(self, fence: Fence) -> list[str]:
        """It can be cut short, and run again."""
        missing = await self.find_all()
        for run in reversed(missing):  # An article before its chat, which would start it from the beginning.
            await self._dispatcher.start(await self._record.write(_job_to_go_on_from, fence, run))
            await self._record.write(lost_runs.unmark, run)
        for job in (await self._record.read(jobs.queued_before, now())).values():
            await self._dispatcher.start(job)  # A sweeper does not start again what it has started once.
        return missing


def _mark_only(db: Connection, missing: list[str]) -> None:
    lost_runs.unmark(db, *set(lost_runs.marked(db)).difference(missing))
    lost_runs.mark(db, missing)


def _job_to_go_on_from(db: Connection, fence: Fence, run_id: str) -> ArticleJob | ChatJob:
    run, gate = runs.get(db, run_id), gates.latest(db, run_id)
    job = jobs.latest_of(db, run)
    # For an agent's call, the transcript says which gate is next.
    if gate is None or jobs.has_latest(db, run_id) or gate.question.call:
        return job
    return _past_a_gate_with_no_job(db, fence, run, gate, job)


def _past_a_gate_with_no_job(
    db: Connection, fence: Fence, run: RunRow, gate: GateRow, job: ArticleJob | ChatJob
) -> ArticleJob | ChatJob:
    """Release 0.1.0 stored none. Its run is asked again, at a new gate, with the title and the text that it had."""
    if gate.state == gates.GateState.OPEN:
        gates.close(db, run, gate, gates.GateState.REPLACED)
    job.gates.gate_number = gate.number + 1
    if isinstance(job, ArticleJob):
        settle_abandoned(db, fence, run.id)
        gates.release_path(db, gate)
        results = job.results
        results.title = run.title
        if outlined := gates.latest(db, run.id, GateKind.OUTLINE):
            results.outline = gates.edited_to(db, outlined) or outlined.question.outline
            results.outline_approved = run.draft is not None
        shown = gates.latest(db, run.id, GateKind.WRITE)
        if shown and (draft := shown.question.draft):
            answer = gates.answer_of(db, shown)
            results.draft = draft.edited(answer) if answer else draft
            results.reviews = []
    return job
