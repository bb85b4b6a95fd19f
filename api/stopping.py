"""Answers a request that a stopping server cuts short. uvicorn would send a bare 500, as if copydesk had failed."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.problems import problem_of
from copydesk.errors import Unavailable


class AnswerWhenStopping:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_answered = False

        async def send_and_note(message: Message) -> None:
            nonlocal has_answered
            has_answered = True
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        except asyncio.CancelledError:
            if not has_answered:
                detail = "The desk stopped before it could answer; ask again when it is back."
                await problem_of(Unavailable("stopping", detail, retry_after=1))(scope, receive, send)
            raise
