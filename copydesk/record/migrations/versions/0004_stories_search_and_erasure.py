"""Runs know their story, who reopened them and whether they were erased, and what is searched is stored folded."""

import sqlalchemy as sa
from alembic import op

from copydesk.record.search import search_form

revision = "0004"
down_revision = "0003"

_TEXTS = ("story", "reopened_by", "reopen_reason", "request_sha256", "search_title", "search_request")
_runs = sa.table(
    "runs",
    sa.column("request", sa.JSON()),
    *map(sa.column, ("seq", "id", "title", "requester", "reopened_from", *_TEXTS)),
)
_events = sa.table("events", sa.column("data", sa.JSON()), sa.column("run"), sa.column("type"))
_messages = sa.table("messages", *map(sa.column, ("id", "thread", "role", "text", "search_text")))


def upgrade() -> None:
    for name in _TEXTS:
        op.add_column("runs", sa.Column(name, sa.Text()))
    op.add_column("runs", sa.Column("erased_at", sa.DateTime()))
    op.add_column("sources", sa.Column("earlier_texts", sa.JSON()))
    op.add_column("messages", sa.Column("search_text", sa.Text()))
    op.create_index("ix_runs_story", "runs", ["story"])
    _link_stories(op.get_bind())
    _fold_what_is_searched(op.get_bind())


def _change_run(db: sa.Connection, run: str, **values: str | None) -> None:
    db.execute(_runs.update().where(_runs.c.id == run), values)


def _link_stories(db: sa.Connection) -> None:
    stories: dict[str, str] = {}
    reopened = sa.select(_runs.c.id, _runs.c.reopened_from).where(_runs.c.reopened_from.is_not(None))
    for run, source in db.execute(reopened.order_by(_runs.c.seq)).all():
        stories[run] = stories.setdefault(source, source)
    for run, story in stories.items():
        _change_run(db, run, story=story)
    for run, data in db.execute(sa.select(_events.c.run, _events.c.data).where(_events.c.type == "reopened")).all():
        _change_run(db, run, reopened_by=data["by"], reopen_reason=data["reason"] or None)


def _fold_what_is_searched(db: sa.Connection) -> None:
    searched = sa.select(_runs.c.id, _runs.c.title, _runs.c.request["brief"].as_string(), _runs.c.requester)
    for run, title, brief, requester in db.execute(searched).all():
        request = search_form(f"{brief}\n{requester or ''}")
        _change_run(db, run, search_title=title and search_form(title), search_request=request)
    said = sa.select(_messages.c.id, _messages.c.text).where(_messages.c.role == "user", _messages.c.thread == 0)
    for message, text in db.execute(said).all():
        db.execute(_messages.update().where(_messages.c.id == message), {"search_text": search_form(text)})
