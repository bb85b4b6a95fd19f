"""An error as a provider sent it, taken out of whichever wrapping that provider uses."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

IN_STREAM = 200

_READ_CHARACTERS = 8000
_MOST_WRAPPINGS = 4
_MODELS_NAMED = re.compile(
    r"(?:supported|available|valid) (?:api )?model(?: name| id)?s(?: are|:)+ *(.+?)(?:,? but |\. |\.?$)", re.IGNORECASE
)


class ProviderError(Exception):
    def __init__(self, status: int, body: object, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status)  # The body is left out, because it may quote the key.
        self._headers = headers or {}
        error = _unwrapped(body)
        fields = error if isinstance(error, dict) else {}
        self.code = str(fields.get("code", ""))
        # An error inside a stream comes after the 200, so some providers put the status that they meant in its code.
        self.status = int(self.code) if status == IN_STREAM and re.fullmatch(r"[45]\d\d", self.code) else status
        self.message = _message_of(error)
        # Providers agree on neither status nor code, so everything that they say is searched.
        serialized = json.dumps(body, ensure_ascii=False, default=str)[:_READ_CHARACTERS]
        self.search_text = serialized.lower().replace('\\"', "'")  # Afterwards a double quote always ends a field.

    @property
    def models_named(self) -> list[str]:
        """The models that the error suggests in place of the one that was asked for."""
        found = _MODELS_NAMED.search(self.message[:_READ_CHARACTERS])
        names = re.findall(r"\w[\w./:-]*\w", found[1]) if found else []
        return [name for name in names if name not in ("and", "or")]

    @property
    def retry_after(self) -> float | None:
        with suppress(KeyError, ValueError):
            return max(0, float(self._headers["retry-after-ms"]) / 1000)
        with suppress(KeyError, ValueError):
            return max(0, float(self._headers["retry-after"]))
        with suppress(KeyError, ValueError):
            return max(0, parsedate_to_datetime(self._headers["retry-after"]).timestamp() - time.time())
        # Gemini says it in the body.
        found = re.search(r'"retrydelay": "(\d+(?:\.\d+)?)s"', self.search_text)
        return float(found[1]) if found else None


def _unwrapped(body: object) -> object:
    """Gemini sends a list of one error, and a gateway may pass on another's JSON as text."""
    for _ in range(_MOST_WRAPPINGS):
        if isinstance(body, str) and body.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                body = json.loads(body)
        if isinstance(body, list) and body:
            body = body[0]
        if isinstance(body, dict) and body.get("error") and not body.get("message"):
            body = body["error"]
    return body


def _message_of(error: object, *, with_cause: bool = True) -> str:
    if not isinstance(error, dict):
        return str(error or "")
    message = str(error.get("message") or error.get("detail") or error.get("msg") or error or "")
    metadata = error.get("metadata")
    if with_cause and isinstance(metadata, dict) and metadata.get("raw"):
        # OpenRouter's own message is only "Provider returned error".
        cause = _message_of(_unwrapped(metadata["raw"]), with_cause=False)
        return f"{message}; {metadata.get('provider_name') or 'it'} said: {cause}"
    return message
