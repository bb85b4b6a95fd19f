"""Exit codes."""

from enum import IntEnum

from copydesk.errors import DeskError, Forbidden, Invalid, Refused, TooLarge
from copydesk.models.views import Status


class Exit(IntEnum):
    DONE = 0
    ERROR = 1
    USAGE = 2
    WAITING = 3
    REFUSED = 4
    INTERRUPTED = 130


def exit_for_status(status: Status) -> Exit:
    if status in (Status.WORKING, Status.WAITING):
        return Exit.WAITING
    return {Status.DONE: Exit.DONE, Status.HALTED: Exit.ERROR}.get(status, Exit.REFUSED)


def exit_for_error(error: DeskError) -> Exit:
    if isinstance(error, Refused | Forbidden):
        return Exit.REFUSED
    return Exit.USAGE if isinstance(error, Invalid | TooLarge) and error.code != "no_price" else Exit.ERROR
