"""A copy of a running desk, as of one moment. The copy is a desk itself, so restoring it is starting it."""

import shutil
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from copydesk.desk import SETTINGS_FILE, Desk
from copydesk.errors import Invalid, Unavailable
from copydesk.record.database import Record


def back_up(desk: Desk, record: Record, target: Path) -> None:
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise Invalid("backup_exists", f"{target} exists already; name a new folder.")
    if any(target.is_relative_to(folder.resolve()) for folder in (desk.output.root, desk.sources.root, desk.state)):
        raise Invalid("path_refused", f"{target} is inside what is backed up; name another folder.")
    # Under another name until it is whole, so that a backup which was cut short is never taken for one.
    copy = Desk(target.with_name(f".{target.name}.unfinished"), {})
    try:
        shutil.rmtree(copy.home, ignore_errors=True)
        copy.folder()
        _copy(desk, record, copy)
        copy.home.replace(target)
    except (OSError, sqlite3.Error) as error:
        shutil.rmtree(copy.home, ignore_errors=True)
        raise Unavailable(
            "backup_failed", f"The backup failed ({error}); check the room and rights at {target}."
        ) from None


def _copy(desk: Desk, record: Record, copy: Desk) -> None:
    databases = [file for file in (desk.record_file, desk.temporal_file) if file.exists()]
    with ExitStack() as snapshots:
        # While the record stands still, Temporal can learn nothing that the record lacks. That is the state which a
        # kill leaves, and a desk goes on from it. The lock is held only while the snapshots are opened.
        with record.transaction(write=True):
            opened = [snapshots.enter_context(closing(_snapshot_of(file))) for file in databases]
            written = _files_in(desk.output.root)
        for file, snapshot in zip(databases, opened, strict=True):
            with closing(sqlite3.connect(copy.state / file.name)) as saved:
                snapshot.backup(saved)
    guide = desk.settings().style.guide_file
    others = [desk.home / name for name in (SETTINGS_FILE, guide) if name and (desk.home / name).is_file()]
    for file in (*written, *_files_in(desk.sources.root), *others):
        if file.is_relative_to(desk.home) and ".." not in file.parts:
            (saved_as := copy.home / file.relative_to(desk.home)).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # Someone moved it meanwhile. The record has every approved file.
                shutil.copy2(file, saved_as, follow_symlinks=False)


def _snapshot_of(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(file, timeout=30, isolation_level=None)
    connection.execute("BEGIN")
    connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    return connection


def _files_in(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.is_file()]
