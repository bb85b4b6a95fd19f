"""The routes. Each hands its work to the client, and adds only what is HTTP."""

import json
from collections.abc import AsyncIterator
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import AwareDatetime

from api.authentication import door_of
from api.downloads import BYTES, download
from api.problems import documented
from copydesk.client import Copydesk
from copydesk.common import limits
from copydesk.errors import NotFound
from copydesk.models.requests import (
    Adaptation,
    Cancellation,
    ChatMessage,
    ChatRequest,
    CheckRequest,
    Correction,
    Decision,
    Dismissal,
    Erasure,
    Reopening,
    Rescheduling,
    Resumption,
    Retraction,
    RunRequest,
)
from copydesk.models.rules import Rule, RuleDecision, RuleProposal, RuleState
from copydesk.models.views import (
    AuditEntry,
    Checked,
    Delivery,
    Erased,
    Exchange,
    History,
    Message,
    Outcome,
    Page,
    Pending,
    Receipt,
    Resumed,
    Run,
    RunKind,
    Status,
    UsageReport,
    Version,
)
from copydesk.protocol import PAGE_SIZE

_BEARER = HTTPBearer(auto_error=False, description="From `copydesk user add`. A desk with no users needs none.")


async def _signed_in(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
    copydesk_channel: Annotated[Literal["api", "cli", "mcp"], Header(include_in_schema=False)] = "api",
) -> Copydesk:
    return await door_of(request).with_token(request, bearer.credentials if bearer else None, copydesk_channel)


Client = Annotated[Copydesk, Depends(_signed_in)]
Key = Annotated[str | None, Header(max_length=500)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE_ITEMS)]
Cursor = Annotated[str | None, Query(max_length=200, description="The `next` of the page before.")]
Moment = Annotated[
    AwareDatetime | None, Query(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))
]
Requester = Annotated[str | None, Query(max_length=200, description="Who asked: the whole name, in any case.")]
Approver = Annotated[str | None, Query(max_length=200, description="Who decided: the whole name, in any case.")]

router = APIRouter(prefix="/v1", responses=documented(401, 403, 404, 413, 422, 429, 503))
_PENDING: dict[int | str, dict[str, Any]] = {
    202: {"model": Pending, "description": "Temporal holds it, and no worker has judged it yet."}
}


_REPEATED: dict[int | str, dict[str, Any]] = {200: {"model": Run, "description": "The key was used before."}}
_REOPENED: dict[int | str, dict[str, Any]] = {200: {"model": Run, "description": "It was reopened before, as this."}}
_BYTES: dict[int | str, dict[str, Any]] = {200: {"content": {BYTES: {}}}}
_SOME_PENDING: dict[int | str, dict[str, Any]] = {202: {"model": Resumed, "description": "Some are not judged yet."}}


@router.post("/runs", status_code=201, responses=_REPEATED)
async def start_run(
    request: RunRequest,
    client: Client,
    response: Response,
    idempotency_key: Key = None,
) -> Run:
    """Start a run. The same `Idempotency-Key` gives the same run, and is refused with another request."""
    run, is_new = await client.start_once(request, idempotency_key or None)
    response.status_code = 201 if is_new else 200
    return run


@router.post("/checks")
async def check_text(request: CheckRequest, client: Client) -> Checked:
    """Check a text against its sources. It starts no run, stores nothing, and calls no hosted model."""
    return await client.check(request)


@router.get("/started")
async def get_started(key: Annotated[str, Query(min_length=1, max_length=500)], client: Client) -> Run:
    """The run that you started with this `Idempotency-Key`."""
    if (run := await client.started_with(key)) is None:
        raise NotFound("run_not_found", "You have started no run with that key.")
    return run


@router.post("/chats", status_code=201, responses=_REPEATED)
async def start_chat(request: ChatRequest, client: Client, response: Response, idempotency_key: Key = None) -> Run:
    """Start a chat with the coordinator. It is a run: between turns it is `waiting`, with a `reply` and no gate."""
    run, is_new = await client.start_chat(request, idempotency_key)
    response.status_code = 201 if is_new else 200
    return run


@router.post("/chats/{id}/messages", status_code=201, responses=_REPEATED | documented(409))
async def send_message(
    id: str, message: ChatMessage, client: Client, response: Response, idempotency_key: Key = None
) -> Run:
    """Begin the chat's next turn."""
    run, is_new = await client.say(id, message, idempotency_key)
    response.status_code = 201 if is_new else 200
    return run


@router.post("/chats/{id}/stop", response_model=Run | Pending, responses=_PENDING | documented(409))
async def stop_turn(
    id: str, client: Client, response: Response, cancellation: Cancellation | None = None
) -> Run | Pending:
    """End the chat's turn, and cancel the articles that it began. The chat goes on."""
    outcome = await client.stop(id, cancellation)
    response.status_code = 202 if isinstance(outcome, Pending) else 200
    return outcome


