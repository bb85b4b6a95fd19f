"""Reads a service's reply. Many refuse a message with HTTP 200, and say so only in the body."""

import json
from contextlib import suppress
from typing import Any

from worker.notices.transports import Reply

# `code` means something else to each service, so it is judged only where its value for success is known.
_CODE_FOR_SUCCESS = {"feishu": "0", "lark": "0", "pushdeer": "0", "spugpush": "200", "bark": "200"}
_CODE_FIELDS = ("errcode", "code", "StatusCode", "error_code", "retcode", "status")
_MESSAGE_FIELDS = (
    *("errmsg", "msg", "StatusMessage", "reason", "errorMessage", "error-text"),
    *("description", "error", "message", "errors", "failures"),
)
_LONGEST_PLAIN_REASON = 300  # More than this is a web page.


def is_refusal(service: str, reply: Reply) -> bool:
    """Whether a reply that Apprise took for a success says otherwise. `service` is Apprise's scheme for it."""
    if reply.protocol != "http":
        return False
    if service == "pushme":
        return reply.text.strip() != "success"
    fields = _fields_of(service, reply)
    if str(fields.get("errcode") or 0) != "0" or fields.get("ok") is False or fields.get("success") is False:
        return True
    if success := _CODE_FOR_SUCCESS.get(service):
        return str(fields.get("code", fields.get("StatusCode", success))) != success
    if service == "vonage":
        return str(fields.get("status", 0)) != "0"
    if service == "smtp2go":
        return bool(fields.get("failed"))
    return "error" in (fields.get("status"), fields.get("type"))


def reason_in(service: str, reply: Reply) -> str:
    """The service's code and its own words, which may quote a secret. Empty if it gave neither."""
    if not (fields := _fields_of(service, reply)):
        is_prose = len(reply.text) <= _LONGEST_PLAIN_REASON and not reply.text.lstrip().startswith(("<", "{"))
        return reply.text.strip() if is_prose else ""
    code = next((str(fields[name]) for name in _CODE_FIELDS if str(fields.get(name)).lstrip("-").isdigit()), "")
    message = next((fields[name] for name in _MESSAGE_FIELDS if fields.get(name)), "")
    words = message if isinstance(message, str) else json.dumps(message, ensure_ascii=False)
    return words if code in ("", "0", str(reply.status)) else f"{code} {words}".strip()


def _fields_of(service: str, reply: Reply) -> dict[str, Any]:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        fields = json.loads(reply.text)
        if service == "vonage":
            fields = fields["messages"][0]
        elif service == "smtp2go":
            fields = fields["data"]
        if isinstance(fields, dict):
            return fields
    return {}
