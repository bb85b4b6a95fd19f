"""A source says what it is, where its pages begin, and what of it could not be read."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("label", "title", "author", "date", "file_sha256"):
        op.add_column("sources", sa.Column(name, sa.Text()))
    for name in ("pages", "gaps"):
        op.add_column("sources", sa.Column(name, sa.JSON()))
    op.add_column("sources", sa.Column("internal", sa.Boolean(), nullable=False, server_default=sa.false()))
