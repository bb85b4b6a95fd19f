"""What the destinations on HTTP share: a client, and telling a request that failed from one whose answer was lost."""

from typing import Any

import httpx2

from copydesk.common.addresses import is_loopback, public_form
from copydesk.destinations.destination import AnswerLost, Destination, SettingsOfAKind, TryAgain

_TIMEOUT = httpx2.Timeout(60, connect=10)
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
_BUSY = (408, 429, 503)
_TRIES_OF_A_READ = 3


class HttpDestination(Destination[SettingsOfAKind]):
    _http: httpx2.AsyncClient | None = None

    async def aclose(self) -> None:
        if self._http:
            await self._http.aclose()

    async def request(self, method: str, url: str, *, only_reads: bool = False, **options: Any) -> httpx2.Response:
        """Any answer but one that says to try again. A redirect is refused, since it would take the secret along."""
        for _ in range(_TRIES_OF_A_READ - 1 if only_reads or method == "GET" else 0):
            try:
                return await self._once(method, url, options)
            except AnswerLost:
                continue
        return await self._once(method, url, options)

    async def _once(self, method: str, url: str, options: dict[str, Any]) -> httpx2.Response:
        if self._http is None:
            self._http = httpx2.AsyncClient(timeout=_TIMEOUT, trust_env=not is_loopback(httpx2.URL(url).host))
        shown = public_form(url)
        fix = "check that it is up, and the address in the settings"
        try:
            response = await self._http.request(method, url, **options)
        except _NEVER_SENT as error:
            raise self.refusal(
                "down", f"{shown} cannot be reached ({str(error) or 'no answer'}); {fix}", TryAgain
            ) from None
        except httpx2.HTTPError as error:
            raise self.refusal("down", f"{shown} gave no answer ({type(error).__name__}); {fix}", AnswerLost) from None
        if response.status_code in _BUSY or response.is_server_error:
            kind = TryAgain if response.status_code in _BUSY else AnswerLost
            raise self.refusal(
                "down", f"{shown} answered {response.status_code}; {fix}", kind, status=response.status_code
            )
        if response.is_redirect:
            elsewhere = public_form(response.headers.get("location", ""))
            raise self.refusal("address", f"{shown} leads on to {elsewhere}; put that address in the settings")
        return response
