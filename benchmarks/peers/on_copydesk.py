from contextlib import aclosing, asynccontextmanager

from benchmarks.harness import ROOT, decide, http_client, rested, start
from copydesk.temporal import connection
from tests.support.commands import Commands


class Contender:
    def __init__(self, http, desk):
        self._http, self._desk = http, desk
        self.late_verdicts = 0  # Decisions that were answered with 202.
        http.event_hooks["response"] = [self._count_if_late]

    async def _count_if_late(self, response):
        self.late_verdicts += response.status_code == 202

    async def to_the_last_gate(self, brief, title):
        run = await rested(self._http, await start(self._http, brief=brief))
        await decide(self._http, run, "pick", title=title)
        self._last = await rested(self._http, run)
        return self._last

    async def approve(self, run):
        await decide(self._http, run, "approve")
        return self._desk.output.root / (await rested(self._http, run))["file"]["path"]

    async def history(self):
        client = await connection.connect(self._desk, connection.target_of(self._desk))
        handle = client.get_workflow_handle(self._last["id"])
        await handle.result()
        return (await handle.fetch_history()).events

    async def history_events(self):
        return len(await self.history())


@asynccontextmanager
async def contender(url, folder, module="cli", **more):
    variables = {"OPENAI_BASE_URL": url, "COPYDESK_MODEL": "mock", "PYTHONPATH": str(ROOT)} | more
    async with aclosing(Commands(folder, **variables)) as commands:
        _, desk = await commands.serve("up", "--port", 0, module=module)
        async with http_client(desk.address) as http:
            yield Contender(http, commands.desk)
