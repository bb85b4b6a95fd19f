from contextlib import asynccontextmanager
from pathlib import Path

from dbos import DBOS

from benchmarks.peers.steps import Steps

DAY = 24 * 3600
POLL_SECONDS = 0.1  # On SQLite it polls. Its default of a second would make this a measure of sleep.


def workflow_of(steps):
    @DBOS.step()
    async def ask(step, *arguments):
        return await getattr(steps, step)(*arguments)

    @DBOS.step()
    async def write(title, text):
        return steps.write(title, text)

    @DBOS.workflow()
    async def pipeline(brief):
        await DBOS.set_event_async("titles", await ask("titles", brief))
        title = await DBOS.recv_async("title", DAY)
        text = await ask("article", brief, await ask("outline", brief))
        await DBOS.set_event_async("draft", text)
        return await write(title, text) if await DBOS.recv_async("approval", DAY) else None

    return pipeline


class Contender:
    def __init__(self, pipeline):
        self._pipeline = pipeline

    async def to_the_last_gate(self, brief, title):
        handle = await DBOS.start_workflow_async(self._pipeline, brief)
        await DBOS.get_event_async(handle.workflow_id, "titles", DAY)
        await DBOS.send_async(handle.workflow_id, title, "title")
        await DBOS.get_event_async(handle.workflow_id, "draft", DAY)
        return handle

    async def approve(self, handle):
        await DBOS.send_async(handle.workflow_id, True, "approval")
        return Path(await handle.get_result())

    async def history_events(self):
        return None


@asynccontextmanager
async def contender(url, folder):
    config = {"name": "peer", "system_database_url": f"sqlite:///{folder}/dbos.db", "log_level": "ERROR"}
    DBOS(config=config | {"notification_listener_polling_interval_sec": POLL_SECONDS})
    pipeline = workflow_of(Steps(url, folder))
    DBOS.launch()
    yield Contender(pipeline)
    DBOS.destroy()
