"""What making a stored desk and opening one share."""

import sys
from pathlib import Path

from tests.support.bench import Bench

# A stored desk names its MCP server by these, since paths differ between machines.
SHELF_VARIABLES = {"SHELF_PYTHON": sys.executable, "SHELF_SERVER": str(Path(__file__).with_name("shelf_server.py"))}


class OverHttp(Bench):
    """The bench's ways of driving a desk, on one that the real command runs."""

    def __init__(self, http, model):
        self.http, self.model = http, model

    async def read(self, run, wait=0):
        return (await self.http.get(f"/v1/runs/{run['id']}", params={"wait": wait})).json()
