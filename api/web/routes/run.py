"""A run's page, and how it keeps up. A gate that is being read is never swapped for another."""

import asyncio
from contextlib import suppress
from typing import Annotated, Any
from uuid import uuid4

from fastapi import Query, Response

from api.downloads import download
from api.web.layout import within_limits
from api.web.page_route import Visitor, page_router
from api.web.review import Review
from api.web.routes.as_published import as_published, house_of, to_paste
from api.web.visit import Visit
from copydesk import permissions
from copydesk.common.decoding import decoded
from copydesk.config.house_style import profile_names
from copydesk.editorial.frame import Frame
from copydesk.editorial.markdown.sections import Section
from copydesk.editorial.pictures import is_a_picture
from copydesk.editorial.sources.gather import names_in
from copydesk.errors import Forbidden
from copydesk.models.requests import Action
from copydesk.models.views import AuditEntry, Gate, GateKind, Run, Snapshot, Status
from copydesk.record.audit import REPORTS_OF_DELIVERIES

_LONG_POLL_SECONDS = 20
_SHOWN_BYTES = 200_000
_MOST_SECTIONS = 200
_CLOSE_NOTHING = ("erase", "dismiss", *REPORTS_OF_DELIVERIES)
_Number = Annotated[int, Query(ge=0, lt=2**62)]

router = page_router()


@router.get("/runs/{id}")
async def run_page(visit: Visitor, id: str, after: int = 0, cursor: str = "") -> Response:
    return await show(visit, await visit.client.snapshot(id), cursor, decided=await just_decided(visit, after))


async def show(visit: Visit, snapshot: Snapshot, cursor: str = "", **context: Any) -> Response:
    client, run = visit.client, snapshot.run
    context["actions"] = _actions(visit, run)
    context["last"] = await last_counted(visit, run.gate.run if run.gate else run.id)
    context["may_manage"] = permissions.may_manage(client.caller, run.requester)
    context["may_read"] = await client.may_read(run.id)
    context["hidden"] = await client.hidden([run.parent, run.reopened_from])
    context["may_raise_budget"] = _may_raise_budget(visit, run)
    context["asking"] = await client.get(run.gate.run) if run.gate and run.gate.run != run.id else run
    if run.gate and run.gate.kind is GateKind.TITLE:
        context["rule"] = await client.title_rule(run.gate.run)
    if run.gate and run.gate.kind is GateKind.WRITE:
        context |= await _review_at(visit, snapshot, run.gate)
        context |= await _package_at(visit, context["asking"], run.gate)
        has_sources = context["has_sources"]
        context["sections"] = await asyncio.to_thread(within_limits, _sections, run.gate.content or "", has_sources)
        if run.gate.replaces and not run.gate.replaces.path.endswith(".docx"):
            file = await client.replaced(run.gate.run, run.gate.id)
            context["replaced"] = await asyncio.to_thread(decoded, file[:_SHOWN_BYTES])
    if run.gate and run.gate.follows:
        context["last_round"] = await last_counted(visit, run.gate.run, run.gate.follows)
    if run.kind == "chat":
        return await asyncio.to_thread(visit.page, "chat.html", **context, **await _chat(visit, snapshot, cursor))
    if run.file:
        context |= await _written(visit, run)
    return await asyncio.to_thread(visit.page, "run.html", snapshot=snapshot, run=run, **context)


def _actions(visit: Visit, run: Run) -> list[Action]:
    """With broken settings nobody can decide, since they hold the rules, but the draft can still be read."""
    return [] if visit.settings_error else visit.client.may_take(run)


async def _review_at(visit: Visit, snapshot: Snapshot, gate: Gate) -> dict[str, Any]:
    """A chat shows the gates of its articles, and those of the files that it writes, which can have no sources."""
    owner = snapshot if gate.run == snapshot.run.id else await visit.client.snapshot(gate.run)
    review = await asyncio.to_thread(Review, gate.content or "", gate.claims, gate.claim_counts, gate.findings)
    may_add_sources = owner.run.kind == "article" and Action.EDIT in _actions(visit, snapshot.run)
    return {"review": review, "has_sources": bool(owner.sources), "may_add_sources": may_add_sources}


async def _package_at(visit: Visit, run: Run, gate: Gate) -> dict[str, Any]:
    shelf = await asyncio.to_thread(names_in, visit.client.desk.sources)
    context = {"published": await as_published(visit, run, gate), "shelf": list(filter(is_a_picture, shelf))}
    return context | _choices(visit)


