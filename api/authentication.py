"""The only way from a request to the client. A route that skips it has no client, and so can do nothing."""

import asyncio
import logging
import math
import time

from starlette.requests import Request

from copydesk.client import Copydesk
from copydesk.common.text import excerpt
from copydesk.errors import TooMany, Unauthenticated
from copydesk.models.requests import Channel

WRONG_AT_ONCE = 10
SECONDS_BETWEEN_WRONG = 0.5
LONGEST_HOLD_SECONDS = 5

log = logging.getLogger(__name__)


class Authenticator:
    def __init__(self, copydesk: Copydesk) -> None:
        self.desk = copydesk.desk
        self._copydesk = copydesk
        self._wrong_tokens = _WrongTokens()

    async def with_token(self, request: Request, token: str | None, channel: Channel) -> Copydesk:
        """A token is checked before anything is counted, so no number of wrong ones holds up a right one."""
        try:
            return await self._copydesk.signed_in(token, channel)
        except Unauthenticated:
            if token:
                await self._wrong_tokens.hold(request, channel)
            raise

    async def in_session(self, secret: str) -> Copydesk:
        return await self._copydesk.in_session(secret)

    async def begin_session(self, token: str) -> str:
        return await self._copydesk.begin_session(token)

    async def end_session(self, secret: str) -> None:
        await self._copydesk.end_session(secret)

    async def has_users(self) -> bool:
        return await self._copydesk.has_users()


def door_of(request: Request) -> Authenticator:
    door: Authenticator = request.app.state.door
    return door


class _WrongTokens:
    """They share one pace, whatever their address: a proxy has one address for all, and a guesser may have many."""

    def __init__(self) -> None:
        self._answered_until = -math.inf
        self._turned_away = 0

    async def hold(self, request: Request, channel: Channel) -> None:
        now = time.monotonic()
        turn = max(self._answered_until + SECONDS_BETWEEN_WRONG, now - (WRONG_AT_ONCE - 1) * SECONDS_BETWEEN_WRONG)
        if turn - now > LONGEST_HOLD_SECONDS:  # Holding them all would use up the connections that others need.
            self._turned_away += 1
            raise TooMany(
                "too_many_wrong_tokens",
                "That token belongs to no user of this desk, which is being sent many wrong ones; check it, and wait.",
                retry_after=LONGEST_HOLD_SECONDS,
            )
        self._answered_until = turn
        unlogged = f" {self._turned_away:,} more were turned away since the last." if self._turned_away else ""
        self._turned_away = 0
        log.warning("A wrong token came from %s, by %s.%s", _sender_of(request), channel, unlogged)
        await asyncio.sleep(turn - now)


def _sender_of(request: Request) -> str:
    peer = request.client.host if request.client else "an unknown address"
    forwarded = excerpt(request.headers.get("x-forwarded-for", "").rpartition(",")[2], 50)
    return f"{peer} (which says that it forwards for {forwarded})" if forwarded else peer
