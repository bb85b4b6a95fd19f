"""Small facts about network addresses."""

import ipaddress
from urllib.parse import urlsplit


def web_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        if "?" in url or "#" in url:
            raise ValueError  # A path cannot be added to such an address, and its query may be a key.
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return url.rstrip("/")
    except ValueError:
        pass
    raise ValueError("must be an address that starts with http:// or https://, and has no ? or #")


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def public_form(url: str) -> str:
    """The address without a password or a query, either of which may be a key."""
    parts = urlsplit(url if "//" in url else f"//{url}")
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl().strip("/")
