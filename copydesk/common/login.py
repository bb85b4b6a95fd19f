"""Who is at this computer. A desk with no users serves nobody else, and takes this name at its word."""

import getpass
from contextlib import suppress


def login_name() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return "unknown"
