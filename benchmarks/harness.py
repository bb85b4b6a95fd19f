"""What the benchmarks share: a scratch desk on the mock model, and one way to report."""

import compileall
import io
import os
import statistics
import subprocess
import tarfile
import tempfile
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

import httpx2

from tests.support.commands import Commands
from tests.support.mock_model import MockModel

ROOT = Path(__file__).parents[1]
RELEASE = "32e9eda"
PACKAGES = ("activities", "api", "cli", "copydesk", "worker", "workflows")


@asynccontextmanager
async def scratch_desk(**more):
    with tempfile.TemporaryDirectory(prefix="copydesk-") as home, MockModel() as model:
        variables = {"OPENAI_BASE_URL": model.url, "COPYDESK_MODEL": "mock", "PYTHONPATH": str(ROOT)}
        async with aclosing(Commands(Path(home), **variables | more)) as commands:
            yield commands, model


def code_of(commit, folder):
    """A release's code, to run on the packages that are installed. Returns its PYTHONPATH."""
    archive = subprocess.run(["git", "archive", commit, *PACKAGES], cwd=ROOT, check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    compileall.compile_dir(folder, quiet=1)
    return os.pathsep.join([str(folder), str(ROOT)])


def http_client(address):
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=10)  # Long polls must not queue here.
    return httpx2.AsyncClient(base_url=address, timeout=70, limits=limits, trust_env=False, verify=False)


async def rested(http, run):
    return (await http.get(f"/v1/runs/{run['id']}", params={"wait": 50})).raise_for_status().json()


async def start(http, **request):
    return (await http.post("/v1/runs", json={"brief": "Tea", **request})).raise_for_status().json()


async def decide(http, run, action, **fields):
    decision = {"gate": run["gate"]["id"], "action": action, "approver": "benchmark", **fields}
    while (answer := await http.post(f"/v1/runs/{run['id']}/decisions", json=decision)).status_code == 202:
        pass  # The worker is over 5 s behind. A repeat waits for the same verdict.
    return answer.raise_for_status()


def report(what, seconds, target, *, judged_by=statistics.median):
    """Prints one line, and says whether the target was met."""
    met = judged_by(seconds) < target
    print(
        f"{what}: median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s, of {len(seconds)}; "
        f"target {target} s {'met' if met else 'MISSED'}",
        flush=True,
    )
    return met
