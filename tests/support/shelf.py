"""How a test reaches the MCP server in `shelf_server.py`."""

import json
import sys
from pathlib import Path

from tests.support.mock_model import calls

SERVER = str(Path(__file__).with_name("shelf_server.py"))
STDIO = f"command = {json.dumps(sys.executable)}\nargs = [{json.dumps(SERVER)}]\n"


async def at_gate(bench, tool, **arguments):
    bench.model.next("coordinator", calls((tool, arguments)))
    chat = await bench.chat()
    assert (chat["gate"] or {}).get("kind") == "tool", bench.model.requests[-1].results
    return chat
