"""Where notices go in tests: a mock of any web service, and a real SMTP server. Both are on loopback."""

import json
import threading
from base64 import b64decode
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import requests
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from worker.embedded import ports


class Request(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        status, reply = self.server.reply(self)
        if status is None:
            return  # It hangs up with no answer.
        self.send_response(status)
        self.end_headers()
        self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)).encode())

    do_GET = do_HEAD = do_POST  # noqa: N815

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def login(self):
        return b64decode(self.headers["Authorization"].split()[1]).decode()

    def log_message(self, *_):
        pass


class WebService(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Request)
        self.host = f"127.0.0.1:{self.server_port}"
        self.requests = []
        self.reply = lambda _: (200, "")


@contextmanager
def running_service():
    with WebService() as service:
        threading.Thread(target=service.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()


@contextmanager
def web_service(monkeypatch):
    """Apprise has the services' real hosts built in, so every request is turned to this mock before it is sent."""
    plain_send = requests.adapters.HTTPAdapter.send

    def send_to_the_mock(adapter, request, **options):
        request.url = urlsplit(request.url)._replace(scheme="http", netloc=service.host).geturl()
        return plain_send(adapter, request, **options | {"proxies": {}})

    with running_service() as service:
        monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send_to_the_mock)
        yield service


class MailServer:
    def __init__(self, **options):
        self.user, self.password, self.logins, self.mails = "desk", "plain", [], []
        self.host = f"127.0.0.1:{(port := ports.any_free())}"
        self._controller = Controller(
            self, "127.0.0.1", port, server_hostname="localhost", authenticator=self._check, **options
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    def _check(self, server, session, envelope, mechanism, given):
        self.logins.append(login := (given.login.decode(), given.password.decode()))
        return AuthResult(success=login == (self.user, self.password), handled=False)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"
