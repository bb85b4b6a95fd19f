"""A new article."""

import asyncio
from dataclasses import astuple
from uuid import uuid4

from fastapi import Response
from starlette.datastructures import UploadFile

from api.guard import UPLOAD_PATH
from api.web.forms import request_in
from api.web.page_route import Visitor, page_router
from api.web.visit import Visit
from copydesk.common import limits
from copydesk.common.text import fingerprint
from copydesk.config.house_style import profile_names
from copydesk.editorial.sources.gather import KINDS, names_in, read_upload
from copydesk.errors import DeskError

router = page_router()


@router.get(UPLOAD_PATH)
async def new_article(visit: Visitor, brief_of: str = "") -> Response:
    return await _form(visit, (await visit.client.get(brief_of)).brief if brief_of else "")


@router.post(UPLOAD_PATH)
async def start(visit: Visitor) -> Response:
    try:
        request = request_in(visit)
        files = [file for file in visit.form.getlist("uploads") if isinstance(file, UploadFile) and file.filename]
        uploads = [await read_upload(file.filename or "", file.file) for file in files]
        # A double click starts one run. The same form with another brief starts another.
        key = fingerprint([visit.field("once"), request.model_dump(mode="json"), [astuple(one) for one in uploads]])
        run, _ = await visit.client.start_once(request, f"web-{key}", uploads)
    except DeskError as error:
        if visit.is_htmx:
            raise  # The form stays as it is, with its files.
        return await _form(visit, visit.field("brief"), error)
    return visit.go(f"runs/{run.id}")


async def _form(visit: Visit, brief: str, error: DeskError | None = None) -> Response:
    desk = visit.client.desk
    return visit.page(
        "new.html",
        brief=brief,
        error=error,
        once=uuid4().hex,
        profiles=profile_names(desk.settings()),
        shelf=await asyncio.to_thread(names_in, desk.sources),
        accepted=",".join(KINDS),
        most_bytes=limits.UPLOAD_BYTES - limits.REQUEST_BODY_BYTES,
    )
