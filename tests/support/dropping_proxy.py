"""A proxy on loopback that passes each request on, and then may hang up without its answer."""

import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class _Request(BaseHTTPRequestHandler):
    def do_POST(self):
        self.arrived_at = datetime.now(UTC)
        size = int(self.headers.get("Content-Length", 0))
        self.body = self.rfile.read(size)
        if len(self.body) < size:
            return  # Its sender was killed.
        self.route = parse_qs(urlsplit(self.path).query).get("rest_route", [""])[0].removeprefix("/wp/v2/")
        upstream = HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path, self.body, dict(self.headers) | {"Host": self.server.upstream})
        with upstream.getresponse() as answer, suppress(ConnectionError):
            self.answer = answer.read()
            if not self.server.drops(self):
                self.send_response(answer.status)
                self.end_headers()
                self.wfile.write(self.answer)
        upstream.close()

    do_GET = do_DELETE = do_POST  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def dropping_proxy(url, drops):
    """Gives its own address. `drops` is asked about each request once it has had its effect."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Request) as proxy:
        proxy.upstream, proxy.drops = urlsplit(url).netloc, drops
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()
