"""A package as its readers get it: to look at before the yes, and to paste into another editor after it."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from fastapi import Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from api.web.layout import within_limits
from api.web.page_route import Visitor, page_router
from api.web.visit import Visit
from copydesk.config.house_style import HouseStyle
from copydesk.destinations import bodies
from copydesk.destinations.destination import Post
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.html import embedded
from copydesk.editorial.formats.plain import plain_body
from copydesk.editorial.formats.wechat import body_of_page, wechat_body
from copydesk.editorial.markdown.sections import split_heading
from copydesk.editorial.pictures import PictureBytes, data_url
from copydesk.errors import DeskError, NotFound
from copydesk.models.settings import Profile, Style
from copydesk.models.views import Gate, Parcel, Run

# A preview brings its own styles. It can run nothing and load nothing, and has no access to the desk's pages.
_IN_A_FRAME = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
_SHOWN_BYTES = 200_000
_PASTED_KINDS, _PASTED_BYTES = ("image/jpeg", "image/png", "image/gif"), 1_000_000

router = page_router()


async def as_published(visit: Visit, run: Run, gate: Gate) -> dict[str, Any] | None:
    """How the gate's page shows it. None if it is just as the draft."""
    if run.kind == "chat":
        return None
    if _parcel_for_wechat(gate) or (gate.source and run.format in ("wechat", "html")):
        return {"frame": "phone" if run.format == "wechat" or _parcel_for_wechat(gate) else "page"}
    if gate.source and gate.sha256 and run.format != "docx":
        file = await visit.client.content(gate.run, gate.id, gate.sha256)
        return {"file": file[:_SHOWN_BYTES].decode(errors="ignore")}
    if gate.for_readers and (gate.source or gate.destinations):
        return {"markdown": await _text_for_readers(visit, gate)}
    return None


def _parcel_for_wechat(gate: Gate) -> Parcel | None:
    return next((parcel for parcel in gate.parcels if parcel.settings["kind"] == "wechat"), None)


async def _text_for_readers(visit: Visit, gate: Gate) -> str:
    if gate.for_readers is None:
        return gate.content or ""
    return (await visit.client.content(gate.run, gate.id, gate.for_readers)).decode()


@router.get("/runs/{id}/gates/{gate}/preview")
async def preview(visit: Visitor, id: str, gate: str) -> Response:
    shown, content = await visit.client.gate(id, gate), partial(visit.client.content, id, gate)
    form = (await visit.client.get(shown.run)).format if shown and shown.source else None
    if shown and (parcel := _parcel_for_wechat(shown)):
        post = Post.model_validate_json(await content(parcel.sha256))
        addresses = {each.sha256: data_url(each.media_type, await content(each.sha256)) for each in post.attachments}
        response = _on_a_phone(visit, shown, post.title, bodies.with_addresses(post.body, addresses))
    elif shown and shown.sha256 and form == "wechat":
        title = split_heading(shown.content or "")[0] or ""
        response = _on_a_phone(visit, shown, title, body_of_page(await content(shown.sha256)))
    elif shown and shown.sha256 and form == "html":
        response = HTMLResponse(await content(shown.sha256))
    else:
        raise NotFound("no_such_content", "That gate has no page to preview.")
    response.headers["Content-Security-Policy"] = _IN_A_FRAME
    return response


def _on_a_phone(visit: Visit, gate: Gate, title: str, body: str) -> HTMLResponse:
    return visit.page("phone.html", title=title, author=gate.meta and gate.meta.author, body=Markup(body))


@router.get("/runs/{id}/to-paste")
async def with_its_pictures(visit: Visitor, id: str) -> Response:
    """Pictures take a while to fit, so the run's page asks for this once it is shown."""
    run, approved = await visit.client.get(id), await visit.client.approved_gate(id)
    if approved is None:
        raise NotFound("no_receipt", "Nothing has been approved.")
    return visit.page("parts/to_paste.html", **await to_paste(visit, run, approved))


async def to_paste(visit: Visit, run: Run, approved: Gate) -> dict[str, str | None]:
    content = partial(visit.client.content, approved.run, approved.id)
    if run.format == "txt" and approved.sha256:
        title, _, body = (await content(approved.sha256)).decode().partition("\n\n")
        return {"plain_title": title, "plain_text": body.rstrip()}
    if run.format == "wechat" and approved.source and approved.sha256:
        return {"rich_text": body_of_page(await content(approved.sha256))}
    text, house = await _text_for_readers(visit, approved), house_of(visit, run)
    if house.profile.plain_text:
        return await asyncio.to_thread(within_limits, _as_plain_text, text) or {}
    if not approved.pictures:
        return {"rich_text": await asyncio.to_thread(within_limits, _for_wechat, text, house.css)}
    pictures = [PictureBytes(each, await content(each.sha256)) for each in approved.pictures]
    return {"rich_text": await asyncio.to_thread(_for_wechat, text, house.css, *pictures)}


def _as_plain_text(markdown: str) -> dict[str, str | None]:
    document = Document.of(markdown, "")
    return {"plain_title": document.title, "plain_text": plain_body(document)}


def house_of(visit: Visit, run: Run) -> HouseStyle:
    try:
        return HouseStyle.of(visit.client.desk, run.profile)
    except DeskError:  # What was approved can be read and copied whatever has become of the settings.
        return HouseStyle(Profile(), Style())


def _for_wechat(markdown: str, css: str, *pictures: PictureBytes) -> str:
    fitted = {each.picture.name: each.fitted(_PASTED_KINDS, _PASTED_BYTES) for each in pictures}
    document = replace(Document.of(markdown, ""), pictures=fitted, css=css)
    return wechat_body(document, partial(embedded, document))
