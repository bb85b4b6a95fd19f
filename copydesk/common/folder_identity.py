"""Identifies a folder by its inode, so that a renamed folder is the same one and a copy is not."""

import os
import sys
import weakref
from contextlib import suppress
from pathlib import Path


def identity_of(place: Path | int) -> str | None:
    """The device and inode of a path or an open descriptor. None if nothing is there."""
    try:
        found = os.stat(place)  # noqa: PTH116
    except OSError:
        return None
    return f"{found.st_dev}:{found.st_ino}"


class Folder:
    """Holds the folder open, and asks the system where it went when its last path no longer leads to it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None

    @property
    def path(self) -> Path:
        if self._descriptor is not None and identity_of(self._path) != identity_of(self._descriptor):
            moved_to = _path_of(self._descriptor)
            if moved_to and identity_of(moved_to) == identity_of(self._descriptor):
                self._path = moved_to
            else:  # It was deleted, and another may take its place.
                self._descriptor = None
        if self._descriptor is None:
            # The folder does not exist yet, or this is Windows, where a folder in use cannot be renamed anyway.
            with suppress(OSError):
                self._descriptor = os.open(self._path, os.O_RDONLY)
                weakref.finalize(self, os.close, self._descriptor)
        return self._path


class FollowedPath:
    """A dataclass field that is given a folder's path, and gives the path that the folder has now."""

    def __get__(self, owner: object, _: type | None = None) -> Path:
        if owner is None:
            raise AttributeError("the field has no default")
        folder: Folder = vars(owner)["_folder"]
        return folder.path

    def __set__(self, owner: object, path: Path) -> None:
        vars(owner)["_folder"] = Folder(path)


def _path_of(descriptor: int) -> Path | None:
    with suppress(OSError):
        if sys.platform == "darwin":
            import fcntl

            return Path(os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).partition(b"\0")[0]))
        return Path(f"/proc/self/fd/{descriptor}").readlink()
    return None
