"""Choosing the local model, fetching it from Hugging Face, and importing it into Ollama."""

import asyncio
import logging
import shutil
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import huggingface_hub
from filelock import AsyncFileLock
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import disable_progress_bars

from copydesk.addresses import public_form
from copydesk.agents.local_models import CATALOGUE, DEFAULT, FALLBACK, LocalModel
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.text import excerpt
from worker.embedded import ollama, ports, processes, programs
from worker.embedded.cache import cache_folder
from worker.embedded.narrator import Narrator

_HUB = "https://huggingface.co"
_ASK_ABOVE_GIGABYTES = 0.5

logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


async def ready_model(desk: Desk, narrator: Narrator) -> LocalModel:
    variables = desk.variables()
    hub = variables.get("HF_ENDPOINT", _HUB).rstrip("/")
    model = CATALOGUE.get(variables.get("COPYDESK_MODEL", "")) or _default_or_fallback(hub)
    if ollama.has(model):
        return model
    question = f"No model is set. Download {model.repository} ({model.gigabytes} GB) to run on this computer?"
    if narrator.interactive and model.gigabytes > _ASK_ABOVE_GIGABYTES and not narrator.confirm(question, default=True):
        raise Unavailable("no_model", "Nothing was downloaded; run `copydesk init` to use a provider instead.")
    program = await programs.find_or_install("ollama", desk, narrator)
    async with AsyncFileLock(cache_folder("models") / "import.lock"):
        if not ollama.has(model):
            folder = cache_folder("downloads") / model.name
            _download(model, hub, folder, narrator)
            narrator.say(f"Importing {model.name} into Ollama, which takes about half a minute.")
            await _import(program, model, folder, desk.folder("logs") / "ollama.log")
            shutil.rmtree(folder)
    return model


def _default_or_fallback(hub: str) -> LocalModel:
    if ollama.has(DEFAULT):
        return DEFAULT
    try:
        url = huggingface_hub.hf_hub_url(DEFAULT.repository, DEFAULT.weights, endpoint=hub)
        huggingface_hub.get_hf_file_metadata(url, timeout=10, endpoint=hub)
    except (httpx2.HTTPError, OSError) as error:
        refused = isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404)
        # A network fault is no reason to download a weak model, but one that is here may be used offline.
        if refused or ollama.has(FALLBACK):
            return FALLBACK
        raise _cannot_download(DEFAULT, hub, error) from None
    return DEFAULT


def _download(model: LocalModel, hub: str, folder: Path, narrator: Narrator) -> None:
    """In the main thread, so that Ctrl-C stops it. The next try goes on from what arrived."""
    narrator.say(f"Downloading {model.repository} ({model.gigabytes} GB), once, into {cache_folder('models')}.")
    if not narrator.interactive:
        disable_progress_bars()
    files = [model.weights] if model.weights.endswith(".gguf") else [model.weights, "*.json", "merges.txt"]
    try:
        # Into a plain folder, since Ollama refuses the links of the hub's own cache.
        huggingface_hub.snapshot_download(
            model.repository, local_dir=folder, allow_patterns=files, ignore_patterns="*/*", endpoint=hub
        )
    except (httpx2.HTTPError, OSError) as error:
        raise _cannot_download(model, hub, error) from None


def _cannot_download(model: LocalModel, hub: str, error: Exception) -> Unavailable:
    why = excerpt(str(error).replace(hub, public_form(hub)), 160)
    return Unavailable(
        "download_failed",
        f"Cannot download {model.repository} from {public_form(hub)} ({why}); "
        "set HF_ENDPOINT to a mirror, or run `copydesk init` to use a provider.",
    )


async def _import(program: str, model: LocalModel, folder: Path, log: Path) -> None:
    source = model.weights if model.weights.endswith(".gguf") else "."
    (folder / "Modelfile").write_text(f"FROM ./{source}\n", encoding="utf-8")
    async with _passing_server(program, model, log) as address:
        creating = await asyncio.create_subprocess_exec(
            *(program, "create", model.name, *(("--quantize", model.quantize) if model.quantize else ())),
            cwd=folder,
            env=ollama.environment(model, address),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output, _ = await creating.communicate()
    if creating.returncode:
        why = excerpt(output.decode(errors="replace").strip().rpartition("\n")[2], 200)
        raise Unavailable("import_failed", f"Ollama could not import {model.name} ({why}); see {log}.")
    async with _passing_server(program, model, log):
        pass  # As it starts, Ollama deletes the import's working files, which are several times the model's size.


@asynccontextmanager
async def _passing_server(program: str, model: LocalModel, log: Path) -> AsyncIterator[str]:
    address = f"127.0.0.1:{ports.any_free()}"
    server = ollama.serve(program, model, address, log, prune=True)
    try:
        await processes.wait_until_ready("Ollama", log, lambda: server.poll() is None, lambda: ollama.answers(address))
        yield address
    finally:
        server.terminate()
