"""An OpenAI-compatible endpoint on loopback, whose replies a test scripts down to the bytes."""

import json
import re
import threading
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile

TITLES = ["Leaf and water", "A second title", "The third way", "Four cups", "Five minutes"]
OUTLINE = {"sections": [{"heading": "The leaf", "points": ["Green or black"]}]}
BODY = "## The leaf\n\nTea is a leaf, and hot water wakes it."
ARTICLE = f"# {TITLES[0]}\n\n{BODY}\n"
ASKED_FOR = {'"titles"': "title", '"sections"': "outline", '"findings"': "reviewer"}
USAGE = {"prompt_tokens": 100, "completion_tokens": 50}


def delta(text=None, finish=None, **more):
    return {"choices": [{"index": 0, "delta": {"content": text, **more}, "finish_reason": finish}]}


def _text_of(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


class Exchange(BaseHTTPRequestHandler):
    """One request. A reply is a function that takes it and answers it."""

    disable_nagle_algorithm = True

    def do_POST(self):
        size = int(self.headers.get("Content-Length", 1))
        if len(sent := self.rfile.read(size)) < size:
            return  # Its sender was killed.
        self.body = json.loads(sent)
        said = self.body.get("messages") or self.body.get("input") or []
        self.prompt = "\n".join(_text_of(item.get("content") or "") for item in said)
        self.agent = next((agent for asked, agent in ASKED_FOR.items() if asked in self.prompt), "article")
        if named := re.match(r"You (?:run a (copy) desk|are the (\w+) agent)", self.prompt):
            self.agent = named[2] or "coordinator"
        with suppress(ConnectionError):
            self.server.answer(self)

    @property
    def results(self):
        """What the tools of the last step gave."""
        last = takewhile(lambda message: message["role"] == "tool", reversed(self.body["messages"]))
        return [message["content"] for message in last][::-1]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    def do_GET(self):
        self.server.fetched.append(self.path)
        with suppress(ConnectionError):
            self.server.pages.get(self.path.partition("?")[0], lambda _: self.begin(404))(self)

    def begin(self, status=200, content_type="text/event-stream", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def send(self, *chunks):
        self.wfile.write(b"".join(c if isinstance(c, bytes) else f"data: {json.dumps(c)}\n\n".encode() for c in chunks))

    def finish_with(self, text, finish="stop", usage=USAGE):
        last = [{"choices": [], "usage": usage}] if usage else []
        self.send(delta(text), delta(finish=finish), *last, b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


def says(content, finish="stop", usage=USAGE):
    def reply(exchange):
        exchange.begin()
        exchange.finish_with(json.dumps(content) if isinstance(content, dict) else content, finish, usage)

    return reply


def calls(*made, text=None):
    """Each is a tool's name and its arguments, which arrive in two pieces."""

    def reply(exchange):
        exchange.begin()
        exchange.send(delta(text))
        for index, (name, arguments) in enumerate(made):
            sent = arguments if isinstance(arguments, str) else json.dumps(arguments)
            first = {"index": index, "id": f"call-{index}", "function": {"name": name, "arguments": sent[:5]}}
            exchange.send(delta(tool_calls=[first]))
            exchange.send(delta(tool_calls=[{"index": index, "function": {"arguments": sent[5:]}}]))
        exchange.finish_with(None, "tool_calls")

    return reply


def streams(*chunks):
    def reply(exchange):
        exchange.begin()
        exchange.send(*chunks)

    return reply


def sends_json(body, status=200):
    def reply(exchange):
        exchange.begin(status, "application/json")
        exchange.send(json.dumps(body).encode())

    return reply


def fails(status, message, headers=None, **error):
    def reply(exchange):
        exchange.begin(status, "application/json", **headers or {})
        exchange.send(json.dumps({"error": {"message": message, **error}}).encode())

    return reply


class Held:
    """A reply that sends its beginning, and the rest when the test says so."""

    def __init__(self, beginning="", rest=BODY):
        self.beginning, self.rest = beginning, rest
        self.reached, self.release = threading.Event(), threading.Event()

    def __call__(self, exchange):
        exchange.begin()
        exchange.send(delta(self.beginning))
        self.reached.set()
        self.release.wait(100)
        exchange.finish_with(json.dumps(self.rest) if isinstance(self.rest, dict) else self.rest)


class MockModel(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.fetched, self.pages = [], [], {}
        self.usual = {"title": says({"titles": TITLES}), "outline": says(OUTLINE), "article": says(BODY)}
        self.usual |= {"reviewer": says({"findings": []}), "coordinator": says("Done.")}
        self._scripted = defaultdict(deque)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next(self, agent, *replies):
        """These come first, and then the usual reply again."""
        self._scripted[agent].extend(replies)

    def lists(self, *models):
        """Gives it a list of models. Each is a name, or a whole entry."""
        entries = [{"id": model} if isinstance(model, str) else model for model in models]
        self.pages["/v1/models"] = sends_json({"object": "list", "data": entries})

    def refuses(self, agent, refuse):
        """`refuse` looks at a request, and gives the reply that turns it down, if it does."""
        usual = self.usual[agent]
        self.usual[agent] = lambda exchange: (refuse(exchange) or usual)(exchange)

    def answer(self, exchange):
        self.requests.append(exchange)
        scripted = self._scripted[exchange.agent]
        (scripted.popleft() if scripted else self.usual[exchange.agent])(exchange)

    @property
    def calls(self):
        return [request.agent for request in self.requests]

    def asked(self, agent):
        return [request for request in self.requests if request.agent == agent]
