"""Each run's deliveries, and the post that each piece has at a destination."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from copydesk.models.views import Delivery, DeliveryState, Halt
from copydesk.record.rows import Row, to_columns
from copydesk.record.tables import among, deliveries, given, posts, runs


class DeliveryRow(Row):
    run: str
    destination: str
    gate_number: int  # Of the yes under which it goes.
    digest: str
    kind: str
    place: str
    sha256: str
    key: str
    notes: dict[str, str]  # What its tries have done so far, in its destination's own terms.
    state: DeliveryState
    remote_id: str | None
    url: str | None
    differences: list[str]
    problem: Halt | None
    at: datetime

    @property
    def is_unfinished(self) -> bool:
        return self.state in ("waiting", "failed")


class PostRow(Row):
    piece: str
    destination: str
    run: str  # The last that sent or retracted it.
    place: str
    remote_id: str
    url: str | None
    sha256: str
    found: str | None  # The hash of what it held when it was read back.
    is_out: bool
    slug: str | None


_OF_A_RUN = select(deliveries).where(*given(deliveries, "run")).order_by(deliveries.c.destination)
_UPDATE = deliveries.update().where(*given(deliveries, "run", "destination"))
_OF_A_PIECE = select(posts).where(*given(posts, "piece")).order_by(posts.c.destination)
_VIEWS = select(deliveries, runs.c.title).join(runs)
_VIEWS_OF_RUNS = _VIEWS.where(among(deliveries.c.run)).order_by(deliveries.c.destination)


def of(db: Connection, run: str) -> dict[str, DeliveryRow]:
    return {row.destination: row for row in DeliveryRow.all(db.execute(_OF_A_RUN, {"its_run": run}))}


def put(db: Connection, row: DeliveryRow) -> None:
    db.execute(deliveries.delete().where(deliveries.c.run == row.run, deliveries.c.destination == row.destination))
    db.execute(deliveries.insert(), to_columns(dict(row)))


def update(db: Connection, run: str, destination: str, **changes: object) -> None:
    db.execute(_UPDATE, {"its_run": run, "its_destination": destination, **to_columns(changes)})


def note(db: Connection, run: str, destination: str, name: str, value: str) -> str:
    notes = {name: value} | of(db, run)[destination].notes
    update(db, run, destination, notes=notes)
    return notes[name]


def forget(db: Connection, run: str, destination: str, name: str) -> None:
    notes = of(db, run)[destination].notes
    update(db, run, destination, notes={key: value for key, value in notes.items() if key != name})


def posts_of(db: Connection, piece: str) -> dict[str, PostRow]:
    return {row.destination: row for row in PostRow.all(db.execute(_OF_A_PIECE, {"its_piece": piece}))}


def posts_to_retract(db: Connection, piece: str) -> dict[str, PostRow]:
    """If all were retracted before, someone may have put one back at its destination."""
    found = posts_of(db, piece)
    return {name: post for name, post in found.items() if post.is_out} or found


def other_with_the_slug(db: Connection, piece: str, place: str, slug: str | None) -> PostRow | None:
    same = (posts.c.place == place, posts.c.slug == slug, posts.c.piece != piece, posts.c.is_out)
    return PostRow.first(db.execute(select(posts).where(*same).limit(1))) if slug else None


def put_post(db: Connection, row: PostRow) -> None:
    db.execute(posts.delete().where(posts.c.piece == row.piece, posts.c.destination == row.destination))
    db.execute(posts.insert(), dict(row))


def views_of(db: Connection, ids: Collection[str]) -> dict[str, list[Delivery]]:
    by_run = defaultdict(list)
    if ids:
        for row in db.execute(_VIEWS_OF_RUNS, {"wanted": list(ids)}):
            by_run[row.run].append(Delivery.model_validate(row._asdict()))
    return by_run


def latest_first(db: Connection, where: Sequence[ColumnElement[bool]], skipped: int, most: int) -> list[Delivery]:
    query = _VIEWS.where(*where).order_by(deliveries.c.at.desc(), deliveries.c.run, deliveries.c.destination)
    return [Delivery.model_validate(row._asdict()) for row in db.execute(query.offset(skipped).limit(most))]
