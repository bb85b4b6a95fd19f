"""The record's tables, as docs/record.md describes them. A change here needs a migration."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    bindparam,
    false,
)


class Moment(TypeDecorator[datetime]):
    """Stored as UTC, and always read back zone-aware: SQLite keeps no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def given(table: Table, *names: str) -> list[ColumnElement[bool]]:
    """`column = :its_name`. What every run uses is built once with these, since building costs more than running."""
    return [table.c[name] == bindparam(f"its_{name}") for name in names]


def among(column: Column[str]) -> ColumnElement[bool]:
    """`column IN :wanted`."""
    return column.in_(bindparam("wanted", expanding=True))


def unindexed(column: Column[str]) -> ColumnElement[str]:
    """The same value, but the database will not begin from its index, which may hold most of the rows."""
    return column.concat("")


Big = BigInteger().with_variant(Integer, "sqlite")  # There, only INTEGER numbers its own rows.
Json = JSON(none_as_null=True)
metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("seq", Big, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("parent", Text, index=True),
    Column("idempotency_key", Text, unique=True),
    Column("requester", Text),
    Column("batch", Text),
    Column("request", Json, nullable=False),
    Column("job", Json, nullable=False),
    Column("length", Integer),
    Column("budget", Json, nullable=False),
    Column("status", Text, nullable=False),
    Column("stage", Text, nullable=False),
    Column("title", Text),
    Column("draft", Text),
    Column("reply", Text),
    Column("findings", Json),
    Column("error", Json),
    Column("file", Json),
    Column("reopened_from", Text),
    Column("turns_asked", Integer, nullable=False, default=0),
    Column("turn_event", Big, nullable=False, default=0),
    Column("turns_answered", Integer, nullable=False, default=0),
    Column("created_at", Moment, nullable=False),
    Column("closed_at", Moment),
    Column("story", Text, index=True),  # The first of the runs that are linked, once there are two.
    Column("reopened_by", Text),
    Column("reopen_reason", Text),
    Column("request_sha256", Text),  # Of the request that came with the idempotency key.
    Column("search_title", Text),
    Column("search_request", Text),
    Column("erased_at", Moment),
    Column("package", Json),
    Column("publish_at", Moment),
    Column("purpose", Text),
    Column("based_on", Text),
    Column("piece", Text),  # The first of the runs that make and change one published text.
    Index("runs_by_status", "status", "stage"),
    Index("runs_of_a_status", "status", "seq"),
    Index("runs_of_a_kind", "kind", "seq"),
    Index("runs_of_a_requester", "requester", "seq"),
    Index("runs_by_their_end", "requester", "closed_at"),
)

search_grams = Table(
    "search_grams",
    metadata,
    Column("seq", Big, primary_key=True, autoincrement=False),  # Its run's.
    Column("run", Text, ForeignKey("runs.id"), nullable=False, unique=True),
    Column("grams", Text, nullable=False),
)

