"""The names under which a server's tools reach a model. Providers take 64 ASCII letters, digits, `_` and `-`."""

import re
from collections import Counter
from collections.abc import Collection

from anyascii import anyascii

from copydesk.common.text import sha256

SEPARATOR = "__"
_LONGEST = 64
_HASH_DIGITS = 8


def model_names(server: str, own_names: Collection[str]) -> dict[str, str]:
    """A distinct name for each of the server's own, whatever order it lists them in."""
    sharers = Counter(plain_name(server, own) for own in set(own_names))
    names = {}
    for own in own_names:
        plain, whole = plain_name(server, own), f"{server}{SEPARATOR}{own}"
        is_recognisable = own.isascii() and len(whole) <= _LONGEST and sharers[plain] == 1
        if plain == whole or is_recognisable:
            names[own] = plain
    taken = set(sharers)
    for own in sorted(set(own_names) - names.keys()):
        names[own] = _hashed_name(server, own, taken)
        taken.add(names[own])
    return names


def aliases(server: str, own_names: Collection[str]) -> dict[str, str]:
    """Each tool's plain name, where that can mean no other tool. Waiting gates and settings may hold it."""
    sharers = Counter(plain_name(server, own) for own in set(own_names))
    return {own: plain_name(server, own) for own in own_names if sharers[plain_name(server, own)] == 1}


def plain_name(server: str, own: str) -> str:
    return re.sub(r"[^\w-]", "_", f"{server}{SEPARATOR}{own}", flags=re.ASCII)[:_LONGEST]


def _hashed_name(server: str, own: str, taken: Collection[str]) -> str:
    readable = plain_name(server, anyascii(own))[: _LONGEST - _HASH_DIGITS - 1]
    digest = sha256(own.encode(errors="backslashreplace"))
    while (name := f"{readable}_{digest[:_HASH_DIGITS]}") in taken:
        digest = sha256(digest.encode())
    return name
