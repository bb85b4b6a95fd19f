"""An MCP server over HTTP whose replies a test writes as JSON, as a server in any language might send them."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Request(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server, method = self.server, message["method"]
        if not server.admits(self):
            self.reply(401, "Who are you?")
        elif "id" not in message:
            self.reply(202, "")
        elif method == "initialize":
            server.sessions += 1
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "scripted", "version": "1"}}
            self.reply(200, {"id": message["id"], "result": {"protocolVersion": "2025-06-18", **about}})
        elif method == "tools/list":
            tools = [{"name": name, "inputSchema": {"type": "object"}, **server.about_tools} for name in server.tools]
            self.reply(200, {"id": message["id"], "result": {"tools": tools}})
        elif method == "tools/call":
            server.called.append(name := message["params"]["name"])
            usual = 200, {"result": {"content": [{"type": "text", "text": f"This is {name}."}]}}
            status, body = server.replies.pop(0) if server.replies else usual
            self.reply(status, body if isinstance(body, str) else {"id": message["id"], **body})
        else:
            self.reply(200, {"id": message["id"], "error": {"code": -32601, "message": "Method not found"}})

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if isinstance(body, str) else "application/json")
        self.send_header("Mcp-Session-Id", str(self.server.sessions))
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps({"jsonrpc": "2.0", **body})).encode())

    def do_GET(self):
        self.reply(405, "")

    def do_DELETE(self):
        self.reply(200, "")

    def log_message(self, *_):
        pass


class ScriptedMcp(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Request)
        self.host = f"127.0.0.1:{self.server_port}"
        self.tools, self.about_tools, self.replies, self.called, self.sessions = ["get"], {}, [], [], 0
        self.admits = lambda _: True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