@router.get("/chats/{id}/messages")
async def get_messages(id: str, client: Client, cursor: Cursor = None, limit: Limit = PAGE_SIZE) -> Page[Message]:
    """The newest messages with their tool calls, oldest first. `next` leads to earlier ones."""
    return await client.messages(id, cursor, limit)


@router.get("/runs")
async def list_runs(
    client: Client,
    status: Status | None = None,
    match: Annotated[str | None, Query(max_length=200, description="The start of an id, or its random end.")] = None,
    search: Annotated[
        str | None, Query(max_length=200, description="Words in a title, a brief, a name or your messages in a chat.")
    ] = None,
    requester: Requester = None,
    approver: Approver = None,
    kind: RunKind | None = None,
    cursor: Cursor = None,
    limit: Limit = PAGE_SIZE,
) -> Page[Run]:
    """Every run, newest first."""
    return await client.runs(status, match, cursor, limit, search, requester, approver, kind)


@router.get("/runs/{id}")
async def get_run(id: str, client: Client, wait: Annotated[float, Query(ge=0)] = 0) -> Run:
    """With `wait`, answers once the run is no longer `working`, or after that many seconds (50 at most)."""
    return await client.get(id, wait)


@router.post("/runs/{id}/decisions", responses=_PENDING | documented(409, 429))
async def decide(id: str, decision: Decision, client: Client, response: Response) -> AuditEntry | Pending:
    """Answer a gate. The first valid decision counts; a repeat of it gives the same entry."""
    outcome = await client.decide(id, decision)
    response.status_code = 202 if isinstance(outcome, Pending) else 200
    return outcome


@router.post("/runs/{id}/dismissals", responses=documented(409))
async def dismiss_finding(id: str, dismissal: Dismissal, client: Client) -> AuditEntry:
    """Set a finding aside, for as long as its passage stands. The gate stays as it is."""
    return await client.dismiss(id, dismissal)


@router.get("/runs/{id}/versions")
async def get_versions(id: str, client: Client, cursor: Cursor = None, limit: Limit = PAGE_SIZE) -> Page[Version]:
    """The texts that its write gates have shown, oldest first. An `edit` with `version` goes back to one."""
    return await client.versions(id, cursor, limit)


@router.post("/runs/{id}/cancel", responses=_PENDING | documented(409))
async def cancel_run(
    id: str, client: Client, response: Response, cancellation: Cancellation | None = None
) -> Run | Pending:
    """End a run, and keep its draft. A scheduled one is withdrawn. A write that was approved still happens."""
    outcome = await client.cancel(id, cancellation)
    response.status_code = 202 if isinstance(outcome, Pending) else 200
    return outcome


@router.post("/runs/{id}/reopen", status_code=201, responses=_REOPENED | documented(409))
async def reopen_run(id: str, client: Client, response: Response, reopening: Reopening | None = None) -> Run:
    """Start a new run from a closed run's draft, with no model call."""
    run, is_new = await client.reopen_once(id, reopening)
    response.status_code = 201 if is_new else 200
    return run


@router.post("/runs/{id}/reschedule", responses=_PENDING | documented(409))
async def reschedule_run(id: str, rescheduling: Rescheduling, client: Client, response: Response) -> Run | Pending:
    """Take a scheduled run back to its write gate, with another time. Nothing goes out until a new yes."""
    outcome = await client.reschedule(id, rescheduling)
    response.status_code = 202 if isinstance(outcome, Pending) else 200
    return outcome


@router.post("/runs/{id}/correct", status_code=201, responses=documented(409))
async def correct_run(id: str, correction: Correction, client: Client) -> Run:
    """Start a run at a write gate with the approved text, for the same path and the same posts."""
    return await client.correct(id, correction)


@router.post("/runs/{id}/retract", status_code=201, responses=documented(409))
async def retract_run(id: str, retraction: Retraction, client: Client) -> Run:
    """Start a run that asks whether to take the piece's posts down."""
    return await client.retract(id, retraction)


@router.post("/runs/{id}/adapt", status_code=201, responses=documented(409))
async def adapt_run(id: str, client: Client, adaptation: Adaptation | None = None) -> Run:
    """Start a run that writes the approved story anew, from its text and its sources."""
    return await client.adapt(id, adaptation or Adaptation())


@router.get("/runs/{id}/gates/{gate}/contents/{sha256}", response_class=Response, responses=_BYTES)
async def get_content(id: str, gate: str, sha256: str, client: Client) -> Response:
    """A file, a picture or a destination's post that the gate shows, before or after its approval."""
    return download(sha256, await client.content(id, gate, sha256))


