"""Fetching a page as a browser would, without letting whoever named it reach inside our own network."""

import asyncio
import ipaddress
import socket
import ssl
from collections.abc import Collection
from contextlib import aclosing
from dataclasses import dataclass
from functools import cache

import httpx2

from copydesk.common import limits
from copydesk.config.url_variables import readings_of
from copydesk.desk import Desk
from copydesk.editorial.sources.readers.result import Kind

_REDIRECTS = 10
_SECONDS = 45
_TIMEOUT = httpx2.Timeout(20, connect=5)
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; copydesk)",
    "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8",
    # Connections are pooled by IP address, and one whose certificate was checked for one name must not serve another.
    "Connection": "close",
}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Proxies such as Clash resolve every name to an address in this range, and do the real look-up themselves.
_PROXY_PLACEHOLDERS = ipaddress.ip_network("198.18.0.0/15")
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".intranet", ".lan", ".corp", ".home", ".home.arpa")
_SAVE_IT = "save the page from your browser and give the file, or paste its text"


class NotFetched(Exception):
    def __init__(self, cause: str, fix: str = _SAVE_IT) -> None:
        super().__init__(cause)
        self.fix = fix


@dataclass(frozen=True)
class Page:
    url: str
    final_url: str
    content: bytes
    kind: Kind | None  # According to its Content-Type.
    charset: str | None
    is_cut: bool


def proxy_of(desk: Desk) -> str | None:
    proxy = desk.settings().search.proxy
    return readings_of(desk, proxy)[0] if proxy else None


async def fetch(desk: Desk, address: str) -> Page:
    settings, proxy = desk.settings().search, proxy_of(desk)
    try:
        transport = _GuardedTransport(settings.trusted_hosts, proxy)
    except (ValueError, ImportError, httpx2.InvalidURL):
        raise NotFetched("search.proxy is not a proxy's address", "give it as http://HOST:PORT") from None
    try:
        async with (
            asyncio.timeout(_SECONDS),
            httpx2.AsyncClient(transport=transport, headers=_HEADERS, timeout=_TIMEOUT, trust_env=False) as http,
        ):
            return await _follow(http, httpx2.URL(address.strip()))
    except (httpx2.InvalidURL, ValueError):
        raise NotFetched("it is not a web address", "check how it is written") from None
    except (httpx2.HTTPError, OSError) as error:
        raise _explained(error, has_proxy=proxy is not None) from None


def _explained(error: Exception, *, has_proxy: bool) -> NotFetched:
    """The library's own message is left out, since it may quote the proxy's password."""
    reach = "check search.proxy" if has_proxy else "check the address, or set search.proxy if this network needs one"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return NotFetched("its certificate is not trusted")
    if isinstance(error, socket.gaierror):
        return NotFetched("its host was not found", reach)
    if isinstance(error, httpx2.ProxyError):
        return NotFetched("the proxy refused it", reach)
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        return NotFetched("no connection could be made", reach)
    if isinstance(error, TimeoutError | httpx2.TimeoutException):
        return NotFetched("it took too long")
    return NotFetched("its answer broke off")


async def _follow(http: httpx2.AsyncClient, url: httpx2.URL) -> Page:
    """Redirects are followed here, since the library would read each one's body without a limit."""
    request = http.build_request("GET", url)
    for _ in range(_REDIRECTS + 1):
        async with aclosing(await http.send(request, stream=True)) as response:
            if response.next_request is None:
                return await _page_in(response, url)
            request = response.next_request
    raise NotFetched("it redirects too often")


async def _page_in(response: httpx2.Response, url: httpx2.URL) -> Page:
    if not response.is_success:
        fix = "check the address" if response.status_code in (404, 410) else _SAVE_IT
        raise NotFetched(f"it answered {response.status_code}", fix)
    media_type = response.headers.get("content-type", "text/html").lower()
    kind: Kind | None = None
    if "html" in media_type:
        kind = "html"
    elif media_type.startswith(("text/", "application/json")):
        kind = "text"
    elif media_type.startswith(("image/", "audio/", "video/")):
        raise NotFetched(f"it is {media_type.partition('/')[0]}, and not text", "give a page or a document")
    # A page that is cut short is still useful, but a PDF or an Office file is not.
    limit = limits.PAGE_BYTES if kind else limits.SOURCE_FILE_BYTES
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > limit:
            break
    if len(content) > limit and not kind:
        raise NotFetched(f"it is over {limit // limits.MIB} MiB", "download it, and take out the part that matters")
    return Page(
        str(url), str(response.url), bytes(content[:limit]), kind, response.charset_encoding, len(content) > limit
    )


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class _GuardedTransport(httpx2.AsyncBaseTransport):
    """Checks every hop. The client above it sees only the names, so cookies and redirects work as usual."""

    def __init__(self, trusted_hosts: Collection[str], proxy: str | None) -> None:
        self._trusted_hosts = {host.strip().lower() for host in trusted_hosts}
        self._direct = httpx2.AsyncHTTPTransport(verify=_certificates())
        self._proxy = httpx2.AsyncHTTPTransport(verify=_certificates(), proxy=proxy) if proxy else None

    async def aclose(self) -> None:
        for transport in filter(None, (self._direct, self._proxy)):
            await transport.aclose()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        if url.scheme not in ("http", "https") or not url.host:
            raise NotFetched("it is not a web address", "check how it is written")
        host, place = url.raw_host.decode(), url.netloc.decode()
        if place in self._trusted_hosts:
            return await self._send_to_first_that_answers(request, await _addresses_of(host))
        if self._proxy:
            if await _may_go_to_a_proxy(host):
                return await self._proxy.handle_async_request(request)
        else:
            addresses = await _addresses_of(host)
            if all(map(is_public, addresses)):
                return await self._send_to_first_that_answers(request, addresses)
        raise NotFetched("it is a private address", f'add "{place}" to search.trusted_hosts if it is your own')

    async def _send_to_first_that_answers(self, request: httpx2.Request, addresses: list[str]) -> httpx2.Response:
        """Connects to exactly the addresses that were checked, because a second look-up might return others."""
        extensions = {**request.extensions, "sni_hostname": request.url.raw_host.decode()}
        failure = None
        for address in addresses:
            pinned = httpx2.Request(
                "GET", request.url.copy_with(host=address), headers=request.headers, extensions=extensions
            )
            try:
                return await self._direct.handle_async_request(pinned)
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                failure = error
        raise failure or socket.gaierror()


async def _addresses_of(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


async def _may_go_to_a_proxy(host: str) -> bool:
    """A best-effort check, because the proxy resolves the name itself, and on some networks only the proxy can."""
    try:
        addresses = await _addresses_of(host)
    except socket.gaierror:
        name = host.rstrip(".")
        return "." in name and not name.endswith(_LOCAL_ENDINGS)
    return all(is_public(address) or ipaddress.ip_address(address) in _PROXY_PLACEHOLDERS for address in addresses)


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):  # These forms carry an IPv4 address inside.
        translated = ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or translated or parsed
    return parsed.is_global and not (parsed.is_multicast or parsed.is_reserved)
