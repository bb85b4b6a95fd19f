"""The login name of this computer's user. A desk with no users serves only this computer, and trusts that name."""

import getpass
from contextlib import suppress


def login_name() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return "unknown"
