"""Running the real `copydesk` command, as a person would."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from subprocess import PIPE

from copydesk.config import pid_files
from copydesk.desk import Desk
from tests.support.waiting import until
from worker.embedded.processes import plain_environment


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def complaint(self):
        """The last thing said on standard error."""
        return self.err.strip().splitlines()[-1]


class Screen:
    def __init__(self, descriptor, process):
        self._descriptor, self.process = descriptor, process
        self.shown, self._answered_up_to = bytearray(), 0

    def read(self):
        self.shown.extend(os.read(self._descriptor, 65536))

    async def answer(self, prompt, line):
        await until(lambda: prompt.encode() in self.shown[self._answered_up_to :])
        self._answered_up_to = len(self.shown)
        os.write(self._descriptor, f"{line}\n".encode())


class Commands:
    def __init__(self, home, **variables):
        self.home, self.desk = home, Desk(home, variables)
        self.variables = {"COPYDESK_HOME": str(home), "LOGNAME": "li", **variables}
        self._started = []

    def environment(self, changes):
        merged = plain_environment() | self.variables | changes
        return {name: value for name, value in merged.items() if value is not None}

    async def spawn(self, *arguments, module="cli", stdin=PIPE, stdout=PIPE, stderr=PIPE, **variables):
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", module, *map(str, arguments)),
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=self.home,
            env=self.environment(variables),
        )
        self._started.append(process)
        return process

    async def __call__(self, *arguments, typed="", **variables):
        process = await self.spawn(*arguments, **variables)
        out, err = await process.communicate(typed.encode())
        result = Result(process.returncode, out.decode(errors="replace"), err.decode(errors="replace"))
        assert "Traceback" not in result.err, result.err
        return result

    @asynccontextmanager
    async def on_a_terminal(self, *arguments, **variables):
        ours, theirs = os.openpty()
        process = await self.spawn(*arguments, stdin=theirs, stdout=theirs, stderr=theirs, TERM="xterm", **variables)
        screen = Screen(ours, process)
        asyncio.get_running_loop().add_reader(ours, screen.read)
        try:
            yield screen
        finally:
            asyncio.get_running_loop().remove_reader(ours)
            os.close(ours)
            os.close(theirs)

    async def serve(self, *arguments, **variables):
        """Starts `up`, `worker` or `api`, and gives its process and announcement once it is ready."""
        with (self.home / "parts.log").open("ab") as log:
            process = await self.spawn(*arguments, stdout=log, stderr=log, **variables)

        def ready():
            assert process.returncode is None, (self.home / "parts.log").read_text()
            parts = pid_files.alive(self.desk, *pid_files.OWN_PARTS)
            return next((part for part in parts if part.pid == process.pid and part.ready), None)

        return process, await until(ready, 90)

    async def aclose(self):
        """Ends what these commands started, and nothing else."""
        for process in self._started:
            if process.returncode is None:
                process.kill()
            await process.wait()
        for part in pid_files.alive(self.desk, *pid_files.OWN_PARTS, *pid_files.SERVERS):
            if part.pid != os.getpid():
                part.stop(0)
