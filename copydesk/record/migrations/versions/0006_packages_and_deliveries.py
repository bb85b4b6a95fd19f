"""A run keeps its package and its deliveries, and a piece keeps which post it is at each destination."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("runs", sa.Column("package", sa.JSON(none_as_null=True)))
    op.add_column("runs", sa.Column("publish_at", sa.DateTime()))
    for name in ("purpose", "based_on", "piece"):
        op.add_column("runs", sa.Column(name, sa.Text()))
    op.create_table(
        "deliveries",
        sa.Column("run", sa.Text(), sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("destination", sa.Text(), primary_key=True),
        sa.Column("gate_number", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("notes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("remote_id", sa.Text()),
        sa.Column("url", sa.Text()),
        sa.Column("differences", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("problem", sa.JSON(none_as_null=True)),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
    op.create_index("ix_deliveries_at", "deliveries", ["at"])
    op.create_table(
        "posts",
        sa.Column("piece", sa.Text(), primary_key=True),
        sa.Column("destination", sa.Text(), primary_key=True),
        sa.Column("run", sa.Text(), sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("remote_id", sa.Text(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("found", sa.Text()),
        sa.Column("is_out", sa.Boolean(), nullable=False),
        sa.Column("slug", sa.Text(), index=True),
    )
