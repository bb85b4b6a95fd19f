"""Tells whether a desk that is running would do what one that started now would."""

import os
from collections.abc import Iterator
from pathlib import Path

from copydesk.common.text import fingerprint
from copydesk.desk import Desk

_PACKAGES = ("activities", "api", "cli", "copydesk", "worker", "workflows")
_DESK_VARIABLES = ("OPENAI_", "TEMPORAL_", "COPYDESK_MODEL", "COPYDESK_TASK_QUEUE")


def of_code_and_record(desk: Desk) -> str:
    """A process with the same one can answer in place of this one."""
    root = Path(__file__).parents[2]
    code = sorted(file for package in _PACKAGES for file in _files_in(str(root / package)))
    return fingerprint([ascii(code), ascii(desk.database_url)])


def of_everything(desk: Desk, code_and_record: str | None = None) -> str:
    """Changes whenever the code, the settings or the keys do, which is when a running desk needs a restart.

    A caller that has the fingerprint of the code and the record passes it, which spares a walk over the code's files.
    """
    code_and_record = code_and_record or of_code_and_record(desk)
    settings = desk.settings()
    named = {agent.api_key_env for agent in settings.agents.values()}
    keys = {
        name: value for name, value in desk.variables().items() if name.startswith(_DESK_VARIABLES) or name in named
    }
    return fingerprint([code_and_record, settings.model_dump(mode="json"), ascii(sorted(keys.items()))])


def _files_in(folder: str) -> Iterator[tuple[str, int]]:
    """Each with the time of its last change. Every command does this, and `pathlib` takes five times as long."""
    for entry in list(os.scandir(folder)):
        if entry.name.endswith((".py", ".toml", ".html", ".po")):
            yield entry.path, entry.stat().st_mtime_ns
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _files_in(entry.path)
