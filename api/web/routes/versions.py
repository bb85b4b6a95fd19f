"""The texts that a story's write gates have shown, and what changed from one to the next."""

import asyncio

from fastapi import Response

from api.web.layout import within_limits
from api.web.page_route import Visitor, page_router
from api.web.visit import Visit
from copydesk.editorial.changes import changes_between, replaced_whole
from copydesk.errors import NotFound
from copydesk.models.requests import Action
from copydesk.models.views import Change, GateKind, Version

router = page_router()


@router.get("/runs/{id}/versions")
async def versions(visit: Visitor, id: str, version: int | None = None) -> Response:
    run, numbered = await visit.client.get(id), await _all_versions(visit, id)
    latest = max(numbered, default=0)
    if (shown := numbered.get(latest if version is None else version)) is None:
        raise NotFound("unknown_version", "This run has no such version.")
    gate = run.gate if run.gate and run.gate.kind is GateKind.WRITE else None
    may_edit = gate is not None and not visit.settings_error and Action.EDIT in visit.client.may_take(run)
    return await asyncio.to_thread(
        visit.page,
        "versions.html",
        run=run,
        versions=list(numbered.values()),
        shown=shown,
        changes=await _changes(numbered.get(shown.version - 1), shown),
        changes_back=await _changes(numbered[latest], shown),
        may_go_back=may_edit and gate is not None and gate.content != shown.content,
    )


async def _all_versions(visit: Visit, run: str) -> dict[int, Version]:
    page = await visit.client.versions(run)
    found = list(page.items)
    while page.next:
        page = await visit.client.versions(run, page.next)
        found += page.items
    return {each.version: each for each in found}


async def _changes(old: Version | None, new: Version) -> list[Change]:
    if old is None or old.content == new.content:
        return []
    changes = await asyncio.to_thread(within_limits, changes_between, old.content, new.content)
    return replaced_whole(new.content) if changes is None else changes
