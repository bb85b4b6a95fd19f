"""An MCP server for tests: notes as files in a folder. Each call is logged there, so a test can count them."""

import os
import sys
from pathlib import Path

import anyio
from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

FOLDER = Path("shelf")
server = MCPServer("shelf", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def matching(pattern: str = "*") -> str:
    return ", ".join(sorted(file.name for file in FOLDER.glob(pattern))) or "nothing"


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def whoami() -> str:
    raise ToolError(f"The key {os.environ.get('SHELF_KEY')} is refused; {os.environ.get('OPENAI_API_KEY')}")


@server.tool(annotations=ToolAnnotations(read_only_hint=False))
async def add(name: str) -> str:
    with (FOLDER / name).open("a") as file:
        file.write("added\n")
    while name == "slow" and not (FOLDER / "go").exists():  # noqa: ASYNC110
        await anyio.sleep(0.02)
    if name == "fatal":
        os._exit(1)
    return f"Added {name}."


@server.tool(annotations=ToolAnnotations(destructive_hint=True))
def remove(pattern: str) -> str:
    for file in FOLDER.glob(pattern):
        file.unlink()
    return "Removed."


@server.tool(name="进程")
def process_id(refuse: bool = False) -> int:
    if refuse:
        raise MCPError(-32000, f"Process {os.getpid()} refuses {os.environ.get('SHELF_KEY')}")
    return os.getpid()


if __name__ == "__main__":
    server.run(*(["streamable-http"] if sys.argv[1:] else []), **({"port": int(sys.argv[1])} if sys.argv[1:] else {}))