async def _written(visit: Visit, run: Run) -> dict[str, Any]:
    context = {"receipt": await visit.client.receipt(run.id), **_choices(visit)}
    if run.gate or run.erased_at or (approved := await visit.client.approved_gate(run.id)) is None:
        return context
    is_slow = approved.pictures and run.format != "txt" and not house_of(visit, run).profile.plain_text
    return context | {"approved": approved} | ({} if is_slow else await to_paste(visit, run, approved))


def _choices(visit: Visit) -> dict[str, Any]:
    if visit.settings_error:
        return {"destinations": {}, "profiles": []}
    settings = visit.client.desk.settings()
    return {"destinations": settings.destinations, "profiles": profile_names(settings)}


def _sections(content: str, has_sources: bool) -> list[Section]:
    return Frame(content, has_sources=has_sources).offered_sections[:_MOST_SECTIONS]


def _may_raise_budget(visit: Visit, run: Run) -> bool:
    if not (run.gate and run.gate.error and run.gate.error.code == "budget"):
        return False
    return permissions.may_raise_budget(visit.client.caller, run.gate)


async def _chat(visit: Visit, snapshot: Snapshot, cursor: str = "") -> dict[str, Any]:
    run = snapshot.run
    said = await visit.client.messages(run.id, cursor or None, 40) if await visit.client.may_read(run.id) else None
    return {"snapshot": snapshot, "run": run, "said": said, "cursor": cursor, "once": uuid4().hex}


async def last_counted(visit: Visit, run: str, gate: str | None = None) -> AuditEntry | None:
    """What closed that gate or, if it names none, the run's last. A cancel closes whichever is open."""
    entries = (await visit.client.audit(run, newest_first=True)).items
    counted = [entry for entry in entries if entry.code is None and entry.action not in _CLOSE_NOTHING]
    return next((entry for entry in counted if entry.gate == gate), counted[0] if counted else None)


async def just_decided(visit: Visit, seq: int) -> tuple[AuditEntry, Run] | None:
    """The address holds only a number, so a link cannot make the page say what did not happen."""
    entries = (await visit.client.audit(cursor=str(seq - 1), limit=1)).items if 0 < seq < 10**15 else []
    entries = [entry for entry in entries if entry.run]
    with suppress(Forbidden):
        return (entries[0], await visit.client.get(entries[0].run)) if entries and entries[0].code is None else None
    return None


@router.get("/runs/{id}/live")
async def live(
    visit: Visitor, id: str, event: _Number = 0, gate: str = "", seen: str = "", cause: str = "", wait: bool = True
) -> Response:
    """Answers at the run's next event. It keeps no state, so a reload or a lost connection misses nothing."""
    snapshot = await visit.client.snapshot(id, event, _LONG_POLL_SECONDS if wait else 0)
    run = snapshot.run
    # Not every wait is an event of this run: a full record can store none.
    if snapshot.event == event and run.status.is_open and cause == (run.wait.code if run.wait else ""):
        return Response(status_code=204)
    if gate:
        return await _watched(visit, snapshot, gate, seen)
    if run.status is not Status.WORKING:
        # The number makes it another address, which a browser loads even though it ends in the same fragment.
        return visit.go(f"runs/{run.id}" + f"?at={snapshot.event}#latest" * (run.kind == "chat"))
    if run.kind == "chat":
        return await asyncio.to_thread(visit.page, "parts/transcript.html", **await _chat(visit, snapshot))
    return await asyncio.to_thread(visit.page, "parts/progress.html", snapshot=snapshot, run=run)


async def _watched(visit: Visit, snapshot: Snapshot, gate: str, seen: str) -> Response:
    """Says that the gate has closed, or brings the verdicts and dismissals that came since the page's were `seen`."""
    run = snapshot.run
    if run.gate is None or run.gate.id != gate:
        shown = await visit.client.gate(run.id, gate)
        overtaken = shown and await last_counted(visit, shown.run, gate)
        return visit.page("parts/watch.html", overtaken=overtaken, is_stale=True)
    if run.gate.kind is not GateKind.WRITE:
        return visit.page("parts/watch.html", snapshot=snapshot, run=run)
    context = await _review_at(visit, snapshot, run.gate)
    context["actions"] = _actions(visit, run)
    template = "parts/watch.html" if context["review"].version == seen else "review/update.html"
    return await asyncio.to_thread(visit.page, template, snapshot=snapshot, run=run, **context)


@router.get("/runs/{id}/count")
async def count(visit: Visitor, id: str, title: Annotated[str, Query(max_length=2000)] = "") -> Response:
    return visit.page("parts/count.html", rule=await visit.client.title_rule(id), title=title.strip())


@router.get("/runs/{id}/file")
async def approved_file(visit: Visitor, id: str, call: _Number | None = None) -> Response:
    file, content = await visit.client.file(id, call)
    return download(file.path, content)
