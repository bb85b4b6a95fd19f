"""Imports the local models into each Ollama that is named, such as 0.9.6, and asks each for a reply.

Qwen3 is a tiny file of its architecture, and the two SmolLM2 are the real weights, which are downloaded once.
Everything goes into a temporary cache. A version outside the tested range is tried too, so that the range can be moved.
"""

import asyncio
import os
import shutil
import sys
import tempfile
from contextlib import aclosing
from pathlib import Path
from unittest.mock import patch

import rattler

from activities.model.probe import probe
from activities.model.provider import Provider
from cli.ui.terminal import Terminal
from copydesk.config.agent import load_agent
from copydesk.config.local_models import CATALOGUE, DEFAULT
from copydesk.desk import Desk
from copydesk.errors import DeskError
from tests.support.tiny_qwen3 import write_tiny_qwen3
from worker.embedded import cache, model_download, programs, servers

DOWNLOAD = model_download._download
PROBED_CALL = '\n{"name": "get_time", "arguments": {"city": "Paris"}}\n'


def from_kept_copy(kept):
    def download(model, hub, folder, narrator):
        if not (kept / model.name).exists():
            (kept / model.name).mkdir(parents=True)
            if model == DEFAULT:
                write_tiny_qwen3(kept / model.name / model.weights, PROBED_CALL)
            else:
                DOWNLOAD(model, hub, kept / model.name, narrator)
        shutil.copytree(kept / model.name, folder, copy_function=os.link)

    return download


async def trial(model, home):
    """The tiny Qwen3 can only call a tool, and SmolLM2 can do all but that."""
    desk, is_tiny = Desk(home, {"COPYDESK_MODEL": model.name}), model == DEFAULT
    try:
        await servers.ensure_model(desk, Terminal(as_json=False))
        async with aclosing(Provider()) as provider:
            agent = load_agent(desk, "title")
            abilities = await probe(provider, agent, needs_json=not is_tiny, needs_tools=is_tiny)
    except DeskError as error:
        return [], [error.detail]
    finally:
        await servers.stop_if_unused(desk)
    return abilities.shown, abilities.warnings


async def install(version, prefix):
    wanted = [f"ollama =={version} cpu*"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, target_prefix=prefix, show_progress=False)
    return str(prefix / "bin" / "ollama")


async def main(versions):
    all_passed = True
    with tempfile.TemporaryDirectory() as scratch:
        download = from_kept_copy(Path(scratch, "weights"))
        for version in versions:
            home = Path(scratch, version)
            program = await install(version, home / "program")
            with (
                patch.object(cache, "user_cache_path", return_value=home / "cache"),
                patch.object(programs, "find", return_value=program),
                patch.object(model_download, "_download", download),
            ):
                for model in CATALOGUE.values():
                    shown, problems = await trial(model, home)
                    all_passed = all_passed and not problems
                    print(version, model.name, "FAIL" if problems else "ok", ", ".join(shown), *problems, flush=True)
            shutil.rmtree(home)
    return all_passed


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(sys.argv[1:])) if sys.argv[1:] else __doc__)
