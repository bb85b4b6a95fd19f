"""A desk inside the test's own process: the real API on a socket, and a worker that a test can stop."""

import asyncio
import json
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from uuid import uuid4

import httpx2

from api.server import Server, address_of, listen
from copydesk.client import Copydesk
from copydesk.desk import Desk
from copydesk.record import users
from tests.support.mock_model import calls
from tests.support.waiting import until
from worker.notices.notifier import Notifier
from worker.sweeper import Sweeper
from worker.wiring import STRICT_SANDBOX, built_worker

KEY = "sk-test-0123456789abcdef"


class Bench(AsyncExitStack):
    def __init__(self, home, temporal_address, model):
        super().__init__()
        self.home, self.output, self.model = home, home / "output", model
        self.variables = {
            "TEMPORAL_ADDRESS": temporal_address,
            "COPYDESK_TASK_QUEUE": f"test-{uuid4()}",
            "OPENAI_BASE_URL": model.url,
            "OPENAI_API_KEY": KEY,
            "COPYDESK_MODEL": "mock",
        }
        self.desk = Desk(home, self.variables)
        self._worker = AsyncExitStack()

    async def open(self):
        self.configure("")
        self.client = Copydesk(self.desk)
        self.push_async_callback(self.client.aclose)
        self.temporal, _ = await self.client.dispatcher.connect()
        self.sweeper = Sweeper(self.client.record, self.client.dispatcher)
        listener = self.enter_context(await listen(self.client, "127.0.0.1", 0))
        self.url, server = address_of(listener), Server(self.client)
        serving = asyncio.create_task(server.serve([listener]))
        self.push_async_callback(asyncio.wait, [serving])
        self.callback(setattr, server, "should_exit", True)
        http = httpx2.AsyncClient(base_url=self.url, timeout=60, trust_env=False, verify=False)
        self.http = await self.enter_async_context(http)
        self.push_async_callback(self.stop_worker)
        await self.start_worker()

    def configure(self, toml):
        drain = "" if "drain_seconds" in toml else "drain_seconds = 0\n"
        (self.home / "copydesk.toml").write_text(drain + toml, encoding="utf-8")

    async def start_worker(self, **options):
        worker = await self._worker.enter_async_context(built_worker(self.client, sandbox=STRICT_SANDBOX, **options))
        working = asyncio.create_task(worker.run())
        self._worker.push_async_callback(asyncio.wait, [working])
        self._worker.push_async_callback(worker.shutdown)
        await until(lambda: worker.is_running)

    def start_notifier(self):
        sending = asyncio.create_task(Notifier(self.desk, self.client.record).keep_sending())
        self.push_async_callback(asyncio.wait, [sending])
        self.callback(sending.cancel)

    async def stop_worker(self):
        async with asyncio.timeout(90):  # A worker that hangs is then named, which the test's own timeout cannot do.
            await self._worker.aclose()

    async def user(self, name, role):
        return {"Authorization": f"Bearer {await self.client.record.write(users.add, name, role)}"}

    async def start(self, brief="Tea", headers=None, **fields):
        response = await self.http.post("/v1/runs", json={"brief": brief, **fields}, headers=headers)
        assert response.status_code == 201, response.text
        return response.json()

    async def chat(self, message="Go on", headers=None, **fields):
        """A new chat, once it rests."""
        response = await self.http.post("/v1/chats", json={"message": message, **fields}, headers=headers)
        assert response.status_code == 201, response.text
        return await self.rested(response.json())

    async def say(self, chat, message="Go on", headers=None):
        response = await self.http.post(f"/v1/chats/{chat['id']}/messages", json={"message": message}, headers=headers)
        assert response.status_code == 201, response.text
        return await self.rested(chat)

    async def told(self, *made, **fields):
        """What the coordinator is told, when it makes these calls in a new chat and nobody is asked."""
        self.model.next("coordinator", calls(*made))
        assert (await self.chat(**fields))["reply"] == "Done."
        return self.model.asked("coordinator")[-1].results

    async def read(self, run, wait=0):
        return (await self.client.get(run["id"], wait)).model_dump(mode="json")

    async def rested(self, run):
        run = await self.read(run, wait=50)
        assert run["status"] != "working", run
        return run

    async def reaches(self, run, status):
        async def is_there():
            return now if (now := await self.read(run))["status"] == status else None

        return await until(is_there)

    async def next_gate(self, run):
        async def has_moved():
            now = await self.read(run)
            return now if now["gate"] and now["gate"]["id"] != run["gate"]["id"] else None

        return await until(has_moved)

    async def at_title(self, **fields):
        run = await self.rested(await self.start(**fields))
        assert run["gate"]["kind"] == "title", run
        return run

    async def at_write(self, **fields):
        run = await self.rested(await self.start(**{"title": "Leaf and water"} | fields))
        assert run["gate"]["kind"] == "write", run
        return run

    async def halted(self, **fields):
        run = await self.rested(await self.start(**{"auto_title": True} | fields))
        assert run["status"] == "halted", run
        return run

    async def decide(self, run, action, headers=None, **fields):
        decision = {"gate": run["gate"]["id"], "action": action, "approver": "li"} | fields
        return await self.http.post(f"/v1/runs/{run['id']}/decisions", json=decision, headers=headers)

    async def answer(self, run, action, headers=None, **fields):
        """Makes a decision that must count, and gives the run once it rests again."""
        response = await self.decide(run, action, headers, **fields)
        assert response.status_code == 200, response.text
        return await self.rested(run)

    def handle(self, run):
        return self.temporal.get_workflow_handle(run["id"])

    async def signal(self, run, action, **fields):
        await self.handle(run).signal(
            "decide", {"gate": run["gate"]["id"], "action": action, "approver": "li"} | fields
        )

    async def deadline_passes(self, run):
        """Until Temporal's own timer has fired, which it does with no worker too."""

        async def has_fired():
            return '"timerFiredEventAttributes"' in (await self.handle(run).fetch_history()).to_json()

        await until(has_fired)
        assert datetime.now(UTC) >= datetime.fromisoformat(run["gate"]["expires_at"])

    async def audit(self, run):
        return [entry.model_dump(mode="json") for entry in (await self.client.audit(run["id"], limit=1000)).items]

    async def outcomes(self, run):
        return [(entry["action"], entry["code"] or entry["outcome"]) for entry in await self.audit(run)]

    def sql(self, query, *parameters):
        with self.client.record.transaction(write=not query.startswith("SELECT")) as db:
            found = db.exec_driver_sql(
                query.replace("%", "%%").replace("?", "%s") if self.desk.database_url else query, parameters
            )
            return [tuple(row) for row in found] if found.returns_rows else []

    def events(self, run, *types):
        rows = self.sql("SELECT type, CAST(data AS TEXT) FROM events WHERE run = ? ORDER BY id", run["id"])
        return [(kind, json.loads(data)) for kind, data in rows if kind in types]

    def shown_text(self, run):
        """What a reader of the event stream has on their screen."""
        text = ""
        for kind, data in self.events(run, "text", "text_reset"):
            text = text + data["text"] if kind == "text" else ""
        return text

    def files(self):
        return sorted(path.relative_to(self.output).as_posix() for path in self.output.rglob("*") if path.is_file())


def refusal(response):
    assert response.headers["content-type"] == "application/problem+json", response.text
    return response.status_code, response.json()["code"]