gates = Table(
    "gates",
    metadata,
    Column("run", Text, ForeignKey("runs.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("nonce", Text, nullable=False),
    Column("question", Json, nullable=False),
    Column("subject", Json, nullable=False),
    Column("changes", Json),
    Column("path", Text),
    Column("stem", Text, index=True),  # Set while the gate keeps its path from other runs.
    Column("state", Text, nullable=False),
    Column("opened_at", Moment, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Column("submission", Text),
    Column("rule_findings", Json),
    Column("rules_as_of", Big, nullable=False, server_default="0"),  # The audit's last entry about a rule, by then.
    Index("gates_by_state", "state", "expires_at", "run"),
)

submissions = Table(
    "submissions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run", Text, ForeignKey("runs.id"), nullable=False),
    Column("gate", Text),
    Column("action", Text, nullable=False),
    Column("reason", Text),
    Column("caller", Json, nullable=False),
    Column("answer", Json),
    Column("budget", Json),
    Column("fingerprint", Text),
    Column("received_at", Moment, nullable=False),
    Column("entry", Big),
    Index("submissions_unjudged", "entry", "run"),
)

audit = Table(
    "audit",
    metadata,
    Column("seq", Big, primary_key=True, autoincrement=False),
    Column("run", Text, nullable=False, index=True),
    Column("gate", Text),
    Column("digest", Text),
    Column("action", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("code", Text),
    Column("approver", Text),
    Column("identity", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("reason", Text),
    Column("at", Moment, nullable=False),
    Column("detail", Json, nullable=False),
    Column("previous", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Index("audit_of_an_approver", "approver", "seq"),
    Index("audit_of_an_action", "action", "seq"),
    Index("audit_of_an_outcome", "outcome", "seq"),
)

chain_head = Table(
    "chain_head",
    metadata,
    Column("seq", Big, nullable=False),
    Column("hash", Text, nullable=False),
)

writes = Table(
    "writes",
    metadata,
    Column("run", Text, ForeignKey("runs.id"), primary_key=True),
    Column("gate_number", Integer, primary_key=True),
    Column("not_written", Json),
    Column("at", Moment, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("id", Big, primary_key=True),
    Column("run", Text, ForeignKey("runs.id"), nullable=False),
    Column("type", Text, nullable=False),
    Column("data", Json, nullable=False),
    Column("at", Moment, nullable=False),
    Index("events_by_run", "run", "id"),
    sqlite_autoincrement=True,
)

usage = Table(
    "usage",
    metadata,
    Column("id", Big, primary_key=True),
    Column("run", Text, ForeignKey("runs.id"), nullable=False),
    Column("stage", Text, nullable=False),
    Column("step", Text, nullable=False),
    Column("round", Integer, nullable=False),
    Column("stint", Integer),
    Column("model", Text, nullable=False),
    Column("requester", Text),
    Column("day", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("fault", Text),
    Column("prompt", Text, nullable=False),
    Column("reply", Text),
    Column("result", Json),
    Column("input_tokens", Integer),
    Column("output_tokens", Integer),
    Column("cost", Float),
    Column("seconds", Float),
    Column("charged_tokens", Big, nullable=False),
    Column("charged_cost", Float, nullable=False),
    Column("charged_seconds", Float, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("cached_tokens", Integer),
    Column("saved", Float),
    Index("usage_by_run", "run", "step"),
    Index("usage_by_stint", "run", "stint"),
    # It holds all that the usage report adds up, so that the report reads no row.
    Index(
        "usage_by_day",
        *("day", "requester", "model", "state", "charged_tokens"),
        *("input_tokens", "output_tokens", "cached_tokens", "cost", "saved", "seconds"),
    ),
)

sources = Table(
    "sources",
    metadata,
    Column("run", Text, ForeignKey("runs.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("url", Text),
    Column("text", Text, nullable=False),
    Column("cut", Boolean, nullable=False),
    Column("uploaded", Boolean, nullable=False),
    Column("changed_at_gate", Integer),
    Column("label", Text),
    Column("title", Text),
    Column("author", Text),
    Column("date", Text),
    Column("file_sha256", Text),
    Column("pages", Json),
    Column("gaps", Json),
    Column("internal", Boolean, nullable=False, server_default=false()),
    Column("earlier_texts", Json),  # The hashes of what its file held before it changed.
)

claims = Table(
    "claims",
    metadata,
    Column("run", Text, ForeignKey("runs.id"), primary_key=True),
    Column("gate_number", Integer, primary_key=True),
    Column("counts", Json, nullable=False),
    Column("findings", Json, nullable=False),
    Column("awaits_judge", Boolean, nullable=False, index=True),
    Column("claims", LargeBinary, nullable=False),  # JSON, compressed with zlib.
)

judgements = Table(
    "judgements",
    metadata,
    Column("run", Text, ForeignKey("runs.id"), primary_key=True),
    Column("claim", Text, primary_key=True),
    Column("reader", Text, primary_key=True),
    Column("review", Text),
    Column("sources", Text, nullable=False),
    Column("judgement", Json, nullable=False),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("run", Text, ForeignKey("runs.id"), primary_key=True),
    Column("destination", Text, primary_key=True),
    Column("gate_number", Integer, nullable=False),
    Column("digest", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("place", Text, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("notes", Json, nullable=False),
    Column("state", Text, nullable=False),
    Column("remote_id", Text),
    Column("url", Text),
    Column("differences", Json, nullable=False),
    Column("problem", Json),
    Column("at", Moment, nullable=False, index=True),
)

posts = Table(
    "posts",
    metadata,
    Column("piece", Text, primary_key=True),
    Column("destination", Text, primary_key=True),
    Column("run", Text, ForeignKey("runs.id"), nullable=False),
    Column("place", Text, nullable=False),
    Column("remote_id", Text, nullable=False),
    Column("url", Text),
    Column("sha256", Text, nullable=False),
    Column("found", Text),
    Column("is_out", Boolean, nullable=False),
    Column("slug", Text, index=True),
)

rules = Table(
    "rules",
    metadata,
    Column("id", Text, primary_key=True),
    Column("habit", Text, nullable=False, index=True),
    Column("state", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("profile", Text),
    Column("wrong", Text),
    Column("right", Text),
    Column("text", Text, nullable=False),
    Column("proposed_by", Text),
    Column("proposed_at", Moment, nullable=False),
    Column("entry", Big),  # Of the last decision about it.
)

sightings = Table(
    "sightings",
    metadata,
    Column("run", Text, ForeignKey("runs.id"), primary_key=True),
    Column("habit", Text, primary_key=True, index=True),
    Column("story", Text, nullable=False),
    Column("profile", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("wrong", Text),
    Column("right", Text),
    Column("quote", Text, nullable=False),
    Column("may_be_a_name", Boolean, nullable=False),
    Column("at", Moment, nullable=False),
)

raised_budgets = Table(
    "raised_budgets",
    metadata,
    Column("day", Text, primary_key=True),
    Column("scope", Text, primary_key=True),
    Column("requester", Text, primary_key=True),
    Column("budget", Json, nullable=False),
)

blobs = Table(
    "blobs",
    metadata,
    Column("sha256", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
    Column("is_packed", Boolean, nullable=False, server_default=false()),  # With Zstandard.
)

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("token_sha256", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("secret_sha256", Text, primary_key=True),
    Column("user", Text, ForeignKey("users.name", ondelete="CASCADE"), nullable=False),
    Column("expires_at", Moment, nullable=False),
)

notices = Table(
    "notices",
    metadata,
    Column("id", Big, primary_key=True),
    Column("run", Text, ForeignKey("runs.id"), nullable=False, index=True),
    Column("gate_number", Integer, nullable=False),
    Column("occasion", Text, nullable=False),
    Column("recipient", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("reached", Json, nullable=False),
    Column("problem", Text),
    Column("at", Moment, nullable=False),
    Index("notices_by_state", "state", "at"),
)

messages = Table(
    "messages",
    metadata,
    Column("id", Big, primary_key=True),
    Column("run", Text, ForeignKey("runs.id"), nullable=False),
    Column("turn", Integer, nullable=False),
    Column("thread", Big, nullable=False),
    Column("role", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("reasoning", Text),
    Column("idempotency_key", Text, unique=True),
    Column("at", Moment, nullable=False),
    Column("reasoning_state", Json),
    Column("search_text", Text),
    Index("messages_by_thread", "run", "thread", "turn", "id"),
)

tool_calls = Table(
    "tool_calls",
    metadata,
    Column("id", Big, primary_key=True),
    Column("run", Text, ForeignKey("runs.id"), nullable=False),
    Column("turn", Integer, nullable=False),
    Column("thread", Big, nullable=False),
    Column("message", Big, ForeignKey("messages.id"), nullable=False),
    Column("tool", Text, nullable=False),
    Column("sent", Json, nullable=False),
    Column("arguments", Json),
    Column("fingerprint", Text),
    Column("route", Text),
    Column("state", Text, nullable=False),
    Column("shown", Json, nullable=False),
    Column("gate_number", Integer),
    Column("child", Text),
    Column("outcome", Text),
    Column("result", Text),
    Index("tool_calls_by_turn", "run", "turn"),
)

facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
