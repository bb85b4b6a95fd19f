"""Starting a chat, and writing in one. A chat is a run, so its page is a run's."""

from uuid import uuid4

from fastapi import Response

from api.web.forms import validated
from api.web.page_route import Visitor, Words, page_router
from api.web.routes.run import show
from api.web.visit import Visit
from copydesk.common.text import fingerprint
from copydesk.errors import DeskError, Forbidden, NotFound, Refused
from copydesk.models.requests import Cancellation, ChatMessage, ChatRequest
from copydesk.models.views import Pending

_ROWS = 30

router = page_router()


@router.get("/chats")
async def chats(visit: Visitor, q: Words = "", cursor: str = "") -> Response:
    return await _listed(visit, None, q, cursor)


async def _listed(visit: Visit, error: DeskError | None, q: str = "", cursor: str = "") -> Response:
    own = await visit.client.runs(None, None, cursor or None, _ROWS, q, visit.client.caller.name, kind="chat")
    return visit.page("chats.html", chats=own, q=q, once=uuid4().hex, error=error)


def _once(visit: Visit) -> str:
    return "web-" + fingerprint([visit.field("once"), visit.field("message")])


@router.post("/chats")
async def start_chat(visit: Visitor) -> Response:
    try:
        request = validated(ChatRequest, {"message": visit.field("message"), "requester": visit.name})
        chat, _ = await visit.client.start_chat(request, _once(visit))
    except DeskError as error:
        return await _listed(visit, error)
    return visit.go(f"runs/{chat.id}")


@router.post("/runs/{id}/messages")
async def say(visit: Visitor, id: str) -> Response:
    try:
        chat, _ = await visit.client.say(id, validated(ChatMessage, {"message": visit.field("message")}), _once(visit))
    except (NotFound, Forbidden):
        raise
    except DeskError as error:
        return await show(visit, await visit.client.snapshot(id), error=error)
    return visit.go(f"runs/{chat.id}#latest")


@router.post("/runs/{id}/stop")
async def stop(visit: Visitor, id: str) -> Response:
    try:
        outcome = await visit.client.stop(id, validated(Cancellation, {"approver": visit.name}))
    except Refused as error:
        return await show(visit, await visit.client.snapshot(id), error=error)
    if isinstance(outcome, Pending):
        return await show(visit, await visit.client.snapshot(id), error=DeskError(outcome.code, outcome.detail))
    return visit.go(f"runs/{outcome.id}#latest")
