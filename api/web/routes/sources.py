"""A run's sources: reading one, and adding some at the write gate."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import Query, Response

from api.web.forms import sources_in, uploads_in, validated
from api.web.page_route import Visitor, page_router
from api.web.source_html import pages_of
from api.web.stretch import stretch_named
from api.web.visit import Visit
from copydesk.editorial.sources.source import Source
from copydesk.errors import DeskError, Invalid
from copydesk.models.requests import Action, Decision
from copydesk.models.views import Pending

_SECONDS_TO_TAKE_EFFECT = 5

router = page_router()


@router.get("/runs/{id}/sources/{number}")
async def source(
    visit: Visitor, id: str, number: int, passage: str = "", differs: Annotated[list[str] | None, Query()] = None
) -> Response:
    found = await visit.client.source(id, number)
    differences = [place for name in differs or [] if (place := stretch_named(name))]
    pages = pages_of(found, stretch_named(passage), differences)
    return await asyncio.to_thread(visit.page, "source.html", source=found, number=number, pages=pages)


@router.post("/runs/{id}/sources")
async def add_sources(visit: Visitor, id: str, gate: str) -> Response:
    sources, uploads = sources_in(visit), await uploads_in(visit)
    if not (sources or uploads):
        raise Invalid("no_source", "No source was given.")
    fields = {"gate": gate, "action": Action.EDIT, "sources": sources, "reason": visit.field("why")}
    return await edit_on_the_spot(visit, id, validated(Decision, fields | {"approver": visit.name}), uploads)


async def edit_on_the_spot(visit: Visit, id: str, decision: Decision, uploads: Sequence[Source] = ()) -> Response:
    """It leads back to the same run, at the gate that the edit opens."""
    outcome = await visit.client.decide(id, decision, uploads)
    if isinstance(outcome, Pending):
        raise DeskError(outcome.code, outcome.detail)
    await visit.client.get(outcome.run, _SECONDS_TO_TAKE_EFFECT)
    return visit.go(f"runs/{(await visit.client.get(id)).id}?after={outcome.seq}")
