"""Fetching a page that a stranger named, without letting them name one inside our own network."""

import asyncio
import ipaddress
import socket
from collections.abc import Collection

import httpx2

from copydesk import limits
from copydesk.sources.extracting import html_text, pdf_text

_REDIRECTS = 5
_SECONDS = 20


class NotFetched(Exception):
    pass


async def page_text(address: str, trusted_hosts: Collection[str]) -> str:
    try:
        # No proxy: it would look the name up again, and might get another answer than the one that was checked.
        async with asyncio.timeout(_SECONDS), httpx2.AsyncClient(trust_env=False, timeout=None) as http:
            content, kind = await _follow(http, httpx2.URL(address), trusted_hosts)
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        raise NotFetched(type(error).__name__) from None
    try:
        return await asyncio.to_thread(pdf_text if "pdf" in kind else html_text, content)
    except Exception:  # Parsers raise every kind there is.
        raise NotFetched("it cannot be read") from None


async def _follow(http: httpx2.AsyncClient, url: httpx2.URL, trusted_hosts: Collection[str]) -> tuple[bytes, str]:
    for _ in range(_REDIRECTS + 1):
        if url.scheme not in ("http", "https"):
            raise NotFetched("it is not a web address")
        pinned = url.copy_with(host=await _public_address(url, trusted_hosts), userinfo=b"")
        # Uncompressed, so that the cap on what arrives is a cap on what is held.
        headers = {"Host": url.netloc.decode(), "User-Agent": "copydesk", "Accept-Encoding": "identity"}
        async with http.stream(
            "GET", pinned, headers=headers, extensions={"sni_hostname": url.raw_host.decode()}
        ) as got:
            if got.has_redirect_location:
                url = url.join(got.headers["location"])
                continue
            kind = got.headers.get("content-type", "text/html").lower()
            if not got.is_success or not ("html" in kind or "pdf" in kind):
                raise NotFetched(f"it answered {got.status_code}, with {kind[:40]}")
            content = bytearray()
            async for chunk in got.aiter_raw():
                if len(content := content + chunk) >= limits.PAGE_BYTES:
                    break
            return bytes(content[: limits.PAGE_BYTES]), kind
    raise NotFetched("it redirects too often")


async def _public_address(url: httpx2.URL, trusted_hosts: Collection[str]) -> str:
    found = await asyncio.get_running_loop().getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    if url.netloc.decode() not in trusted_hosts and not all(map(is_public, addresses)):
        raise NotFetched("it is a private address")
    return addresses[0]


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):  # These forms carry an IPv4 address inside.
        translated = ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or translated or parsed
    return parsed.is_global and not (parsed.is_multicast or parsed.is_reserved)


_NAT64 = ipaddress.ip_network("64:ff9b::/96")
