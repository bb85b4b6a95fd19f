"""Runs the desk's processes, the people and the kills. The seed fixes every choice, though not the timing."""

import asyncio
import logging
import math
import random
import time
from contextlib import AsyncExitStack, suppress
from functools import partial

import httpx2
import psutil

from benchmarks.chaos.blog import Blog
from benchmarks.chaos.checker import Checker
from benchmarks.chaos.people import People
from benchmarks.chaos.provider import TroubledProvider
from benchmarks.chaos.witness import Witness
from benchmarks.harness import ROOT, code_of, http_client, scratch_desk
from copydesk.config import pid_files
from copydesk.temporal.connection import connect, target_of
from tests.support.waiting import until
from worker.embedded.ports import any_free

PARTS = ("worker", "api", "temporal")
_SECONDS_WITHOUT_PROGRESS = 180
_LONGEST_PAUSE = 15  # Longer than Temporal waits for a heartbeat.

log = logging.getLogger(__name__)


class Parts:
    def __init__(self, commands, break_gate, copies):
        self._commands, self.ports = commands, [any_free() for _ in range(copies)]
        self._worker_module = "benchmarks.chaos.broken_worker" if break_gate else "cli"
        self._processes, self._code = {}, ROOT

    def use_release(self, commit):
        self._code = code_of(commit, self._commands.home / "release")

    async def start_all(self):
        copies = range(len(self.ports))
        await asyncio.gather(*(self.start(part, copy) for part in ("api", "worker") for copy in copies))

    async def stop_for_an_upgrade(self):
        for process in self._processes.values():
            process.terminate()
        await asyncio.gather(*(process.wait() for process in self._processes.values()))
        self._code = ROOT

    async def start(self, part, copy):
        serve = partial(self._commands.serve, PYTHONPATH=str(self._code))
        if part == "worker":
            self._processes[part, copy], _ = await serve("worker", module=self._worker_module)
        elif part == "api":
            self._processes[part, copy], _ = await serve("api", "--port", self.ports[copy])
        else:  # The desk starts its own Temporal again.
            async with http_client(f"http://127.0.0.1:{self.ports[0]}") as http:

                async def is_healthy():
                    with suppress(httpx2.TransportError):
                        return (await http.get("/healthz")).is_success

                await until(is_healthy, _SECONDS_WITHOUT_PROGRESS)

    async def pause(self, part, copy, seconds):
        paused = pid_files.first(self._commands.desk, part) if part == "temporal" else self._processes[part, copy]
        process = psutil.Process(paused.pid)
        process.suspend()
        try:
            await asyncio.sleep(seconds)
        finally:
            process.resume()

    async def kill(self, part, copy):
        if part == "temporal":
            server = pid_files.first(self._commands.desk, "temporal")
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


async def run_storm(
    seed, articles, kills, break_gate=False, postgres=None, *, troubled=False, pauses=0, release=None, wordpress=None
):
    """A summary, and the violations. On PostgreSQL there are two workers and two APIs.

    With `release`, that commit runs the first half. With `wordpress`, each article is to go there.
    """
    copies, database = (2, {"COPYDESK_DATABASE_URL": postgres.new_database()}) if postgres else (1, {})
    chance, witness = random.Random(seed), Witness()
    victims = [PARTS[number % len(PARTS)] for number in range(kills)]
    chance.shuffle(victims)
    waves = max(kills, 1)
    paused = {wave: PARTS[number % len(PARTS)] for number, wave in enumerate(chance.sample(range(waves), pauses))}
    blog = wordpress and Blog(wordpress, seed)
    async with scratch_desk(**database) as (commands, model), AsyncExitStack() as stack:
        if blog:
            stack.enter_context(blog.as_the_destination_of(commands))
        model.usual = dict.fromkeys(
            model.usual, TroubledProvider(seed, witness) if troubled else witness.answer_as_the_model
        )
        parts = Parts(commands, break_gate, copies)
        if release:
            parts.use_release(release)
            witness.upgraded_at = math.inf
        await parts.start_all()
        temporal = await connect(commands.desk, target_of(commands.desk))

        apis = [await stack.enter_async_context(http_client(f"http://127.0.0.1:{port}")) for port in parts.ports]
        stories = []
        for wave in range(waves):  # New articles before each kill, so that every kill finds work under way.
            for number in range(wave, articles, waves):
                people = People(number, seed, _AnyOf(apis, chance), temporal, commands.desk.output.root, witness)
                stories.append(asyncio.create_task(people.see_it_through(blog)))
            await asyncio.sleep(chance.uniform(0.1, 3))
            if release and wave == waves // 2:
                await parts.stop_for_an_upgrade()
                witness.upgraded_at = time.monotonic()
                await parts.start_all()
            if wave in paused:
                began = time.monotonic()
                await parts.pause(paused[wave], wave % copies, chance.uniform(1, _LONGEST_PAUSE))
                witness.pauses.append((paused[wave], began, time.monotonic()))
                await asyncio.sleep(chance.uniform(0.1, 3))
            log.info("Wave %d of %d; %d articles have ended.", wave + 1, waves, sum(each.done() for each in stories))
            for victim in victims[wave : wave + 1]:
                witness.kills.append((victim, time.monotonic()))
                await parts.kill(victim, copy := wave % copies)
                await parts.start(victim, copy)
        stuck = await _those_that_never_end(stories)

        async def temporal_is_quiet():  # A run answers its last signals after the record shows it closed.
            return (await temporal.count_workflows("ExecutionStatus = 'Running'")).count <= len(stuck)

        await until(temporal_is_quiet, _SECONDS_WITHOUT_PROGRESS)
        checker = Checker(commands.desk, witness, copies)
        summary, violations = checker.summary(), list(checker.violations(articles))
        if blog:
            await blog.read()
            summary, violations = f"{summary}\n{blog.summary()}", [*violations, *blog.violations(checker)]
        if (verified := await commands("verify")).code:
            violations.append(verified.complaint)
        return summary, violations
