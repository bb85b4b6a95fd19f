"""Errors that a person can act on. Each surface renders them in one place: an HTTP status, an exit code."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar


class DeskError(Exception):
    """`detail` names the cause and the fix. `code` and `params` let a program, or a translation, do the same."""

    status: ClassVar[int] = 500

    def __init__(self, code: str, detail: str, **params: Any) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.params = params


class Unauthenticated(DeskError):
    status = 401


class Forbidden(DeskError):
    status = 403


class NotFound(DeskError):
    status = 404


class Refused(DeskError):
    """Well formed, but the run has moved on."""

    status = 409


class TooLarge(DeskError):
    status = 413


class Invalid(DeskError):
    status = 422


class TooMany(DeskError):
    status = 429


class Unavailable(DeskError):
    """Something the desk depends on is down or set up wrongly."""

    status = 503


def describe_invalid(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors as one line. The input is left out: it can be huge, or a key."""
    problems = []
    for error in list(errors)[:5]:
        field = ".".join(ascii_if_broken(str(part))[:60] for part in error["loc"] if part != "body")
        message = error["msg"].removeprefix("Value error, ").rstrip(".")
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(problems) + "."


def ascii_if_broken(text: str) -> str:
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")
