"""A new article: from a brief, or from a draft of one's own, which can first be checked without being stored."""

import asyncio
from dataclasses import astuple
from typing import Any
from uuid import uuid4

from fastapi import Response

from api.web.forms import check_in, draft_in, request_in, uploads_in
from api.web.page_route import Visitor, page_router
from api.web.review import Review
from api.web.visit import Visit
from copydesk.common.text import fingerprint
from copydesk.config.house_style import profile_names
from copydesk.editorial.pictures import is_a_picture
from copydesk.editorial.sources.gather import names_in
from copydesk.errors import DeskError
from copydesk.models.requests import DraftFile

router = page_router()


@router.get("/new")
async def new_article(visit: Visitor, brief_of: str = "", own: bool = False) -> Response:
    return await _form(visit, (await visit.client.get(brief_of)).brief if brief_of else "", is_own=own)


@router.post("/new")
async def receive(visit: Visitor, own: bool = False) -> Response:
    try:
        draft = await draft_in(visit) if own else None
        return await (_check(visit, draft) if draft and "only_check" in visit.form else _start(visit, draft))
    except DeskError as error:
        if visit.is_htmx:
            raise  # The form stays as it is, with its files.
        return await _form(visit, visit.field("brief"), is_own=own, error=error)


async def _start(visit: Visit, draft: str | DraftFile | None) -> Response:
    request, uploads = await request_in(visit, draft), await uploads_in(visit)
    # A double click starts one run. The same form with another brief starts another.
    key = fingerprint([visit.field("once"), request.model_dump(mode="json"), [astuple(one) for one in uploads]])
    run, _ = await visit.client.start_once(request, f"web-{key}", uploads)
    return visit.go(f"runs/{run.id}")


async def _check(visit: Visit, draft: str | DraftFile) -> Response:
    request, uploads = check_in(visit, draft), await uploads_in(visit)
    checked, has_sources = await visit.client.check(request, uploads), bool(request.sources or uploads)
    review = await asyncio.to_thread(Review, checked.content, checked.claims, checked.claim_counts, checked.findings)
    if visit.is_htmx:
        return await asyncio.to_thread(visit.page, "review/checked.html", review=review, has_sources=has_sources)
    return await _form(visit, visit.field("brief"), is_own=True, review=review, has_sources=has_sources)


async def _form(visit: Visit, brief: str, **context: Any) -> Response:
    desk = visit.client.desk
    return await asyncio.to_thread(
        visit.page,
        "new.html",
        brief=brief,
        once=uuid4().hex,
        profiles=profile_names(desk.settings()),
        destinations=desk.settings().destinations,
        shelf=[name for name in await asyncio.to_thread(names_in, desk.sources) if not is_a_picture(name)],
        **context,
    )
