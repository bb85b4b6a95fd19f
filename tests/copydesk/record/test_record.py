"""The record can be checked, and shows any change to the audit."""

import asyncio
import csv
import io
import json
import re

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.exc import IntegrityError

from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.operations import verify
from copydesk.record import facts
from copydesk.record.audit import STORED
from copydesk.record.database import Record
from copydesk.record.tables import metadata
from tests.support.paths import ROOT

pytestmark = pytest.mark.both_databases


@pytest.fixture
async def decided(bench):
    """A finished run, with three entries in the audit."""
    run = await bench.answer(await bench.at_title(), "pick", choice=1)
    run = await bench.answer(run, "edit", path="茶.md", approver="@李", reason="=1+1")
    return await bench.answer(run, "approve", reason='读过了,\n"fine" \x1b[2J')


def tamper(bench, statement):
    for trigger in (
        ["audit_refuses ON audit"] if bench.desk.database_url else ["audit_refuses_update", "audit_refuses_delete"]
    ):
        bench.sql(f"DROP TRIGGER {trigger}")
    bench.sql(statement)


async def test_the_migration_builds_the_tables_that_the_code_uses(bench):
    with bench.client.record.transaction() as db:
        options = {"include_name": lambda name, *_: not (name or "").startswith("search_postings")}
        assert compare_metadata(MigrationContext.configure(db, opts=options), metadata) == []


def test_a_record_from_a_newer_version_is_left_alone(tmp_path):
    with Record.open(Desk(tmp_path, {})).transaction(write=True) as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Unavailable, match="upgrade copydesk"):
        Record.open(Desk(tmp_path, {}))


async def test_the_audit_is_append_only(bench, decided):
    for statement in ("UPDATE audit SET reason = 'x'", "DELETE FROM audit"):
        with pytest.raises(IntegrityError, match="append-only"):
            bench.sql(statement)


@pytest.mark.parametrize(
    ("statement", "first_bad"),
    [
        ("UPDATE audit SET approver = 'eve' WHERE seq >= 2", 2),
        ("UPDATE audit SET at = '2020-01-01 00:00:00' WHERE seq = 3", 3),
        ("UPDATE audit SET outcome = 'maybe' WHERE seq = 1", 1),
        ("UPDATE audit SET detail = '[]' WHERE seq = 2", 2),
        ("DELETE FROM audit WHERE seq = 2", 2),
        ("DELETE FROM audit WHERE seq = 3", 3),
    ],
)
async def test_verify_names_the_first_bad_entry(bench, decided, statement, first_bad):
    assert (await bench.client.record.read(verify.chain)).entries == 3
    tamper(bench, statement)
    with pytest.raises(Unavailable, match=f"broken at entry {first_bad}:"):
        await bench.client.record.read(verify.chain)


async def test_a_head_kept_elsewhere_shows_an_audit_that_was_cut_back(bench, copydesk, decided):
    head = (await copydesk("verify", "--json")).json["head"]
    assert (await copydesk("verify", "--head", head)).code == 0
    tamper(bench, "DELETE FROM audit WHERE seq = 3")
    bench.sql("UPDATE chain_head SET seq = 2, hash = (SELECT hash FROM audit WHERE seq = 2)")
    assert ((await copydesk("verify")).code, (await copydesk("verify", "--head", head)).code) == (0, 1)


async def test_verify_ties_a_file_to_its_approval_and_notices_a_change(bench, copydesk, decided):
    verified = await copydesk("verify", "output/茶.md")
    assert (verified.code, "Approved by li" in verified.out, "读过了" in verified.out) == (0, True, True)
    assert "\x1b" not in verified.out
    with (bench.output / "茶.md").open("ab") as file:
        file.write(b" ")
    changed = await copydesk("verify", "output/茶.md")
    assert (changed.code, "Nobody approved" in changed.complaint) == (1, True)


async def test_the_audit_exports_exactly_as_json_lines_and_safely_as_csv(bench, copydesk, decided):
    lines = (await copydesk("audit", "--format", "jsonl")).out.splitlines()
    entries = await bench.audit(decided)
    assert [json.loads(line) for line in lines] == [{name: entry[name] for name in STORED} for entry in entries]
    sheet = (await copydesk("audit", decided["id"], "--format", "CSV")).out
    rows = list(csv.DictReader(io.StringIO(sheet.removeprefix("\ufeff"))))
    assert (rows[1]["approver"], rows[1]["reason"]) == ("'@李", "'=1+1")
    assert rows[2]["reason"] == '读过了,\n"fine" \\x1b[2J'


@pytest.mark.sqlite_only
async def test_the_documented_queries_run_and_every_table_is_documented(bench, decided):
    page = (ROOT / "docs/record.md").read_text(encoding="utf-8")
    answers = [bench.sql(query) for query in re.findall(r"```sql\n(.*?)```", page, re.DOTALL)]
    assert (len(answers), answers[0][0][:2]) == (4, ("茶.md", "li"))
    assert [name for name in metadata.tables if f"`{name}`" not in page] == []


async def test_changes_that_share_a_commit_fail_alone(bench):
    def note(db, number):
        facts.put(db, f"note {number}", "kept")
        if number % 3 == 0:
            db.exec_driver_sql("SELECT * FROM no_such_table")

    outcomes = await asyncio.gather(*(bench.client.record.write(note, n) for n in range(40)), return_exceptions=True)
    assert [isinstance(outcome, Unavailable) for outcome in outcomes] == [n % 3 == 0 for n in range(40)]
    assert set(bench.sql("SELECT name FROM facts")) == {(f"note {n}",) for n in range(40) if n % 3}
