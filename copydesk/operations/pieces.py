"""A piece is one published text, with the runs that made and changed it. Only one of them is open at a time."""

from sqlalchemy import Connection

from copydesk.errors import Refused
from copydesk.models.views import Status
from copydesk.record import deliveries, gates, runs, stories
from copydesk.record.runs import RunRow
from copydesk.record.stories import Member


def open_run_of(db: Connection, run: RunRow) -> Member | None:
    return next((member for member in stories.of_its_piece(db, run) if member.status.is_open), None)


def check_none_is_open(db: Connection, run: RunRow) -> None:
    """Of two at once, the later yes would overwrite the earlier without having shown it."""
    if other := open_run_of(db, run):
        which = f"Run {run.id}" if other.id == run.id else f"Run {other.id}, of the same piece,"
        fix = "reschedule it, which lets you edit it too" if other.status is Status.SCHEDULED else "finish or cancel it"
        raise Refused("piece_open", f"{which} is still {other.status}; {fix}.", run=other.id)


def latest_written(db: Connection, run: RunRow) -> RunRow | None:
    of_the_piece = (runs.get(db, member.id) for member in reversed(stories.of_its_piece(db, run)))
    return next((each for each in of_the_piece if each.file and each.kind == "article"), None)


def text_that_readers_have(db: Connection, run: RunRow) -> str | None:
    """Its hash, if the piece has a post. A later version may have been written, and withdrawn before it went out."""
    senders = {post.run for post in deliveries.posts_of(db, run.its_piece).values() if post.is_out}
    oldest = next((member for member in stories.of_its_piece(db, run) if member.id in senders), None)
    sent = gates.last_written(db, oldest.id) if oldest else None
    return sent.subject.text if sent else None
