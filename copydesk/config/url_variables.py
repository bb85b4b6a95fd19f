"""Fills `${NAME}` into an address, encoding each value for the place where it stands."""

import re
from itertools import islice, product
from urllib.parse import quote, unquote

from copydesk.desk import VARIABLE, Desk

NEXT_ADDRESS = re.compile(r"[\s,;](?=\w+://)")  # Apprise takes several addresses in one text.

_MOST_READINGS = 4
_SAFE_IN_USERINFO = "!$&'()*+,;="
_SAFE_IN_SEGMENT = "!$&'()*+,=:@"
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_QUERY = re.compile(r"\?[\w+:.-]+=[^#]*$")
_MORE_PARAMETERS = re.compile(r"&[\w+:.-]+=")


def readings_of(desk: Desk, template: str, *, query_decodings: int = 1) -> list[str]:
    """The addresses that the template may mean, the likeliest first. They all have the same host.

    There is nearly always one. But `p%40ss` may be a password, or its owner's way to write `p@ss`, and only the
    service knows which. `query_decodings` is how many times the address's reader decodes a parameter.
    """
    parts: list[list[str]] = []
    end = 0
    for variable in VARIABLE.finditer(template):
        parts.append([template[end : variable.start()]])
        end = variable.end()
        before = "".join(spellings[0] for spellings in parts)
        spellings = _spellings_at(before, desk.filled_in(variable[0]), template[end:], query_decodings)
        parts.append(list(dict.fromkeys(spellings)))
    parts.append([template[end:]])
    return ["".join(reading).strip() for reading in islice(product(*parts), _MOST_READINGS)]


def values_in(desk: Desk, text: str) -> list[str]:
    return [desk.filled_in(variable[0]) for variable in VARIABLE.finditer(text)]


def _spellings_at(before: str, value: str, after: str, query_decodings: int) -> list[str]:
    _, has_scheme, since_scheme = NEXT_ADDRESS.split(before)[-1].partition("://")
    if not has_scheme:
        return [value]  # The value is a whole address, or the start of one.
    if "?" in since_scheme:
        is_a_value = "=" in re.split("[?&]", since_scheme)[-1]
        return _as_parameter(value, query_decodings) if is_a_value else [value]
    if "/" in since_scheme:
        return _as_path(value, may_hold_query="?" not in after)
    if rest_of_userinfo := re.match(r"([^/?@]*)@", after):
        if ":" in since_scheme + rest_of_userinfo[1]:
            return _encoded(value, _SAFE_IN_USERINFO)
        return _as_userinfo(value)
    # In the host's position the value may be a token, a host and port, or the whole rest of the address. So only the
    # characters that would break the address are encoded.
    head, query = _split_query(value)
    return [head.replace("#", "%23").replace("?", "%3F") + query]


def _as_userinfo(value: str) -> list[str]:
    """Encodes a value that fills everything before the `@`. It may be a user and a password, or one token."""
    as_token = _encoded(value, _SAFE_IN_USERINFO)
    user, colon, password = value.partition(":")
    if not colon:
        return as_token
    pairs = product(_encoded(user, _SAFE_IN_USERINFO), _encoded(password, _SAFE_IN_USERINFO))
    return [*(":".join(pair) for pair in pairs), *as_token]


def _as_path(value: str, *, may_hold_query: bool) -> list[str]:
    """Encodes a value in the path. It may be several segments of a webhook, perhaps with a query, or one token."""
    path, query = _split_query(value) if may_hold_query else (value, "")
    as_segments = [spelling + query for spelling in _encoded(path, _SAFE_IN_SEGMENT + "/")]
    return [*as_segments, quote(value, _SAFE_IN_SEGMENT)]


def _as_parameter(value: str, decodings: int) -> list[str]:
    spellings = _encoded(value, "", decodings)
    if _MORE_PARAMETERS.search(value):
        spellings.append(value)
    return spellings


def _split_query(value: str) -> tuple[str, str]:
    query = _QUERY.search(value)
    return (value[: query.start()], query[0]) if query else (value, "")


def _encoded(value: str, safe: str, decodings: int = 1) -> list[str]:
    """Encodes the value as literal text. If it may be percent-encoded already, that spelling is returned too."""
    literal = value
    for _ in range(decodings - 1):
        literal = _ESCAPE.sub(lambda escape: quote(escape[0]), literal)
    literal = quote(literal, safe)
    if unquote(value) == value or "\N{REPLACEMENT CHARACTER}" in unquote(value):
        return [literal]
    already_encoded = quote(_LONE_PERCENT.sub("%25", value), safe + "%")
    return [already_encoded, literal] if _looks_encoded(value, safe) else [literal, already_encoded]


def _looks_encoded(value: str, safe: str) -> bool:
    """Someone who encodes a password encodes its delimiters, and leaves its letters and digits alone."""
    has_raw_delimiter = any(sign in value and sign not in safe for sign in "@#/?")
    has_needless_escape = any(re.fullmatch("[A-Za-z0-9]", unquote(escape)) for escape in _ESCAPE.findall(value))
    return not has_raw_delimiter and not has_needless_escape
