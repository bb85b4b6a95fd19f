"""A folder is known by what it is, not by its name: a renamed one is the same folder, and a copy is another."""

import os
import sys
import weakref
from contextlib import suppress
from pathlib import Path


def identity_of(place: Path | int) -> str | None:
    """Of a folder or a file, by its path or its descriptor. None if nothing is there."""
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
        if self._descriptor is not None and identity_of(self._path) != (held := identity_of(self._descriptor)):
            if (moved_to := _path_of(self._descriptor)) and identity_of(moved_to) == held:
                self._path = moved_to
            else:  # It was deleted, and another may take its place.
                self._descriptor = None
        if self._descriptor is None:
            with suppress(OSError):  # It is not made yet. Or this is Windows, which renames no folder that is in use.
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
