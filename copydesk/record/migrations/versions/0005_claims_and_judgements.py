"""A write gate keeps its draft's claims, and a run keeps what its readers made of each claim."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "claims",
        sa.Column("run", sa.Text(), sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("gate_number", sa.Integer(), primary_key=True),
        sa.Column("counts", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("findings", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("awaits_judge", sa.Boolean(), nullable=False),
        sa.Column("claims", sa.LargeBinary(), nullable=False),
    )
    op.create_index("ix_claims_awaits_judge", "claims", ["awaits_judge"])
    op.create_table(
        "judgements",
        sa.Column("run", sa.Text(), sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("claim", sa.Text(), primary_key=True),
        sa.Column("reader", sa.Text(), primary_key=True),
        sa.Column("review", sa.Text()),
        sa.Column("sources", sa.Text(), nullable=False),
        sa.Column("judgement", sa.JSON(none_as_null=True), nullable=False),
    )
