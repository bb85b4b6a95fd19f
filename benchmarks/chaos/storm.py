"""Runs the desk's processes, the people and the kills. The seed fixes every choice, though not the timing."""

import asyncio
import random
import time
from contextlib import AsyncExitStack

from benchmarks.chaos.checker import Checker
from benchmarks.chaos.people import People
from benchmarks.chaos.witness import Witness
from benchmarks.harness import http_client, scratch_desk
from copydesk import running
from copydesk.temporal import connect, target_of
from tests.support.waiting import until
from worker.embedded.ports import any_free

PARTS = ("worker", "api", "temporal")
_SECONDS_WITHOUT_PROGRESS = 60


class Parts:
    def __init__(self, commands, break_gate, copies):
        self._commands, self.ports = commands, [any_free() for _ in range(copies)]
        self._worker_module = "benchmarks.chaos.broken_worker" if break_gate else "cli"
        self._processes = {}

    async def start(self, part, copy):
        if part == "worker":
            self._processes[part, copy], _ = await self._commands.serve("worker", module=self._worker_module)
        elif part == "api":
            self._processes[part, copy], _ = await self._commands.serve("api", "--port", self.ports[copy])
        else:  # The desk starts its own Temporal again.
            async with http_client(f"http://127.0.0.1:{self.ports[0]}") as http:

                async def is_healthy():
                    return (await http.get("/healthz")).is_success

                await until(is_healthy)

    async def kill(self, part, copy):
        if part == "temporal":
            server = running.first(self._commands.desk, "temporal")
            server.process().kill()
            await until(lambda: server.process() is None)
        else:
            self._processes[part, copy].kill()
            await self._processes[part, copy].wait()


class _AnyOf:
    """As a load balancer, it sends each request to either API."""

    def __init__(self, apis, chance):
        self._apis, self._chance = apis, random.Random(chance.random() if apis[1:] else 0)

    def __getattr__(self, method):
        return getattr(self._chance.choice(self._apis), method)


async def _those_that_never_end(stories):
    while stories:
        ended, stories = await asyncio.wait(stories, timeout=_SECONDS_WITHOUT_PROGRESS, return_when="FIRST_COMPLETED")
        for story in ended:
            story.result()
        if not ended:
            break
    for story in stories:
        story.cancel()
    return stories


async def run_storm(seed, articles, kills, break_gate=False, postgres=None):
    """A summary, and the violations. On PostgreSQL there are two workers and two APIs."""
    copies, database = (2, {"COPYDESK_DATABASE_URL": postgres.new_database()}) if postgres else (1, {})
    chance, witness = random.Random(seed), Witness()
    victims = [PARTS[number % len(PARTS)] for number in range(kills)]
    chance.shuffle(victims)
    async with scratch_desk(**database) as (commands, model):
        model.usual = dict.fromkeys(model.usual, witness.answer_as_the_model)
        parts = Parts(commands, break_gate, copies)
        await asyncio.gather(*(parts.start(part, copy) for part in ("api", "worker") for copy in range(copies)))
        temporal = await connect(commands.desk, target_of(commands.desk))

        async with AsyncExitStack() as stack:
            apis = [await stack.enter_async_context(http_client(f"http://127.0.0.1:{port}")) for port in parts.ports]
            stories, waves = [], max(kills, 1)
            for wave in range(waves):  # New articles before each kill, so that every kill finds work under way.
                for number in range(wave, articles, waves):
                    people = People(number, seed, _AnyOf(apis, chance), temporal, commands.desk.output.root, witness)
                    stories.append(asyncio.create_task(people.see_it_through()))
                await asyncio.sleep(chance.uniform(0.1, 3))
                for victim in victims[wave : wave + 1]:
                    witness.kills.append((victim, time.monotonic()))
                    await parts.kill(victim, copy := wave % copies)
                    await parts.start(victim, copy)
            stuck = await _those_that_never_end(stories)

        async def temporal_is_quiet():  # A run answers its last signals after the record shows it closed.
            return (await temporal.count_workflows("ExecutionStatus = 'Running'")).count <= len(stuck)

        await until(temporal_is_quiet)
        checker = Checker(commands.desk, witness)
        violations = list(checker.violations(articles))
        if (verified := await commands("verify")).code:
            violations.append(verified.complaint)
        return checker.summary(), violations
