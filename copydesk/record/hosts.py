"""A desk on several hosts: whether this host sees the right folders, and whether any host has a worker."""

import secrets
import time

from sqlalchemy import Connection

from copydesk.common.fence import Fence
from copydesk.errors import Unavailable
from copydesk.record import facts

BEAT_SECONDS = 5


def claim_folder(db: Connection, fence: Fence) -> None:
    """The first host marks the folder. The mark is an empty folder, so that no file is there without a yes."""
    if facts.get(db, _fact(fence)) is None:
        try:
            (fence.root / (mark := f".copydesk-{secrets.token_hex(8)}")).mkdir(parents=True)
        except OSError as error:
            raise Unavailable(
                "desk_unwritable", f"Cannot mark {fence.root}: {error.strerror}; let this user write there."
            ) from None
        facts.put(db, _fact(fence), mark)
    check_folder(db, fence)


def check_folder(db: Connection, fence: Fence) -> None:
    if not fence.root.parent.is_dir():  # Writing would make a folder that is no desk.
        raise Unavailable("wrong_folder", f"The desk is no longer at {fence.root.parent}; try again where it is now.")
    if (mark := facts.get(db, _fact(fence))) and not (fence.root / mark).is_dir():
        raise Unavailable(
            "wrong_folder",
            f"{fence.root} is not the {fence.root.name}/ that this desk's other hosts use; mount that one there. "
            f"If the folder has moved here for good, make the empty folder {mark} in it.",
        )


def _fact(fence: Fence) -> str:
    return f"mark of {fence.root.name}"


def note_a_worker(db: Connection) -> None:
    facts.put(db, "worker seen", str(time.time()))


def has_a_worker(db: Connection) -> bool:
    return time.time() - float(facts.get(db, "worker seen") or 0) < 3 * BEAT_SECONDS
