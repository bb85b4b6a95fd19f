"""The model that every contender calls, in a process of its own.

It takes 10 s over a brief that says "slowly". For one that says "token by token", it sends the article in 1,000 chunks.
"""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise

import uvicorn

from tests.support.mock_model import OUTLINE, TITLES, USAGE, delta
from tests.support.prose import prose
from worker.embedded import ports

SLOW_SECONDS = 10
CHUNKS = 1000
SECONDS_BETWEEN_CHUNKS = 0.004  # As from a quick provider. With no gap, chunks would be read many at a time.
_ENVELOPE = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
_REPLIES = {'"titles"': json.dumps({"titles": TITLES}), '"sections"': json.dumps(OUTLINE), "": prose(600)}


async def app(scope, receive, send):
    body = b""
    while body := body + (message := await receive())["body"]:
        if not message["more_body"]:
            break
    request = json.loads(body)
    prompt = "".join(message["content"] for message in request["messages"])
    text = next(reply for asked, reply in _REPLIES.items() if asked in prompt)
    await asyncio.sleep(SLOW_SECONDS * ("slowly" in prompt))
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]})
    count = CHUNKS if "token by token" in prompt and text is _REPLIES[""] else 1
    ends = [len(text) * number // count for number in range(count + 1)]
    for start, end in pairwise(ends):
        await send({"type": "http.response.body", "body": _event(delta(text[start:end])), "more_body": True})
        await asyncio.sleep(SECONDS_BETWEEN_CHUNKS * (count > 1))
    ending = _event(delta(finish="stop")) + _event({"choices": [], "usage": USAGE}) + b"data: [DONE]\n\n"
    await send({"type": "http.response.body", "body": ending})


def _event(chunk):
    return f"data: {json.dumps(_ENVELOPE | chunk)}\n\n".encode()


@contextmanager
def instant_or_slow_model():
    port = ports.any_free()
    with subprocess.Popen([sys.executable, "-m", __spec__.name, str(port)]) as process:
        try:
            while ports.is_free(port):
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[1]), log_level="error", lifespan="off", timeout_keep_alive=120)
