"""Putting approved bytes in place, so that no reader ever sees a part of a file, or a part of a new bundle."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from copydesk.common import fsync, limits
from copydesk.common.text import sha256
from copydesk.errors import Invalid, Refused


@dataclass(frozen=True)
class Change:
    """What a path is to hold, and the hash of what the gate showed there. None is no file."""

    target: Path
    content: bytes | None
    shown: str | None

    def found(self) -> bytes | None:
        return current_bytes(self.target, len(self.content or b""))


def current_bytes(target: Path, expected: int = 0) -> bytes | None:
    """A file that the desk wrote itself may be larger than any that it would otherwise read."""
    most = max(limits.REPLACED_FILE_BYTES, 2 * expected)
    try:
        with target.open("rb") as file:
            found = file.read(min(os.fstat(file.fileno()).st_size, most) + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Invalid("path_refused", f"Cannot read {target}: {error.strerror}; choose another path.") from None
    if len(found) > most:
        problem = f"{target} is over {most:,} bytes, too large to keep a copy of; choose another path."
        raise Invalid("path_refused", problem)
    return found


class Staging:
    """The first change is to the article's own file. A folder that is new is staged whole, and appears at once."""

    def __init__(self, changes: Sequence[Change], temporary_name: str) -> None:
        self._changes = changes
        self._folder = changes[0].target.parent
        self._is_a_new_bundle = len(changes) > 1 and not self._folder.exists()
        self._temporary = (self._folder.parent if self._is_a_new_bundle else self._folder) / temporary_name

    def _staged(self, change: Change) -> Path:
        is_alone = len(self._changes) == 1
        return self._temporary if is_alone else self._temporary / change.target.relative_to(self._folder)

    def stage(self) -> None:
        fsync.make_folder(self._temporary.parent)
        for change in self._changes:
            if change.content is not None and change.found() != change.content:
                staged = self._staged(change)
                fsync.make_folder(staged.parent)
                with staged.open("xb") as file:
                    file.write(change.content)
                    file.flush()
                    fsync.sync_file(file.fileno())
                if staged != self._temporary:
                    fsync.sync_folder(staged.parent)

    def put_in_place(self) -> None:
        """Nothing moves unless everything is as it was shown. In a folder that exists, the pictures go first."""
        to_do = [change for change in self._changes if self._is_to_do(change)]
        to_write = [change for change in to_do if change.content is not None]
        if self._is_a_new_bundle and to_write:
            if os.path.lexists(self._folder):
                raise _changed(self._folder)
            self._temporary.rename(self._folder)
        else:
            for change in reversed(to_write):
                self._move(change)
        for change in to_do:
            if change.content is None:
                change.target.unlink(missing_ok=True)
            if change.found() != change.content:
                raise _changed(change.target)

    def _is_to_do(self, change: Change) -> bool:
        if (found := change.found()) == change.content:
            return False
        is_staged = change.content is None or self._staged(change).exists()
        if not is_staged or (None if found is None else sha256(found)) != change.shown:
            raise _changed(change.target)
        return True

    def _move(self, change: Change) -> None:
        staged, target = self._staged(change), change.target
        fsync.make_folder(target.parent)
        if change.shown:
            shutil.copymode(target, staged)
        else:
            try:
                # Unlike a rename, a link fails if another program has just taken the name.
                return target.hardlink_to(staged)
            except OSError:
                if os.path.lexists(target):
                    raise _changed(target) from None
                # FAT and some network drives have no links.
        staged.replace(target)
        return None

    def sync(self) -> None:
        for folder in {self._temporary.parent, *(change.target.parent for change in self._changes)}:
            fsync.sync_folder(folder)

    def clear(self) -> None:
        _remove(self._temporary)


def remove_temporaries(folder: Path, prefix: str) -> None:
    """A glob would be compiled anew for each prefix, and is slow in a folder with a year's articles."""
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208
            if name.startswith(prefix) and name.endswith(".tmp"):
                _remove(folder / name)


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _changed(target: Path) -> Refused:
    return Refused("target_changed", f"{target.name} appeared or changed after it was shown, so it was left alone.")
