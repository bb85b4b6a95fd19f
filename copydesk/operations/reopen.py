"""A new run from a closed run's draft. It goes straight to a write gate."""

from pathlib import PurePosixPath

from sqlalchemy import Connection

from copydesk import permissions
from copydesk.common.clock import now
from copydesk.common.text import excerpt
from copydesk.editorial.markdown.sections import split_heading
from copydesk.errors import Refused
from copydesk.models.jobs import ArticleJob, Results
from copydesk.models.payloads import Draft
from copydesk.models.requests import Caller, Reopening, RunRequest
from copydesk.models.titles import TitleRule
from copydesk.models.views import GateKind
from copydesk.operations.pieces import check_none_is_open, latest_written, text_that_readers_have
from copydesk.operations.start import job_for, store_article
from copydesk.record import blobs, events, gates, jobs, judgements, packages, privacy, runs, sources, stories
from copydesk.record.runs import RunRow


def reopen_run(db: Connection, run_id: str, reopening: Reopening, caller: Caller) -> tuple[ArticleJob, bool]:
    """The job to start, and whether it is new."""
    old = runs.get(db, run_id)
    permissions.check_may_manage(caller, old.requester)
    privacy.check_may_read(db, caller, run_id)
    if old.status in runs.OPEN:
        raise Refused("run_open", f"Run {run_id} is still {old.status}; only a closed run can be reopened.")
    if old.erased_at:
        raise Refused("erased", f"The draft of run {run_id} was erased; start a new run.")
    if latest := stories.went_on_as(db, run_id):
        if latest.status in runs.OPEN:  # A second click, or a second person, gets the run that the first got.
            return jobs.of_article(db, latest.id), False
        raise Refused(
            "already_reopened",
            f"Run {run_id} was already reopened, and went on as {latest.id}, which is {latest.status}; reopen that.",
            run=latest.id,
        )
    if old.purpose == "retraction":
        raise Refused("no_draft", f"Run {run_id} is a retraction, and has no draft of its own; retract again.")
    if old.draft is None:
        raise Refused("no_draft", f"Run {run_id} ended before it had a draft; start a new one from its brief.")
    check_none_is_open(db, old)
    later = latest_written(db, old)
    if later and later.purpose == "correction" and later.seq > old.seq:
        raise Refused("already_reopened", f"Run {later.id} has corrected this since; correct that.", run=later.id)

    draft = Draft(sha256=old.draft)
    gate = gates.latest(db, run_id, GateKind.WRITE)
    if gate and gate.question.draft and gate.subject.text == old.draft:
        # Leave to replace a file was given to the old run, and is not carried over.
        draft = gate.question.draft.model_copy(update={"replace": False})
    title = old.title or _title_of(db, draft)
    request, material = _request_for(db, old, title, reopening), sources.of(db, run_id)
    title_rule = jobs.of_article(db, run_id).plan.title_rule if old.kind == "article" else TitleRule()
    job = job_for(db, request, title_rule, material)
    job.results = Results(title=title, draft=draft, searched=True, reviews=[])  # So no model is called.
    package = packages.of(db, run_id)
    package.published = text_that_readers_have(db, old) or package.published
    if package.publish_at and package.publish_at < now():
        package.publish_at = None
    same = {"purpose": old.purpose, "based_on": old.based_on, "piece": old.its_piece}
    store_article(db, request, job, material, package, reopened_from=run_id, **same)
    judgements.carry_over(db, run_id, job.run)
    by = caller.declaring(reopening.approver).name
    runs.update(db, job.run, story=stories.begin(db, old), reopened_by=by, reopen_reason=reopening.reason or None)
    events.add(db, job.run, "reopened", source=run_id, by=by, reason=reopening.reason)
    return job, True


def _title_of(db: Connection, draft: Draft) -> str:
    """For a rewrite or a chat, which has no title of its own."""
    heading, _ = split_heading(blobs.get(db, draft.sha256).decode())
    return excerpt(heading or PurePosixPath(draft.path or "").stem, 200) or "Rewritten"


def _request_for(db: Connection, old: RunRow, title: str, reopening: Reopening) -> RunRequest:
    """The requester stays the same, so that reopening is no way round four-eyes."""
    if old.kind == "chat":  # Its messages are private, so the file's title is all that the article is told.
        asked = runs.terms_of(db, old.id).model_dump() | {"brief": title, "format": "md"}
    else:
        asked = runs.request_of(db, old.id).model_dump(exclude={"batch", "only", "text"})
    if reopening.expires_in:
        asked["expires_in"] = reopening.expires_in
    if not asked.get("draft"):  # A revision would put this title above a brought draft that has none.
        asked["title"] = title
    return RunRequest.model_validate(asked)
