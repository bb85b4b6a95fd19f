"""Runs that come of an approved one: its correction, its retraction, and its adaptation for another channel."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import ValidationError
from sqlalchemy import Connection

from copydesk import permissions
from copydesk.common.clock import now
from copydesk.common.language import cjk_language, is_cjk
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.destinations.kinds import check_known
from copydesk.editorial.frame import Frame
from copydesk.editorial.markdown.front_matter import front_matter_of
from copydesk.editorial.markdown.sections import split_heading
from copydesk.errors import Invalid, Refused
from copydesk.gate.write_file import files_of
from copydesk.models.jobs import ArticleJob, Results
from copydesk.models.package import Package
from copydesk.models.payloads import Draft
from copydesk.models.requests import Adaptation, Caller, Correction, Meta, Retraction, RunRequest
from copydesk.models.views import Purpose, Status, Subject
from copydesk.operations.pieces import check_none_is_open, latest_written, open_run_of, text_that_readers_have
from copydesk.operations.start import job_for, store_article
from copydesk.package.proposals import typed_in
from copydesk.record import blobs, deliveries, events, gates, jobs, judgements, packages, runs, sources, stories
from copydesk.record.runs import RunRow


@dataclass(frozen=True)
class _Published:
    """The piece's latest version that was approved and written, whichever of its runs was named."""

    run: RunRow
    subject: Subject
    text: str
    request: RunRequest
    package: Package


def _published(db: Connection, run_id: str, caller: Caller) -> _Published:
    named = runs.get(db, run_id)
    permissions.check_may_manage(caller, named.requester)
    if named.erased_at:
        raise Refused("erased", f"The texts of run {run_id} were erased; start a new run.")
    run = latest_written(db, named) if named.kind == "article" else None
    if run is None or (gate := gates.last_written(db, run.id)) is None:
        fix = "approve it first" if named.status.is_open else "reopen it"
        raise Refused("not_approved_yet", f"Run {run_id} has written no approved article; {fix}.")
    text = blobs.get(db, gate.subject.text or "").decode()
    package = packages.of(db, run.id).with_pictures(gate.subject.pictures)
    return _Published(run, gate.subject, text, runs.request_of(db, run.id), package)


def correct(db: Connection, desk: Desk, run_id: str, asked: Correction, caller: Caller) -> tuple[ArticleJob, bool]:
    """The job to start, and whether it is new."""
    old = _published(db, run_id, caller)
    if twin := _the_same_again(db, old.run, "correction", asked):
        return twin, False
    note = _note_for_readers(asked.note, old.text) if asked.note else ""
    text = _with_note(old.text, note, has_sources=bool(sources.names(db, old.run.id))) if note else old.text
    request = _request_of(desk, old, caller, asked.approver)
    if note:  # A person supplied it, so its date is no figure without a source.
        request.brief = f"{request.brief or old.run.title}\n\n{note}"
    posts = deliveries.posts_of(db, old.run.its_piece)
    kept = packages.kept_of(old.subject.meta or _meta_of_an_earlier_release(db, old))
    if posts:  # Its date is that on which it first went out, whenever a later version was to go.
        kept.date = old.package.kept.date or kept.date
    elif old.subject.publish_at:
        kept.date = None
    package = old.package.model_copy(
        update={
            "kept": kept,
            "pictures": old.subject.pictures,
            "destinations": list(dict.fromkeys([*old.subject.destinations, *posts])),
            "publish_at": None,
            "written": files_of(db, old.subject),
            "published": text_that_readers_have(db, old.run) or old.subject.text,
        }
    )
    job = _job_at_a_gate(db, old, request, Draft(sha256=blobs.put(db, text.encode())))
    _store(db, old, job, request, package, "correction", asked.reason)
    judgements.carry_over(db, old.run.id, job.run)
    return job, True


def _note_for_readers(note: str, text: str) -> str:
    today = now()
    if is_cjk(text):
        return f"**更正**（{today.year}年{today.month}月{today.day}日）：{note}"
    return f"**Correction**, {today.day} {today:%B %Y}: {note}"


def _with_note(text: str, note: str, *, has_sources: bool) -> str:
    """After the body, and before the list of sources."""
    frame = Frame(text, has_sources=has_sources)
    end = len(frame.head) + len(frame.body) if text.startswith(frame.head + frame.body) else len(text.rstrip())
    return f"{text[:end]}\n\n{note}{text[end:]}"


def _meta_of_an_earlier_release(db: Connection, old: _Published) -> Meta:
    """A Hugo page then had its date in its front matter, and its address from its file's name."""
    if old.request.format != "hugo":
        return Meta()
    meta = typed_in(front_matter_of(blobs.get(db, old.subject.sha256 or "").decode()).strip())
    with suppress(ValidationError):
        meta = meta.over(Meta(slug=PurePosixPath(old.subject.path or "").stem))
    return meta


