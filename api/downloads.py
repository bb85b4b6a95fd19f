"""A file, sent so that a browser saves it and never runs it."""

from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import Response

BYTES = "application/octet-stream"


def download(path: str, content: bytes) -> Response:
    disposition = f"attachment; filename*=utf-8''{quote(PurePosixPath(path).name, safe='')}"
    headers = {"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff"}
    return Response(content, media_type=BYTES, headers=headers)
