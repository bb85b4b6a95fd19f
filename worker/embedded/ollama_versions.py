"""The versions of Ollama that the local models were run on. `python -m benchmarks.ollama_versions` tries others."""

import re
import subprocess

from worker.embedded import ports, processes

# Before 0.6.6 Ollama cannot load Qwen3, and 0.8.0 and 0.9.0 fail on its tools.
OLDEST = "0.9.6"
# Later ones were not tried, and some of them no longer convert safetensors, which is how SmolLM2 is published.
FIRST_UNTRIED = "0.25"
IN_WORDS = "0.9.6 to 0.24"

_ANSWER_SECONDS = 20


def version_of(program: str) -> str | None:
    # With a server in reach, the command would give that server's version first.
    environment = processes.plain_environment() | {"OLLAMA_HOST": f"127.0.0.1:{ports.any_free()}"}
    try:
        ran = subprocess.run(
            [program, "--version"],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ANSWER_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"version is (\d+\.\d+\.\d+)", ran.stdout + ran.stderr)
    return found[1].decode() if found else None


def is_tested(version: str | None) -> bool:
    return version is not None and _numbers(OLDEST) <= _numbers(version) < _numbers(FIRST_UNTRIED)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
