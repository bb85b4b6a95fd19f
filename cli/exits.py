"""Exit codes."""

from enum import IntEnum

from copydesk.errors import DeskError, Forbidden, Invalid, Refused, TooLarge


class Exit(IntEnum):
    DONE = 0
    ERROR = 1
    USAGE = 2
    WAITING = 3
    REFUSED = 4
    FOUND = 5
    INTERRUPTED = 130


def exit_for_error(error: DeskError) -> Exit:
    if isinstance(error, Refused | Forbidden):
        return Exit.REFUSED
    if isinstance(error, Invalid | TooLarge) and error.code != "no_price":
        return Exit.USAGE
    return Exit.ERROR
