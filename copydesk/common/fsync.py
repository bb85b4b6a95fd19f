"""Getting a file or a folder onto the disk itself, so that it outlasts a loss of power."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path

_NOT_SUPPORTED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOTTY)


def sync_file(descriptor: int) -> None:
    if sys.platform == "darwin":  # There `fsync` leaves the bytes in the drive's cache.
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in _NOT_SUPPORTED:  # Some network drives have only `fsync`.
                raise
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_file(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path) -> None:
    """Creates the folder and its parents. Each new name is an entry in the folder above, so that one is synced."""
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for made in missing:
        sync_folder(made.parent)
