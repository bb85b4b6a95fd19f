from contextlib import aclosing, asynccontextmanager

from benchmarks.harness import ROOT, decide, http_client, rested, start
from copydesk.temporal import connection
from tests.support.commands import Commands


class Contender:
    def __init__(self, http, desk):
        self._http, self._desk = http, desk

    async def to_the_last_gate(self, brief, title):
        run = await rested(self._http, await start(self._http, brief=brief))
        await decide(self._http, run, "pick", title=title)
        self._last = await rested(self._http, run)
        return self._last

    async def approve(self, run):
        await decide(self._http, run, "approve")
        return self._desk.output.root / (await rested(self._http, run))["file"]["path"]

    async def history_events(self):
        client = await connection.connect(self._desk, connection.target_of(self._desk))
        handle = client.get_workflow_handle(self._last["id"])
        await handle.result()
        return (await handle.describe()).history_length


@asynccontextmanager
async def contender(url, folder, **more):
    async with aclosing(
        Commands(folder, OPENAI_BASE_URL=url, COPYDESK_MODEL="mock", PYTHONPATH=str(ROOT), **more)
    ) as commands:
        _, desk = await commands.serve("up", "--port", 0)
        async with http_client(desk.address) as http:
            yield Contender(http, commands.desk)
