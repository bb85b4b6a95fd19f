"""Indexes for every list, filter and search."""

import sqlalchemy as sa
from alembic import op

from copydesk.record.search_index import grams_in

revision = "0008"
down_revision = "0007"

_BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_AT_A_TIME = 1000
_ADD = "INSERT INTO search_postings (rowid, grams) VALUES (new.seq, new.grams);"
_REMOVE = "INSERT INTO search_postings (search_postings, rowid, grams) VALUES ('delete', old.seq, old.grams);"
_IN_SQLITE = (
    "CREATE VIRTUAL TABLE search_postings USING fts5"
    "(grams, content = search_grams, content_rowid = seq, detail = none, columnsize = 0, tokenize = ascii)",
    f"CREATE TRIGGER search_grams_added AFTER INSERT ON search_grams BEGIN {_ADD} END",
    f"CREATE TRIGGER search_grams_changed AFTER UPDATE ON search_grams BEGIN {_REMOVE} {_ADD} END",
    f"CREATE TRIGGER search_grams_removed AFTER DELETE ON search_grams BEGIN {_REMOVE} END",
    # SQLite takes any value of an index to have about ten rows, and so might look for one run's entries among all that
    # counted. These fixed statistics tell it which indexes have few values.
    "ANALYZE sqlite_master",
    "INSERT INTO sqlite_stat1 VALUES "
    "('runs', 'runs_of_a_kind', '1000000 200000 1'), "
    "('runs', 'runs_of_a_requester', '1000000 20000 1'), ('runs', 'runs_by_their_end', '1000000 20000 1'), "
    "('audit', 'audit_of_an_outcome', '1000000 200000 1'), ('audit', 'audit_of_an_action', '1000000 50000 1'), "
    "('audit', 'audit_of_an_approver', '1000000 20000 1')",
    "ANALYZE sqlite_master",
)
_IN_POSTGRES = ("CREATE INDEX search_postings ON search_grams USING gin (string_to_array(grams, ' '))",)
_RUNS = sa.text("SELECT seq, id, search_title, search_request FROM runs WHERE seq > :after ORDER BY seq LIMIT :most")
_SAID = sa.text("SELECT run, search_text FROM messages WHERE search_text IS NOT NULL")


def upgrade() -> None:
    op.create_index("runs_of_a_status", "runs", ["status", "seq"])
    op.create_index("runs_of_a_kind", "runs", ["kind", "seq"])
    op.create_index("runs_of_a_requester", "runs", ["requester", "seq"])
    op.create_index("runs_by_their_end", "runs", ["requester", "closed_at"])
    op.create_index("audit_of_an_approver", "audit", ["approver", "seq"])
    op.create_index("audit_of_an_action", "audit", ["action", "seq"])
    op.create_index("audit_of_an_outcome", "audit", ["outcome", "seq"])
    search_grams = op.create_table(
        "search_grams",
        sa.Column("seq", _BIG, primary_key=True, autoincrement=False),
        sa.Column("run", sa.Text(), sa.ForeignKey("runs.id"), nullable=False, unique=True),
        sa.Column("grams", sa.Text(), nullable=False),
    )
    db = op.get_bind()
    for statement in _IN_SQLITE if db.dialect.name == "sqlite" else _IN_POSTGRES:
        op.execute(statement)
    _index_all_runs(db, search_grams)


def _index_all_runs(db: sa.Connection, search_grams: sa.Table) -> None:
    said: dict[str, list[str]] = {}
    for run, message in db.execute(_SAID):
        said.setdefault(run, []).append(message)
    after = 0
    while some := db.execute(_RUNS, {"after": after, "most": _AT_A_TIME}).all():
        rows = []
        for seq, run, title, request in some:
            searched = " ".join([run, title or "", request or "", *said.get(run, [])])
            rows.append({"seq": seq, "run": run, "grams": " ".join(grams_in(searched))})
        db.execute(search_grams.insert(), rows)
        after = some[-1].seq
