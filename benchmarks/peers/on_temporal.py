from contextlib import asynccontextmanager
from pathlib import Path

from temporalio import activity
from temporalio.testing import WorkflowEnvironment
from temporalio.worker import Worker

from benchmarks.peers.steps import Steps
from benchmarks.peers.textbook_workflow import Textbook
from cli.ui.terminal import Terminal
from copydesk.desk import Desk
from worker.embedded import programs


def activities_of(steps):
    @activity.defn
    async def titles(brief):
        return await steps.titles(brief)

    @activity.defn
    async def outline(brief):
        return await steps.outline(brief)

    @activity.defn
    async def article(brief, outline):
        return await steps.article(brief, outline)

    @activity.defn
    async def write(title, text):
        return steps.write(title, text)

    return [titles, outline, article, write]


class Contender:
    def __init__(self, client):
        self._client = client

    async def to_the_last_gate(self, brief, title):
        self._last = handle = await self._client.start_workflow(Textbook.run, brief, id=title, task_queue="peer")
        await handle.execute_update(Textbook.offered)
        await handle.execute_update(Textbook.pick, title)
        return handle

    async def approve(self, handle):
        await handle.signal(Textbook.approve)
        return Path(await handle.result())

    async def history_events(self):
        return (await self._last.describe()).history_length


@asynccontextmanager
async def contender(url, folder):
    program = await programs.find_or_install("temporal", Desk(folder, {}), Terminal(as_json=True))
    options = {"dev_server_existing_path": program, "dev_server_database_filename": str(folder / "temporal.db")}
    async with (
        await WorkflowEnvironment.start_local(**options, dev_server_log_level="never") as server,
        Worker(server.client, task_queue="peer", workflows=[Textbook], activities=activities_of(Steps(url, folder))),
    ):
        yield Contender(server.client)
