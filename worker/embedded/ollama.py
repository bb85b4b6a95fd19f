"""Running Ollama on the cache's models."""

import subprocess
from pathlib import Path

import httpx2

from copydesk.agents.local_models import LocalModel
from worker.embedded import processes
from worker.embedded.cache import cache_folder


def has(model: LocalModel) -> bool:
    """Ollama writes the manifest last, so an interrupted import does not count."""
    return any(cache_folder("models").glob(f"manifests/*/library/{model.name}/latest"))


def environment(model: LocalModel, address: str) -> dict[str, str]:
    return processes.plain_environment() | {
        "OLLAMA_HOST": address,
        "OLLAMA_MODELS": str(cache_folder("models")),
        "OLLAMA_CONTEXT_LENGTH": str(model.context_tokens),
        "OLLAMA_NO_CLOUD": "1",
    }


def serve(program: str, model: LocalModel, address: str, log: Path, *, prune: bool) -> subprocess.Popen[bytes]:
    """Pruning deletes files that no model uses yet, so only the holder of the import lock may ask for it."""
    pruning = {} if prune else {"OLLAMA_NOPRUNE": "1"}
    return processes.spawn([program, "serve"], log, environment(model, address) | pruning)


async def answers(address: str) -> bool:
    try:
        async with httpx2.AsyncClient(trust_env=False, verify=False, timeout=2) as http:
            return (await http.get(f"http://{address}/api/version")).is_success
    except httpx2.HTTPError:
        return False
