"""Running Ollama on the cache's models. Its API says what it holds, since its folders vary by version."""

import asyncio
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2

from copydesk.common.text import excerpt
from copydesk.config.local_models import CATALOGUE, CONTEXT_TOKENS, LocalModel
from copydesk.errors import Unavailable
from worker.embedded import ports, processes
from worker.embedded.cache import cache_folder

_STOP_SECONDS = 5


def environment(address: str, context_tokens: int = CONTEXT_TOKENS) -> dict[str, str]:
    return processes.plain_environment() | {
        "OLLAMA_HOST": address,
        "OLLAMA_MODELS": str(cache_folder("models")),
        "OLLAMA_CONTEXT_LENGTH": str(context_tokens),
        "OLLAMA_NO_CLOUD": "1",
    }


def serve(
    program: str, address: str, log: Path, *, context_tokens: int = CONTEXT_TOKENS, prune: bool = False
) -> subprocess.Popen[bytes]:
    """Pruning deletes files that no model uses yet, so only the holder of the import lock may ask for it."""
    pruning = {} if prune else {"OLLAMA_NOPRUNE": "1"}
    return processes.spawn([program, "serve"], log, environment(address, context_tokens) | pruning)


@asynccontextmanager
async def temporary_server(program: str, log: Path, *, prune: bool = False) -> AsyncIterator[str]:
    """Gives its address. It loads no model, so it starts in a fraction of a second."""
    address = f"127.0.0.1:{ports.any_free()}"
    server = serve(program, address, log, prune=prune)
    try:
        await processes.wait_until_ready("Ollama", log, lambda: server.poll() is None, lambda: answers(address))
        yield address
    finally:
        server.terminate()
        try:
            await asyncio.to_thread(server.wait, _STOP_SECONDS)
        except subprocess.TimeoutExpired:
            server.kill()


async def answers(address: str) -> bool:
    try:
        async with _client(address, seconds=2) as http:
            return (await http.get("/api/version")).is_success
    except httpx2.HTTPError:
        return False


async def stored_models(address: str) -> set[LocalModel]:
    """An interrupted import is not listed. A newer Ollama may have left a model in a format that ours cannot run."""
    listed = (await _ask(address, "GET", "/api/tags")).get("models") or []
    names = {entry["name"] for entry in listed if entry.get("details", {}).get("format", "gguf") == "gguf"}
    return {model for model in CATALOGUE.values() if f"{model.name}:latest" in names}


async def lacks_template(address: str, model: LocalModel) -> bool:
    if model.template is None:
        return False
    shown = await _ask(address, "POST", "/api/show", {"model": model.name})
    return shown.get("template") != model.template


async def set_template(address: str, model: LocalModel) -> None:
    """The model is made again from itself, so its weights stay where they are."""
    made = {"model": model.name, "from": model.name, "template": model.template, "stream": False}
    await _ask(address, "POST", "/api/create", made)


def _client(address: str, seconds: float) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(base_url=f"http://{address}", trust_env=False, verify=False, timeout=seconds)


async def _ask(address: str, method: str, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    try:
        async with _client(address, seconds=120) as http:
            response = await http.request(method, path, json=body)
        if response.is_success:
            return dict(response.json())
        why = response.text
    except (httpx2.HTTPError, ValueError) as error:
        why = str(error) or type(error).__name__
    fix = f"delete {cache_folder('models')} to fetch the model again"
    raise Unavailable("import_failed", f"Ollama failed on {path} ({excerpt(why, 200)}); {fix}.")
