"""What each release offered still works, and a desk that it made opens and is finished on today's code."""

import hashlib
import json
import sqlite3
import tarfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import httpx2
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, make_url, select

from copydesk.desk import Desk
from copydesk.record.database import Record
from tests.support.stored_desk import SHELF_VARIABLES, OverHttp
from tests.support.surface import PUBLIC_NAMES, breaks, surface
from tests.support.waiting import until

ROOT = Path(__file__).parents[1]
each_release = pytest.mark.parametrize("release", sorted(ROOT.glob("tests/releases/*")), ids=lambda path: path.name)


@each_release
async def test_the_names_routes_flags_and_settings_of_a_release_are_all_still_there(bench, release):
    released = json.loads((release / "surface.json").read_text(encoding="utf-8"))
    assert list(breaks(released, await surface(bench.client))) == []


def test_the_comparison_notices_what_would_break_a_program():
    optional, required = {"required": False}, {"required": True}
    old = {"gone": {}, "get": {"parameters": {"run": required | {"position": 0}, "wait": optional, "limit": required}}}
    new = {"get": {"parameters": {"run": required | {"position": 1}, "wait": required, "limit": optional}}}
    new["get"]["parameters"] |= {"token": required, "cursor": optional}
    assert list(breaks(old, new)) == [
        "gone is gone",
        "get > parameters > run > position was 0, and is 1",
        "get > parameters > wait > required was False, and is True",
        "get > parameters > token is new, and required",
    ]


def test_the_manual_lists_each_public_name():
    manual = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    names = [name for module, listed in PUBLIC_NAMES.items() for name in (module, *listed)]
    assert [name for name in names if f"`{name}" not in manual] == []


def test_a_released_migration_is_never_edited():
    text = (ROOT / "copydesk/record/migrations/versions/0001_initial.py").read_text(encoding="utf-8")
    assert (
        hashlib.sha256(text.encode()).hexdigest() == "c81be50d30c266bd8754f8c43eaf56a5cbc50c44674fa3219e3dc107e6c93be7"
    )


def move_to_postgres(file, url):
    """The same rows, in the tables that the release's own migrations make."""
    with closing(sqlite3.connect(file)) as stored:
        (revision,) = stored.execute("SELECT version_num FROM alembic_version").fetchone()
    sqlite, postgres = engine_of(f"sqlite:///{file}"), engine_of(url)
    with sqlite.connect() as source, postgres.begin() as target:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", "copydesk.record:migrations")
        command.upgrade(config, revision)
        target.exec_driver_sql("DELETE FROM chain_head")
        target_tables = tables_in(target)
        for name, table in tables_in(source).items():
            for row in source.execute(select(table)).mappings():
                target.execute(target_tables[name].insert(), {k: v for k, v in row.items() if v is not None})
            if (serial := target_tables[name].autoincrement_column) is not None:
                sequence = f"pg_get_serial_sequence('{name}', '{serial.name}')"
                target.exec_driver_sql(f"SELECT setval({sequence}, max({serial.name})) FROM {name}")
    sqlite.dispose()
    postgres.dispose()
    file.unlink()


def engine_of(url):
    url = make_url(url)
    return create_engine(url.set(drivername="postgresql+psycopg") if url.drivername == "postgresql" else url)


def tables_in(db):
    metadata = MetaData()
    metadata.reflect(db)
    return {table.name: table for table in metadata.sorted_tables if table.name != "alembic_version"}


def rows_in(db, tables):
    return {name: sorted(map(repr, db.execute(select(table)))) for name, table in tables.items()}


@pytest.fixture(params=["sqlite", "postgres"])
def stored(request, release, tmp_path):
    """The variables of a stored desk, which is unpacked but not yet opened."""
    with tarfile.open(release / "desk.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    if request.param == "sqlite":
        return {}
    url = request.getfixturevalue("postgres").new_database()
    move_to_postgres(tmp_path / ".copydesk/copydesk.db", url)
    return {"COPYDESK_DATABASE_URL": url}


@each_release
def test_migrating_a_stored_record_keeps_every_value(stored, tmp_path):
    desk = Desk(tmp_path, stored)
    engine = engine_of(desk.database_url or f"sqlite:///{desk.record_file}")
    with engine.connect() as db:
        before = rows_in(db, tables := tables_in(db))
    engine.dispose()
    with closing(Record.open(desk)) as record, record.transaction() as db:
        assert rows_in(db, tables) == before
    assert all(before[name] for name in ("runs", "gates", "audit", "sources", "usage", "messages", "tool_calls"))


@each_release
@pytest.mark.timeout(300)
async def test_the_runs_that_wait_in_a_stored_desk_are_finished(stored, alone, model):
    alone.variables |= stored | SHELF_VARIABLES
    runs = json.loads((alone.home / "runs.json").read_text())
    _, serving = await alone.serve("up")
    async with httpx2.AsyncClient(base_url=serving.address, timeout=60, trust_env=False) as http:
        desk = OverHttp(http, model)
        for name, run in runs.items():
            runs[name] = await as_it_was_left(desk, run)
        assert model.calls == []

        again = await alone("batch", "rows.csv")
        assert "Started 0 runs; 2 had been started before" in again.out

        runs["reopened"] = await desk.rested((await http.post(f"/v1/runs/{runs['rejected']['id']}/reopen")).json())
        runs["chat at rest"] = await desk.say(runs["chat at rest"])
        ended = {name: await finished(desk, run) for name, run in runs.items()}

    chats = [name for name in runs if name.startswith("chat")]
    assert {name: ended[name]["reply"] for name in chats} == dict.fromkeys(chats, "Done.")
    assert {name for name, run in ended.items() if run["status"] != "done"} == {"rejected", *chats}
    for name in ("done", "sourced", "docx", "replacing", "chat write"):
        promised = runs[name]["gate"] or runs[name]["file"]
        assert hashlib.sha256((alone.home / "output" / promised["path"]).read_bytes()).hexdigest() == promised["sha256"]
    assert (alone.home / "shelf/note").read_text() == "added\n"
    verified = await alone("verify", "output/Done.md")
    assert (verified.code, "读过了" in verified.out) == (0, True)


async def as_it_was_left(desk, left):
    """The run, with all that the release showed of it. A gate whose time has passed is waited for to open again."""

    def is_current(run):
        return run["gate"] and datetime.fromisoformat(run["gate"]["expires_at"]) > datetime.now(UTC)

    async def has_reopened():
        return now if is_current(now := await desk.read(left)) else None

    if left["gate"] and not is_current(left):
        return await until(has_reopened)
    run = await desk.read(left)
    assert list(breaks(left, run)) == []
    return run


async def finished(desk, run):
    while run["gate"]:
        is_title = run["gate"]["kind"] == "title"
        run = await (desk.answer(run, "pick", choice=1) if is_title else desk.answer(run, "approve"))
    return run
