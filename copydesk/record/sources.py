"""A run's sources, as they were when its model read them."""

from dataclasses import asdict, replace

from pydantic import TypeAdapter
from sqlalchemy import Connection, func, select

from copydesk.editorial.sources.source import Source
from copydesk.errors import NotFound
from copydesk.record import blobs
from copydesk.record.tables import given, sources

_SOURCE = TypeAdapter(Source)
_SOURCES = TypeAdapter(list[Source])
_OF_A_RUN = select(sources).where(*given(sources, "run")).order_by(sources.c.number)


def add(db: Connection, run: str, new: list[Source]) -> None:
    if not new:
        return
    first = 1 + (db.scalar(select(func.count()).where(sources.c.run == run)) or 0)
    for number, source in enumerate(new, first):
        db.execute(sources.insert(), {"run": run, "number": number, **_columns(db, source)})


def set_aside(db: Connection, new: list[Source]) -> str:
    """Keeps the sources of a decision until it is judged, since it may not count. Returns their hash."""
    return blobs.put(db, _SOURCES.dump_json(new))


def add_those_set_aside(db: Connection, run: str, digest: str) -> list[Source]:
    new = _SOURCES.validate_json(blobs.get(db, digest))
    add(db, run, new)
    return new


def _columns(db: Connection, source: Source) -> dict[str, object]:
    return asdict(source) | {"text": blobs.put_packed(db, source.text.encode())}


def of(db: Connection, run: str) -> list[Source]:
    found = []
    for row in db.execute(_OF_A_RUN, {"its_run": run}).all():
        stored = _SOURCE.validate_python({name: value for name, value in row._asdict().items() if value is not None})
        found.append(replace(stored, text=blobs.get(db, stored.text).decode()))  # The row has the text's hash.
    return found


def numbered(db: Connection, run: str, number: int) -> Source:
    if not 1 <= number <= len(stored := of(db, run)):
        raise NotFound("bad_address", "This run has no source with that number.")
    return stored[number - 1]


def names(db: Connection, run: str) -> list[str]:
    return [row.name for row in db.execute(_OF_A_RUN, {"its_run": run})]


def text_hashes(db: Connection, run: str) -> list[str]:
    return [row.text for row in db.execute(_OF_A_RUN, {"its_run": run})]


def refresh(db: Connection, run: str, gate_number: int, changed: dict[int, Source]) -> bool:
    """Whether any source changed while this gate was open. A second call gives the first one's answer."""
    for number, source in changed.items():
        this_one = (sources.c.run == run, sources.c.number == number)
        text, earlier = db.execute(select(sources.c.text, sources.c.earlier_texts).where(*this_one)).one()
        change = {"changed_at_gate": gate_number, "earlier_texts": [*(earlier or ()), text]}
        db.execute(sources.update().where(*this_one), _columns(db, source) | change)
    noted = select(sources.c.number).where(sources.c.run == run, sources.c.changed_at_gate == gate_number)
    return db.scalar(noted.limit(1)) is not None


def internal_flags(db: Connection, run: str) -> list[bool]:
    return [row.internal for row in db.execute(_OF_A_RUN, {"its_run": run})]
