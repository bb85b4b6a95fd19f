"""The input from which a new workflow can take up a run.

A job is all that continue-as-new carries over, so the one that is stored with a gate is enough to go on from there.
"""

from typing import Any

from copydesk.models.payloads import ArticleJob, ChatJob
from copydesk.record.tables import AnyRow

_AT_ITS_LAST_GATE = "at_its_last_gate"


def with_latest(run: AnyRow, latest: dict[str, Any] | None) -> dict[str, Any]:
    """The run's `job` column, which also keeps what it began with."""
    return {**run.job, _AT_ITS_LAST_GATE: latest}


def has_latest(run: AnyRow) -> bool:
    return bool(run.job.get(_AT_ITS_LAST_GATE))


def latest_of(run: AnyRow) -> ArticleJob | ChatJob:
    stored = run.job.get(_AT_ITS_LAST_GATE) or run.job
    if run.kind != "chat":
        return ArticleJob.model_validate(stored)
    job, turn = ChatJob.model_validate(stored), run.turns_answered + 1
    if job.turn == turn:
        return job
    # Each turn since has begun a stint, and so has a resume at that gate.
    stint = job.stint + bool(job.halt) + turn - job.turn
    return job.model_copy(update={"turn": turn, "stint": stint, "halt": None, "replans_used": 0})
