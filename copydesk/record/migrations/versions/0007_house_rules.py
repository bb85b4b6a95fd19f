"""House rules, the edits and notes that they come from, what a provider's cache saved, and compressed sources."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("blobs", sa.Column("is_packed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("usage", sa.Column("saved", sa.Float()))
    op.add_column("gates", sa.Column("rule_findings", sa.JSON(none_as_null=True)))
    op.add_column("gates", sa.Column("rules_as_of", _BIG, nullable=False, server_default="0"))
    op.create_table(
        "rules",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("habit", sa.Text(), nullable=False, index=True),
        sa.Column("state", sa.Text(), nullable=False, index=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("profile", sa.Text()),
        sa.Column("wrong", sa.Text()),
        sa.Column("right", sa.Text()),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("proposed_by", sa.Text()),
        sa.Column("proposed_at", sa.DateTime(), nullable=False),
        sa.Column("entry", _BIG),
    )
    op.create_table(
        "sightings",
        sa.Column("run", sa.Text(), sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("habit", sa.Text(), primary_key=True, index=True),
        sa.Column("story", sa.Text(), nullable=False),
        sa.Column("profile", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("wrong", sa.Text()),
        sa.Column("right", sa.Text()),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("may_be_a_name", sa.Boolean(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
