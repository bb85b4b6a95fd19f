"""A new run from a closed run's draft. It goes straight to a write gate."""

from sqlalchemy import Connection

from copydesk.common.text import excerpt
from copydesk.editorial.markdown.sections import split_heading
from copydesk.errors import Refused
from copydesk.gate import actions
from copydesk.models.payloads import ArticleJob, Draft
from copydesk.models.requests import Caller, Reopening, RunRequest
from copydesk.models.titles import TitleRule
from copydesk.models.views import GateKind
from copydesk.record import blobs, events, gates, privacy, runs, sources, stories


def reopen_run(db: Connection, run_id: str, reopening: Reopening, caller: Caller) -> tuple[ArticleJob, bool]:
    """The job to start, and whether it is new."""
    old = runs.get(db, run_id)
    actions.check_may_manage(caller, old.requester)
    privacy.check_may_read(db, caller, run_id)
    if old.status in runs.OPEN:
        raise Refused("run_open", f"Run {run_id} is still {old.status}; only a closed run can be reopened.")
    if latest := stories.went_on_as(db, run_id):
        if latest.status in runs.OPEN:  # A second click, or a second person, gets the run that the first got.
            return ArticleJob.model_validate(runs.get(db, latest.id).job), False
        raise Refused(
            "already_reopened",
            f"Run {run_id} was already reopened, and went on as {latest.id}, which is {latest.status}; reopen that.",
            run=latest.id,
        )
    if old.erased_at:
        raise Refused("erased", f"The draft of run {run_id} was erased; start a new run.")
    if old.draft is None:
        raise Refused("no_draft", f"Run {run_id} ended before it had a draft; start a new one from its brief.")

    draft = Draft(sha256=old.draft)
    if (gate := gates.latest(db, run_id, GateKind.WRITE)) and gates.subject_of(gate).text == old.draft:
        # Leave to replace a file was given to the old run, and is not carried over.
        draft = Draft.model_validate(gate.question["draft"] | {"replace": False})
    # A rewrite and a chat have no title.
    title = old.title or excerpt(split_heading(blobs.get(db, old.draft).decode())[0] or "", 200) or "Rewritten"
    # The requester stays the same, so that reopening is no way round four-eyes.
    changes = {
        "title": title,
        "batch": None,
        "only": None,
        "text": None,
        "expires_in": reopening.expires_in or old.request["expires_in"],
    }
    request = RunRequest.model_validate(old.request | changes)
    job, _ = runs.create(
        db,
        request,
        TitleRule(**old.job.get("title_rule", {})),
        draft=draft,
        reopened_from=run_id,
        material=sources.of(db, run_id),
    )
    by = caller.declaring(reopening.approver).name
    runs.update(db, job.run, story=stories.begin(db, old), reopened_by=by, reopen_reason=reopening.reason or None)
    events.add(db, job.run, "reopened", source=run_id, by=by, reason=reopening.reason)
    return job, True
