"""`Copydesk`'s methods, for a desk on another host."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError

from copydesk import limits
from copydesk.addresses import is_loopback, public_form, web_address
from copydesk.errors import DeskError, Unauthenticated, Unavailable
from copydesk.models.requests import Cancellation, Channel, ChatMessage, ChatRequest, Decision, Reopening, RunRequest
from copydesk.models.views import AuditEntry, Event, Health, Page, Pending, Problem, Receipt, Run, Status, UsageLine

View = TypeVar("View", bound=BaseModel)

_ERRORS = {error.status: error for error in DeskError.__subclasses__()}
_TIMEOUT = httpx2.Timeout(limits.WAIT_SECONDS + 20, connect=10)
_READING = httpx2.Timeout(10 * limits.READING_SECONDS, connect=10)  # A run is started once its sources are read.


class RemoteCopydesk:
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
        self._http = httpx2.AsyncClient(
            base_url=url,
            headers={"Copydesk-Channel": channel} | ({"Authorization": f"Bearer {token}"} if token else {}),
            timeout=_TIMEOUT,
            trust_env=not is_loopback(httpx2.URL(url).host),
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def start(self, request: RunRequest) -> Run:
        return (await self.start_once(request, None))[0]

    async def start_once(self, request: RunRequest, idempotency_key: str | None) -> tuple[Run, bool]:
        headers = {"Idempotency-Key": idempotency_key or ""}
        response = await self._post("/v1/runs", request, headers, _READING if request.sources else _TIMEOUT)
        return self._read(Run, response), response.status_code == 201

    async def started_with(self, idempotency_key: str) -> Run | None:
        response = await self._get("/v1/started", key=idempotency_key)
        return None if response.status_code == 404 else self._read(Run, response)

    async def start_chat(self, request: ChatRequest) -> tuple[Run, bool]:
        return self._read(Run, await self._post("/v1/chats", request)), True

    async def say(self, chat: str, message: ChatMessage) -> tuple[Run, bool]:
        return self._read(Run, await self._post(f"/v1/chats/{quote(chat, safe='')}/messages", message)), True

    async def reopen(self, run: str, reopening: Reopening | None = None) -> Run:
        return self._read(Run, await self._post(f"{_path(run)}/reopen", reopening or Reopening()))

    async def get(self, run: str, wait: float = 0) -> Run:
        return self._read(Run, await self._get(_path(run), wait=wait))

    async def decide(self, run: str, decision: Decision) -> AuditEntry | Pending:
        response = await self._post(f"{_path(run)}/decisions", decision)
        return self._read(Pending, response) if response.status_code == 202 else self._read(AuditEntry, response)

    async def cancel(self, run: str, cancellation: Cancellation | None = None) -> Run | Pending:
        response = await self._post(f"{_path(run)}/cancel", cancellation or Cancellation())
        return self._read(Pending, response) if response.status_code == 202 else self._read(Run, response)

    async def runs(
        self, status: Status | None = None, match: str | None = None, cursor: str | None = None, limit: int = 100
    ) -> Page[Run]:
        return self._read(
            Page[Run], await self._get("/v1/runs", status=status, match=match, cursor=cursor, limit=limit)
        )

    async def inbox(self, cursor: str | None = None, limit: int = 100) -> Page[Run]:
        return self._read(Page[Run], await self._get("/v1/inbox", cursor=cursor, limit=limit))

    async def audit(self, run: str | None = None, cursor: str | None = None, limit: int = 100) -> Page[AuditEntry]:
        return self._read(Page[AuditEntry], await self._get("/v1/audit", run=run, cursor=cursor, limit=limit))

    async def receipt(self, run: str) -> Receipt:
        return self._read(Receipt, await self._get(f"{_path(run)}/receipt"))

    async def usage(self, since: date = date.min) -> Page[UsageLine]:
        return self._read(Page[UsageLine], await self._get("/v1/usage", since=since.isoformat()))

    async def health(self) -> Health:
        return self._read(Health, await self._get("/healthz"))

    async def events(self, run: str, after: int = 0) -> AsyncIterator[Event]:
        with self._reaching():
            resume = {"Last-Event-ID": str(after)}
            async with self._http.sse(f"{_path(run)}/events", headers=resume, max_event_size=None) as source:
                async for event in source:
                    yield Event(id=int(event.id), type=event.event, data=json.loads(event.data))

    async def _get(self, path: str, **query: Any) -> httpx2.Response:
        with self._reaching():
            return await self._http.get(path, params={key: value for key, value in query.items() if value is not None})

    async def _post(
        self, path: str, body: BaseModel, headers: dict[str, str] | None = None, patience: httpx2.Timeout = _TIMEOUT
    ) -> httpx2.Response:
        with self._reaching():
            return await self._http.post(
                path, json=body.model_dump(mode="json", exclude_defaults=True), headers=headers, timeout=patience
            )

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx2.HTTPError as error:
            raise Unavailable(
                "desk_unreachable",
                f"Cannot reach the desk at {self.url} ({type(error).__name__}); check COPYDESK_URL, and that it is up.",
            ) from None

    def _read(self, view: type[View], response: httpx2.Response) -> View:
        try:
            if response.is_success:
                return view.model_validate_json(response.content)
            problem = Problem.model_validate_json(response.content)
        except ValidationError:
            raise Unavailable(
                "desk_unreachable",
                f"{self.url} answered {response.status_code}, and not as copydesk does; check COPYDESK_URL.",
            ) from None
        raise _ERRORS.get(response.status_code, DeskError)(problem.code, problem.detail, **problem.params)


def _path(run: str) -> str:
    return f"/v1/runs/{quote(run, safe='')}"
