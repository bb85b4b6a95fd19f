"""The `temporal` and `ollama` programs: the ones on PATH, or conda-forge's builds in the cache."""

import os
import shutil
from pathlib import Path

from filelock import AsyncFileLock

from copydesk.common.addresses import public_form
from copydesk.common.text import excerpt
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from worker.embedded import ollama_versions
from worker.embedded.cache import cache_folder
from worker.embedded.terminal import Terminal

_PACKAGES = {
    "temporal": "temporalio-cli >=1.7",
    "ollama": f"ollama >={ollama_versions.OLDEST},<{ollama_versions.FIRST_UNTRIED} cpu*",
}


def _prefix(program: str) -> Path:
    return cache_folder("programs") / program


def _in_prefix(program: str) -> str | None:
    folders = (_prefix(program) / folder for folder in ("bin", "Library/bin"))  # Windows has the second.
    return shutil.which(program, path=os.pathsep.join(map(str, folders)))


def _finished_mark(program: str) -> Path:
    return _prefix(program).with_suffix(".installed")


def on_path(program: str) -> str | None:
    return shutil.which(program)


def find(program: str) -> str | None:
    """An Ollama of an untested version is passed over, also one that an earlier copydesk installed."""
    installed = _in_prefix(program) if _finished_mark(program).exists() else None
    for path in (on_path(program), installed):
        if path and (program != "ollama" or ollama_versions.is_tested(ollama_versions.version_of(path))):
            return path
    return None


def why_ollama_is_passed_over() -> str | None:
    """None if the one on PATH is used, or there is none."""
    if (path := on_path("ollama")) is None:
        return None
    version = ollama_versions.version_of(path)
    if ollama_versions.is_tested(version):
        return None
    what = f"is Ollama {version}" if version else "does not say which Ollama it is"
    return (
        f"{path} {what}, and the local model is tested on {ollama_versions.IN_WORDS}, so copydesk runs its own copy. "
        "To use your Ollama and its models, run `copydesk init`."
    )


async def find_or_install(program: str, desk: Desk, terminal: Terminal) -> str:
    if found := find(program):
        return found
    async with AsyncFileLock(_prefix(program).with_suffix(".lock")):
        if not find(program):
            await _install(program, desk.settings().conda_channel, terminal)
    return find(program) or program


async def _install(program: str, channel: str, terminal: Terminal) -> None:
    import rattler

    terminal.note(f"Installing {program} from {public_form(channel)}, once, into {_prefix(program)}.")
    _finished_mark(program).unlink(missing_ok=True)
    shutil.rmtree(_prefix(program), ignore_errors=True)  # An interrupted installation, or an untested version.
    try:
        packages = await rattler.solve(
            [channel], [_PACKAGES[program]], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(packages, target_prefix=_prefix(program), show_progress=terminal.interactive)
    except Exception as error:  # Rattler's errors share no narrower base.
        why = excerpt(str(error).replace(channel, public_form(channel)), 200)
        wanted = f"a version from {ollama_versions.IN_WORDS}" if program == "ollama" else "it"
        raise Unavailable(
            "download_failed",
            f"Cannot install {program} ({why}); put {wanted} on PATH, or set conda_channel to a mirror of conda-forge.",
        ) from None
    _finished_mark(program).touch()
