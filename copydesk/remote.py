"""The client of a desk on another host, through its HTTP API."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from typing import TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError

from copydesk.common import limits
from copydesk.common.addresses import is_loopback, public_form, web_address
from copydesk.errors import DeskError, Invalid, Unauthenticated, Unavailable
from copydesk.models.requests import (
    Adaptation,
    Cancellation,
    Channel,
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
    Event,
    Exchange,
    File,
    Health,
    History,
    Message,
    Outcome,
    Page,
    Pending,
    Problem,
    Receipt,
    Resumed,
    Run,
    RunKind,
    Status,
    UsageReport,
    Version,
)
from copydesk.protocol import PAGE_SIZE, DeskClient

View = TypeVar("View", bound=BaseModel)

_ERRORS = {error.status: error for error in DeskError.__subclasses__()}
_TIMEOUT = httpx2.Timeout(limits.WAIT_SECONDS + 20, connect=10)
# A run starts only once its sources are read, which can take minutes. So can erasing or resuming many runs.
_LONG_TIMEOUT = httpx2.Timeout(10 * limits.READING_SECONDS, connect=10)


class RemoteCopydesk(DeskClient):
    """`DeskClient` documents the methods."""

    def __init__(self, url: str, token: str | None, channel: Channel = "cli") -> None:
        try:
            web_address(url)
        except ValueError as error:
            raise Unavailable("bad_settings", f"COPYDESK_URL {error}.") from None
        if token and not (token.isascii() and token.isprintable()):
            raise Unauthenticated(
                "unauthenticated", "COPYDESK_TOKEN holds characters that no token has; copy it again."
            )
        self.url = public_form(url)
        headers: dict[str, str] = {"Copydesk-Channel": channel}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        address = httpx2.URL(url)
        is_near = is_loopback(address.host)
        self._http = httpx2.AsyncClient(
            base_url=url,
            headers=headers,
            timeout=_TIMEOUT,
            trust_env=not is_near,
            verify=not (is_near and address.scheme == "http"),  # There is no certificate, so none need be loaded.
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def start(self, request: RunRequest) -> Run:
        return (await self.start_once(request, None))[0]

    async def start_once(self, request: RunRequest, idempotency_key: str | None) -> tuple[Run, bool]:
        timeouts = _LONG_TIMEOUT if request.sources or request.draft_file else _TIMEOUT
        return await self._start("/v1/runs", request, idempotency_key, timeouts)

    async def started_with(self, idempotency_key: str) -> Run | None:
        response = await self._get("/v1/started", key=idempotency_key)
        return None if response.status_code == 404 else self._parse(Run, response)

    async def start_chat(self, request: ChatRequest, idempotency_key: str | None = None) -> tuple[Run, bool]:
        return await self._start("/v1/chats", request, idempotency_key)

    async def say(self, chat: str, message: ChatMessage, idempotency_key: str | None = None) -> tuple[Run, bool]:
        return await self._start(f"{_chat_path(chat)}/messages", message, idempotency_key)

    async def messages(self, chat: str, cursor: str | None = None, limit: int = PAGE_SIZE) -> Page[Message]:
        return self._parse(Page[Message], await self._get(f"{_chat_path(chat)}/messages", cursor=cursor, limit=limit))

    async def reopen(self, run: str, reopening: Reopening | None = None) -> Run:
        return (await self.reopen_once(run, reopening))[0]

    async def reopen_once(self, run: str, reopening: Reopening | None = None) -> tuple[Run, bool]:
        return await self._start(f"{_run_path(run)}/reopen", reopening or Reopening(), None)

    async def correct(self, run: str, correction: Correction) -> Run:
        return self._parse(Run, await self._post(f"{_run_path(run)}/correct", correction))

    async def retract(self, run: str, retraction: Retraction) -> Run:
        return self._parse(Run, await self._post(f"{_run_path(run)}/retract", retraction))

    async def adapt(self, run: str, adaptation: Adaptation) -> Run:
        return self._parse(Run, await self._post(f"{_run_path(run)}/adapt", adaptation))

    async def reschedule(self, run: str, rescheduling: Rescheduling) -> Run | Pending:
        response = await self._post(f"{_run_path(run)}/reschedule", rescheduling)
        return self._parse(Pending, response) if response.status_code == 202 else self._parse(Run, response)

    async def content(self, run: str, gate: str, sha256: str) -> bytes:
        response = await self._get(f"{_run_path(run)}/gates/{quote(gate, safe='')}/contents/{quote(sha256, safe='')}")
        if not response.is_success:
            raise self._error_in(response)
        return response.content

    async def rules(self, state: RuleState | None = None) -> Page[Rule]:
        return self._parse(Page[Rule], await self._get("/v1/rules", state=state))

    async def propose_rule(self, proposal: RuleProposal) -> Rule:
        return self._parse(Rule, await self._post("/v1/rules", proposal))

    async def accept_rule(self, rule: str, decision: RuleDecision | None = None) -> Rule:
        return await self._decide_rule(rule, "accept", decision)

    async def decline_rule(self, rule: str, decision: RuleDecision | None = None) -> Rule:
        return await self._decide_rule(rule, "decline", decision)

    async def _decide_rule(self, rule: str, how: str, decision: RuleDecision | None) -> Rule:
        path = f"/v1/rules/{quote(rule, safe='')}/{how}"
        return self._parse(Rule, await self._post(path, decision or RuleDecision()))

    async def deliveries(
        self,
        since: datetime | None = None,
        until: datetime | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
    ) -> Page[Delivery]:
        times = {name: moment.isoformat() for name, moment in (("since", since), ("until", until)) if moment}
        return self._parse(Page[Delivery], await self._get("/v1/deliveries", **times, cursor=cursor, limit=limit))

    async def resume_all(self, resumption: Resumption | None = None) -> Resumed:
        return self._parse(
            Resumed, await self._post("/v1/resumptions", resumption or Resumption(), timeouts=_LONG_TIMEOUT)
        )

    async def erase(self, run: str, erasure: Erasure | None = None) -> Erased:
        return self._parse(
            Erased, await self._post(f"{_run_path(run)}/erase", erasure or Erasure(), timeouts=_LONG_TIMEOUT)
        )

    async def get(self, run: str, wait: float = 0) -> Run:
        return self._parse(Run, await self._get(_run_path(run), wait=wait))

    async def decide(self, run: str, decision: Decision) -> AuditEntry | Pending:
        timeouts = _LONG_TIMEOUT if decision.sources else _TIMEOUT
        response = await self._post(f"{_run_path(run)}/decisions", decision, timeouts=timeouts)
        return self._parse(Pending, response) if response.status_code == 202 else self._parse(AuditEntry, response)

    async def dismiss(self, run: str, dismissal: Dismissal) -> AuditEntry:
        return self._parse(AuditEntry, await self._post(f"{_run_path(run)}/dismissals", dismissal))

    async def versions(self, run: str, cursor: str | None = None, limit: int = PAGE_SIZE) -> Page[Version]:
        return self._parse(Page[Version], await self._get(f"{_run_path(run)}/versions", cursor=cursor, limit=limit))

    async def check(self, request: CheckRequest) -> Checked:
        return self._parse(Checked, await self._post("/v1/checks", request, timeouts=_LONG_TIMEOUT))

    async def cancel(self, run: str, cancellation: Cancellation | None = None) -> Run | Pending:
        response = await self._post(f"{_run_path(run)}/cancel", cancellation or Cancellation())
        return self._parse(Pending, response) if response.status_code == 202 else self._parse(Run, response)

    async def stop(self, chat: str, cancellation: Cancellation | None = None) -> Run | Pending:
        response = await self._post(f"{_chat_path(chat)}/stop", cancellation or Cancellation())
        return self._parse(Pending, response) if response.status_code == 202 else self._parse(Run, response)

    async def runs(
        self,
        status: Status | None = None,
        match: str | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
        search: str | None = None,
        requester: str | None = None,
        approver: str | None = None,
        kind: RunKind | None = None,
    ) -> Page[Run]:
        wanted = {"status": status, "match": match, "search": search, "kind": kind}
        people = {"requester": requester, "approver": approver}
        return self._parse(Page[Run], await self._get("/v1/runs", **wanted, **people, cursor=cursor, limit=limit))

    async def inbox(self, cursor: str | None = None, limit: int = PAGE_SIZE, requester: str | None = None) -> Page[Run]:
        return self._parse(Page[Run], await self._get("/v1/inbox", cursor=cursor, limit=limit, requester=requester))

    async def audit(
        self,
        run: str | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
        newest_first: bool = False,
        story: bool = False,
        requester: str | None = None,
        approver: str | None = None,
        action: str | None = None,
        outcome: Outcome | None = None,
    ) -> Page[AuditEntry]:
        wanted = {"run": run, "story": story, "action": action, "outcome": outcome}
        people = {"requester": requester, "approver": approver}
        paging = {"cursor": cursor, "limit": limit, "newest_first": newest_first}
        return self._parse(Page[AuditEntry], await self._get("/v1/audit", **wanted, **people, **paging))

    async def history(self, run: str, story: bool = True) -> History:
        return self._parse(History, await self._get(f"{_run_path(run)}/history", story=story))

    async def exchange(self, run: str, call: int) -> Exchange:
        return self._parse(Exchange, await self._get(f"{_run_path(run)}/calls/{call}"))

    async def file(self, run: str, call: int | None = None) -> tuple[File, bytes]:
        response = await self._get(f"{_run_path(run)}/file", call=call)
        if response.is_success and call is None:
            return (await self.receipt(run)).file, response.content
        # An older desk ignores `call` and sends the last file, without this header.
        if response.is_success and "Copydesk-File" in response.headers:
            return File.model_validate_json(response.headers["Copydesk-File"]), response.content
        raise self._error_in(response)

    async def receipt(self, run: str) -> Receipt:
        return self._parse(Receipt, await self._get(f"{_run_path(run)}/receipt"))

    async def usage(self, since: date = date.min, requester: str | None = None) -> UsageReport:
        return self._parse(UsageReport, await self._get("/v1/usage", since=since.isoformat(), requester=requester))

    async def health(self) -> Health:
        return self._parse(Health, await self._get("/healthz"))

    async def events(self, run: str, after: int = 0) -> AsyncIterator[Event]:
        with self._connection_errors():
            resume = {"Last-Event-ID": str(after)}
            async with self._http.sse(f"{_run_path(run)}/events", headers=resume, max_event_size=None) as source:
                if not source.response.is_success:
                    await source.response.aread()
                    raise self._error_in(source.response)
                async for event in source:
                    yield Event(id=int(event.id), type=event.event, data=json.loads(event.data))

    async def _start(
        self, path: str, body: BaseModel, key: str | None, timeouts: httpx2.Timeout = _TIMEOUT
    ) -> tuple[Run, bool]:
        """Returns the run, and whether this request made it or began a new turn in it."""
        if key and not (key.isascii() and key.isprintable() and key == key.strip()):
            raise Invalid("invalid_request", "An idempotency key is sent as a header, so it must be printable ASCII.")
        response = await self._post(path, body, {"Idempotency-Key": key} if key else None, timeouts)
        return self._parse(Run, response), response.status_code == 201

    async def _get(self, path: str, **query: str | float | None) -> httpx2.Response:
        with self._connection_errors():
            return await self._http.get(path, params={key: value for key, value in query.items() if value is not None})

    async def _post(
        self, path: str, body: BaseModel, headers: dict[str, str] | None = None, timeouts: httpx2.Timeout = _TIMEOUT
    ) -> httpx2.Response:
        with self._connection_errors():
            return await self._http.post(
                path, json=body.model_dump(mode="json", exclude_defaults=True), headers=headers, timeout=timeouts
            )

    @contextmanager
    def _connection_errors(self) -> Iterator[None]:
        try:
            yield
        except httpx2.HTTPError as error:
            raise Unavailable(
                "desk_unreachable",
                f"Cannot reach the desk at {self.url} ({type(error).__name__}); check COPYDESK_URL, and that it is up.",
            ) from None

    def _parse(self, view: type[View], response: httpx2.Response) -> View:
        if response.is_success:
            with suppress(ValidationError):
                return view.model_validate_json(response.content)
        raise self._error_in(response)

    def _error_in(self, response: httpx2.Response) -> DeskError:
        try:
            problem = Problem.model_validate_json(response.content)
        except ValidationError:
            return Unavailable(
                "desk_unreachable",
                f"{self.url} answered {response.status_code}, and not as copydesk does; check COPYDESK_URL.",
            )
        return _ERRORS.get(response.status_code, DeskError)(problem.code, problem.detail, **problem.params)


def _chat_path(chat: str) -> str:
    return f"/v1/chats/{quote(chat, safe='')}"


def _run_path(run: str) -> str:
    return f"/v1/runs/{quote(run, safe='')}"
