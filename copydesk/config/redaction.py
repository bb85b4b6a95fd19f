"""Takes secrets out of what an outside service says, which may quote the request that it was sent."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote

from copydesk.config.url_variables import NEXT_ADDRESS

_URL = re.compile(r"(?P<scheme>\w+)://(?:(?P<userinfo>[^/?]*)@)?(?P<place>[^?]*)(?:\?(?P<query>.*))?", re.DOTALL)


def redact(text: str, secrets: Iterable[str], *, shortest: int) -> str:
    """A secret of under `shortest` characters is left, since it would match ordinary words and numbers."""
    spellings = {spelling for secret in secrets if len(secret) >= shortest for spelling in _spellings_of(secret)}
    if not spellings:
        return text
    longest_first = sorted(spellings, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), "[key]", text)


def secrets_in(urls: str) -> list[str]:
    """The parts of an address, or of a list of them, that may be a password or a token, decoded."""
    return [secret for url in NEXT_ADDRESS.split(urls) for secret in _secrets_in_one(url)]


def _secrets_in_one(url: str) -> list[str]:
    if not (parts := _URL.match(url)):
        return []
    secrets = [parameter.partition("=")[2] for parameter in (parts["query"] or "").split("&")]
    if userinfo := parts["userinfo"]:
        as_basic_auth = b64encode(unquote(userinfo).encode()).decode()
        secrets += [*userinfo.split(":", 1), as_basic_auth]
    host, *segments = parts["place"].split("/")
    if parts["scheme"] in ("http", "https"):  # Such a path is mostly plain words, like `webhook`.
        secrets += [segment for segment in segments if not re.fullmatch(r"[a-z-]{0,12}", segment)]
    else:
        secrets += [host, *host.split(":"), *segments]
    return [unquote(secret) for secret in secrets if secret]


def _spellings_of(secret: str) -> set[str]:
    in_json = {json.dumps(secret, ensure_ascii=is_escaped)[1:-1] for is_escaped in (True, False)}
    return {secret, quote(secret), quote(secret, safe=""), quote_plus(secret), *in_json}
