"""The model that every contender calls, in a process of its own. It takes 10 s over a brief that says "slowly"."""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import contextmanager

import uvicorn

from tests.support.mock_model import OUTLINE, TITLES, USAGE, delta
from tests.support.prose import prose
from worker.embedded import ports

SLOW_SECONDS = 10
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
    if request.get("stream"):
        chunks = (delta(text), delta(finish="stop"), {"choices": [], "usage": USAGE})
        kind, answer = "text/event-stream", "".join(f"data: {json.dumps(c)}\n\n" for c in chunks) + "data: [DONE]\n\n"
    else:
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        kind, answer = "application/json", json.dumps({"choices": [choice], "usage": USAGE})
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", kind.encode())]})
    await send({"type": "http.response.body", "body": answer.encode()})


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