@router.get("/deliveries")
async def list_deliveries(
    client: Client, since: Moment = None, until: Moment = None, cursor: Cursor = None, limit: Limit = PAGE_SIZE
) -> Page[Delivery]:
    """What is scheduled and what went out, the latest first."""
    return await client.deliveries(since, until, cursor, limit)


@router.get("/rules")
async def list_rules(client: Client, state: RuleState | None = None) -> Page[Rule]:
    """The house rules, the latest first."""
    return await client.rules(state)


@router.post("/rules", status_code=201)
async def propose_rule(proposal: RuleProposal, client: Client) -> Rule:
    """Nothing uses it until an editor accepts it."""
    return await client.propose_rule(proposal)


@router.post("/rules/{id}/accept")
async def accept_rule(id: str, client: Client, decision: RuleDecision | None = None) -> Rule:
    """It reaches the prompts and the checks, at gates that are open too."""
    return await client.accept_rule(id, decision)


@router.post("/rules/{id}/decline")
async def decline_rule(id: str, client: Client, decision: RuleDecision | None = None) -> Rule:
    """Turn a proposal down, or undo an acceptance."""
    return await client.decline_rule(id, decision)


@router.post("/resumptions", responses=_SOME_PENDING | documented(429))
async def resume_all(client: Client, response: Response, resumption: Resumption | None = None) -> Resumed:
    """Approve each matching `resume` gate, and no other kind. Each gets its own audit entry."""
    resumed = await client.resume_all(resumption)
    response.status_code = 202 if resumed.pending else 200
    return resumed


@router.post("/runs/{id}/erase", responses=documented(409))
async def erase_run(id: str, client: Client, erasure: Erasure | None = None) -> Erased:
    """Remove the texts of a closed run, and of those linked to it, for good. Only an admin may."""
    return await client.erase(id, erasure)


async def _existing(id: str, client: Client) -> str:
    """Checked before the stream begins, while the status can still be 403 or 404."""
    await client.messages(id, limit=1)
    return id


@router.get("/runs/{id}/events", response_class=EventSourceResponse)
async def follow_run(
    run: Annotated[str, Depends(_existing)],
    client: Client,
    last_event_id: Annotated[int, Header(ge=0, lt=2**63)] = 0,
) -> AsyncIterator[ServerSentEvent]:
    """Stages, gates, decisions, and text as it is written, until the run is closed."""
    async for event in client.events(run, last_event_id):
        yield ServerSentEvent(id=str(event.id), event=event.type, data=event.data)


@router.get("/runs/{id}/receipt")
async def get_receipt(id: str, client: Client) -> Receipt:
    """Who approved which bytes, when and why."""
    return await client.receipt(id)


@router.get("/runs/{id}/file", response_class=Response, responses=_BYTES)
async def get_file(id: str, client: Client, call: Annotated[int | None, Query(ge=0, lt=2**62)] = None) -> Response:
    """The approved bytes, once they are written.

    In a chat, `call` asks for the file that one tool call wrote, and the `Copydesk-File` header then describes it.
    """
    file, content = await client.file(id, call)
    response = download(file.path, content)
    if call is not None:  # The receipt describes only the run's last file.
        response.headers["Copydesk-File"] = json.dumps(file.model_dump())
    return response


@router.get("/runs/{id}/history")
async def get_history(id: str, client: Client, story: bool = True) -> History:
    """Each start, model call, decision and notice of the run's story or, with `story=false`, of the run alone."""
    return await client.history(id, story)


@router.get("/runs/{id}/calls/{call}")
async def get_call(id: str, call: int, client: Client) -> Exchange:
    """One model call, with its prompt and its reply."""
    return await client.exchange(id, call)


@router.get("/inbox")
async def get_inbox(
    client: Client,
    cursor: Cursor = None,
    limit: Limit = PAGE_SIZE,
    requester: Annotated[str | None, Query(max_length=200, description="Who asked: their exact name.")] = None,
) -> Page[Run]:
    """Runs with an open gate, soonest expiry first."""
    return await client.inbox(cursor, limit, requester)


@router.get("/audit")
async def get_audit(
    client: Client,
    run: str | None = None,
    story: Annotated[bool, Query(description="Also the entries of the runs that are related to `run`.")] = False,
    requester: Requester = None,
    approver: Approver = None,
    action: Annotated[str | None, Query(max_length=200)] = None,
    outcome: Outcome | None = None,
    newest_first: bool = False,
    cursor: Cursor = None,
    limit: Limit = PAGE_SIZE,
) -> Page[AuditEntry]:
    """Every decision, counted or refused, oldest first."""
    return await client.audit(run, cursor, limit, newest_first, story, requester, approver, action, outcome)


@router.get("/usage")
async def get_usage(client: Client, since: date = date.min, requester: Requester = None) -> UsageReport:
    """Model calls by day (UTC), user and model, and their total."""
    return await client.usage(since, requester)
