"""A gate's pictures: showing one, and adding one as the cover or in the text."""

import asyncio
from typing import Any

from fastapi import Response

from api.web.forms import validated
from api.web.package_form import picture_in
from api.web.page_route import Visitor, page_router
from api.web.routes.sources import edit_on_the_spot
from api.web.visit import Visit
from copydesk.editorial.frame import Frame
from copydesk.editorial.markdown.sections import sections_of
from copydesk.editorial.pictures import SUFFIXES, mark_for
from copydesk.errors import Invalid, NotFound, Refused
from copydesk.models.requests import Action, Decision
from copydesk.models.views import Gate

_MEDIA_TYPES = {suffix.lstrip("."): media_type for media_type, suffix in SUFFIXES.items()}

router = page_router()


@router.get("/runs/{id}/gates/{gate}/pictures/{sha256}.{suffix}")
async def picture(visit: Visitor, id: str, gate: str, sha256: str, suffix: str) -> Response:
    if suffix not in _MEDIA_TYPES:
        raise NotFound("bad_address", "There is no such picture.")
    return Response(await visit.client.content(id, gate, sha256), media_type=_MEDIA_TYPES[suffix])


@router.post("/runs/{id}/pictures")
async def add_picture(visit: Visitor, id: str, gate: str) -> Response:
    if (shown := await visit.client.gate(id, gate)) is None:
        raise Refused("stale_gate", "The run has no such gate.")
    fields = {"gate": gate, "action": Action.EDIT, "reason": visit.field("why"), "approver": visit.name}
    return await edit_on_the_spot(visit, id, validated(Decision, fields | await _edit_in(visit, shown)))


async def _edit_in(visit: Visit, shown: Gate) -> dict[str, Any]:
    """`place` is "cover", "top", "under:" and a heading's offset, or "for:" and the name of a picture."""
    kind, _, which = visit.field("place").partition(":")
    files, on_the_shelf, alt = visit.files("picture"), visit.field("on_the_shelf"), visit.field("alt")
    if not (files or on_the_shelf):
        raise Invalid("no_picture", "No picture was chosen.")
    given = await picture_in(files[0], which if kind == "for" else "") if files else on_the_shelf
    name = given if isinstance(given, str) else given["name"]
    if kind == "for":
        if name != which:
            raise Invalid("no_picture", "Only an uploaded picture can take another's place.", why="upload")
        return {"pictures": [given]}
    if any(picture.name == name for picture in shown.pictures) and files:
        raise Invalid("picture_name_taken", "The article has a picture of that name.", picture=name)
    if kind == "cover":
        return {"pictures": [given], "meta": {"cover": name, "cover_alt": alt}}
    content = await asyncio.to_thread(_with_mark, shown.content or "", mark_for(name, alt), which)
    return {"pictures": [given], "content": content}


def _with_mark(content: str, mark: str, heading_at: str) -> str:
    under = (section.body_start for section in sections_of(content) if str(section.start) == heading_at)
    at = next(under, len(Frame(content).head))
    return "\n\n".join(filter(None, [content[:at].rstrip("\r\n"), mark, content[at:].lstrip("\r\n")]))
