"""Wraps the two libraries that Apprise sends with, `requests` and `smtplib`.

Apprise gives no access to a service's reply, in which many say that they refused a message. And both libraries fail
on a Chinese password. The wrappers act only within `recording_replies`, so other users of the libraries see no change.
"""

import smtplib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from threading import Lock
from typing import Any, Literal

_MOST_BYTES = 100_000


@dataclass(frozen=True)
class Reply:
    protocol: Literal["http", "smtp"]
    status: int
    text: str

    @property
    def is_failure(self) -> bool:
        return self.status >= 300

    @property
    def denies_credentials(self) -> bool:
        return self.status in ((401, 403) if self.protocol == "http" else (535,))


# Apprise sends from threads of its own, and copies the context to them.
_replies: ContextVar[list[Reply] | None] = ContextVar("replies", default=None)
_wrapping = Lock()


@contextmanager
def recording_replies() -> Iterator[list[Reply]]:
    """Every HTTP reply, and every SMTP reply that is an error, in order."""
    with _wrapping:
        _wrap_requests()
        _wrap_smtplib()
    replies: list[Reply] = []
    token = _replies.set(replies)
    try:
        yield replies
    finally:
        _replies.reset(token)


@cache
def _wrap_requests() -> None:
    import requests  # Slow to import, and many desks send nothing.

    plain_request: Callable[..., requests.Response] = requests.Session.request

    def request(session: requests.Session, *arguments: Any, **options: Any) -> requests.Response:
        if (replies := _replies.get()) is None:
            return plain_request(session, *arguments, **options)
        if options.get("headers"):
            options["headers"] = {name: _for_a_header(value) for name, value in options["headers"].items()}
        for login in _encodings_of(options.get("auth")):
            response = plain_request(session, *arguments, **options | {"auth": login})
            if response.status_code != HTTPStatus.UNAUTHORIZED:
                break
        body = b"" if options.get("stream") else response.content[:_MOST_BYTES]
        replies.append(Reply("http", response.status_code, body.decode(errors="replace")))
        return response

    requests.Session.request = request  # type: ignore[method-assign, assignment]


def _encodings_of(login: object) -> list[object]:
    """`requests` encodes text as Latin-1, and passes bytes on. Most servers expect UTF-8, and older ones Latin-1."""
    if not isinstance(login, tuple) or (text := "".join(map(str, login))).isascii():
        return [login]
    in_utf8 = tuple(part.encode() if isinstance(part, str) else part for part in login)
    return [in_utf8, login] if _is_latin_1(text) else [in_utf8]


def _for_a_header(value: object) -> object:
    return value.encode() if isinstance(value, str) and not _is_latin_1(value) else value


def _is_latin_1(text: str) -> bool:
    return all(ord(character) <= 0xFF for character in text)


class _Utf8(str):
    """SMTP's logins are UTF-8 (RFC 4616), but `smtplib` asks each text for its ASCII."""

    def encode(self, encoding: str = "utf-8", errors: str = "strict") -> bytes:
        return super().encode("utf-8", errors)


@cache
def _wrap_smtplib() -> None:
    plain_auth: Callable[..., tuple[int, bytes]] = smtplib.SMTP.auth
    plain_getreply = smtplib.SMTP.getreply

    def auth(smtp: smtplib.SMTP, mechanism: str, respond: Callable[..., str | None], **options: Any) -> Any:
        if _replies.get() is None:
            return plain_auth(smtp, mechanism, respond, **options)

        def respond_in_utf8(*challenge: bytes) -> str | None:
            response = respond(*challenge)
            return None if response is None else _Utf8(response)

        smtp.password = _Utf8(smtp.password)  # CRAM-MD5 encodes it by itself.
        return plain_auth(smtp, mechanism, respond_in_utf8, **options)

    def getreply(smtp: smtplib.SMTP) -> tuple[int, bytes]:
        status, text = plain_getreply(smtp)
        if status >= 400 and (replies := _replies.get()) is not None:
            replies.append(Reply("smtp", status, text.decode(errors="replace")))
        return status, text

    smtplib.SMTP.auth = auth  # type: ignore[method-assign, assignment]
    smtplib.SMTP.getreply = getreply  # type: ignore[method-assign, assignment]
