"""The user's cache folder, which all desks share."""

from pathlib import Path

from platformdirs import user_cache_path

from copydesk.errors import Unavailable


def cache_folder(name: str) -> Path:
    folder = user_cache_path("copydesk", appauthor=False) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable("cache_unwritable", f"Cannot make {folder}: {error.strerror}; make it writable.") from None
    return folder
