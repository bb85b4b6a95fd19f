"""A few values that all of a desk's hosts must agree on."""

from sqlalchemy import Connection, select

from copydesk.record.tables import facts, given

_GET = select(facts.c.value).where(*given(facts, "name"))


def get(db: Connection, name: str) -> str | None:
    value: str | None = db.scalar(_GET, {"its_name": name})
    return value


def put(db: Connection, name: str, value: str) -> None:
    if not db.execute(facts.update().where(facts.c.name == name).values(value=value)).rowcount:
        db.execute(facts.insert(), {"name": name, "value": value})


def settle(db: Connection, name: str, proposed: str) -> str:
    """The first value that was ever proposed."""
    if (value := get(db, name)) is None:
        put(db, name, proposed)
        return proposed
    return value