def retract(db: Connection, desk: Desk, run_id: str, asked: Retraction, caller: Caller) -> tuple[ArticleJob, bool]:
    old = _published(db, run_id, caller)
    if twin := _the_same_again(db, old.run, "retraction", asked):
        return twin, False
    out = list(deliveries.posts_to_retract(db, old.run.its_piece))
    if not out:
        raise Refused("nothing_published", f"Run {run_id} has no post at any destination, so none can be retracted.")
    check_known(out, desk.settings())
    request = _request_of(desk, old, caller, asked.approver)
    job = _job_at_a_gate(db, old, request, Draft(sha256=old.subject.text or ""))
    job.plan = job.plan.model_copy(update={"retracts": True})
    _store(db, old, job, request, Package(), "retraction", asked.reason)
    return job, True


def adapt(db: Connection, desk: Desk, run_id: str, asked: Adaptation, caller: Caller) -> tuple[ArticleJob, bool]:
    old = _published(db, run_id, caller)
    profile_name = asked.profile or old.request.profile
    profile = HouseStyle.of(desk, profile_name).profile
    check_known(asked.destinations or [], desk.settings())
    title = split_heading(old.text)[0] or old.run.title or ""
    request = RunRequest(
        **old.request.model_dump(include={"expires_in", "replans", "budget", "review", "sources"}),
        **asked.model_dump(include={"length", "length_side"}),
        brief=f"{title}\n\n{asked.brief}".strip(),  # The old brief may ask for another length or form.
        profile=profile_name,
        language=asked.language or old.request.language or cjk_language(old.text),
        format=asked.format or profile.format,
        auto_title=True,
        requester=_requester(desk, caller, asked.approver),
    )
    meta = old.subject.meta or Meta()
    package = Package(
        meta=Meta(cover=meta.cover, cover_alt=meta.cover_alt, author=old.package.meta.author),
        pictures=old.subject.pictures,
        destinations=profile.destinations if asked.destinations is None else asked.destinations,
        story=old.subject.text,
    )
    if package.destinations and old.run.status is Status.SCHEDULED:  # It must not break the story first.
        package.publish_at = old.run.publish_at
    job = job_for(db, request, profile.title, sources.of(db, old.run.id))
    _store(db, old, job, request, package, "adaptation", asked.brief or None)
    return job, True


def _the_same_again(db: Connection, run: RunRow, purpose: Purpose, asked: Retraction) -> ArticleJob | None:
    """A second click gets the run that the first got. Anything else that is open is in the way."""
    other = open_run_of(db, run)
    if other and (other.purpose, other.reopen_reason) == (purpose, asked.reason):
        return jobs.of_article(db, other.id)
    check_none_is_open(db, run)
    return None


def _requester(desk: Desk, caller: Caller, declared: str | None) -> str | None:
    name = caller.declaring(declared).name
    if name is None and desk.settings().four_eyes:
        raise Invalid("approver_required", 'This desk has four_eyes on, so say who asks in "approver".')
    return name


def _request_of(desk: Desk, old: _Published, caller: Caller, declared: str | None) -> RunRequest:
    """Whoever asks for the change is its requester, so under four-eyes someone else approves it."""
    requester = _requester(desk, caller, declared) or old.run.requester
    title = None if old.request.draft else old.run.title
    return old.request.model_copy(update={"requester": requester, "batch": None, "title": title})


def _job_at_a_gate(db: Connection, old: _Published, request: RunRequest, draft: Draft) -> ArticleJob:
    """No model is called, and a source's file that changes meanwhile starts no revision."""
    named_after_its_title = request.model_copy(update={"brief": old.run.title or request.brief})
    job = job_for(db, named_after_its_title, jobs.of_article(db, old.run.id).plan.title_rule, [])
    job.results = Results(title=old.run.title or "Corrected", draft=draft, searched=True, reviews=[])
    return job


def _store(
    db: Connection,
    old: _Published,
    job: ArticleJob,
    request: RunRequest,
    package: Package,
    purpose: Purpose,
    reason: str | None,
) -> None:
    piece = job.run if purpose == "adaptation" else old.run.its_piece
    links = {"purpose": purpose, "based_on": old.run.id, "piece": piece, "story": stories.begin(db, old.run)}
    store_article(db, request, job, sources.of(db, old.run.id), package, **links, reopen_reason=reason)
    events.add(db, job.run, "follows", source=old.run.id, purpose=purpose, by=request.requester)
