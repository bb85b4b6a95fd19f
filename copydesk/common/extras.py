"""Parts that few desks need are extras, so that the others do not install them."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distribution

from copydesk.errors import Unavailable


@contextmanager
def from_extra(extra: str, asked_by: str) -> Iterator[None]:
    """Wraps the imports of an extra, and turns an ImportError into the command that installs it.

    The command names the extra's packages, because copydesk itself is not on a package index.
    """
    try:
        yield
    except ImportError:
        own = distribution("copydesk")
        packages = [line.partition(";")[0].strip() for line in own.requires or () if line.endswith(f"'{extra}'")]
        by_uv = (own.read_text("INSTALLER") or "").startswith("uv")
        installer = (
            ["uv", "pip", "install", "--python", sys.executable] if by_uv else [sys.executable, "-m", "pip", "install"]
        )
        command = shlex.join([*installer, *packages])
        raise Unavailable(
            "missing_extra", f'{asked_by} needs the extra "{extra}"; install it with: {command}'
        ) from None
