"""The `temporal` and `ollama` programs: the ones on PATH, or conda-forge's builds in the cache."""

import os
import shutil
from pathlib import Path

from filelock import AsyncFileLock

from copydesk.addresses import public_form
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.text import excerpt
from worker.embedded.cache import cache_folder
from worker.embedded.narrator import Narrator

_PACKAGES = {"temporal": "temporalio-cli >=1.7", "ollama": "ollama * cpu*"}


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
    return on_path(program) or (_in_prefix(program) if _finished_mark(program).exists() else None)


async def find_or_install(program: str, desk: Desk, narrator: Narrator) -> str:
    if found := find(program):
        return found
    async with AsyncFileLock(_prefix(program).with_suffix(".lock")):
        if not find(program):
            await _install(program, desk.settings().conda_channel, narrator)
    return find(program) or program


async def _install(program: str, channel: str, narrator: Narrator) -> None:
    import rattler

    narrator.say(f"Installing {program} from {public_form(channel)}, once, into {_prefix(program)}.")
    shutil.rmtree(_prefix(program), ignore_errors=True)  # What an interrupted installation left.
    try:
        packages = await rattler.solve(
            [channel], [_PACKAGES[program]], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(packages, target_prefix=_prefix(program), show_progress=narrator.interactive)
    except Exception as error:  # Rattler's errors share no narrower base.
        why = excerpt(str(error).replace(channel, public_form(channel)), 200)
        raise Unavailable(
            "download_failed",
            f"Cannot install {program} ({why}); put it on PATH, or set conda_channel to a mirror of conda-forge.",
        ) from None
    _finished_mark(program).touch()
